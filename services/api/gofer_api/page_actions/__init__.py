"""Page actions: single steps that a script asks for, on the tab that it has open."""

from gofer_api.page_actions.route import router

__all__ = ["router"]
