# Generated from gofer/aio/page.py by `make sdk`. Do not edit.
"""A Playwright page that also takes steps in plain language."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Self, Unpack, cast

from playwright import sync_api
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from gofer.errors import RunError
from gofer.models.options import ActionOptions
from gofer.models.runs import Run, T
from gofer.wire import is_type, json_schema

if TYPE_CHECKING:
    from gofer.sync.client import Gofer

Values = Mapping[str, Any] | BaseModel | None


class Page(sync_api.Page):
    """`page` is a tab of the session, from a Playwright that is attached to its browser_address.

    A step that fails raises ActionError.
    """

    def __init__(self, gofer: "Gofer", page: sync_api.Page, session_id: str) -> None:
        super().__init__(page._impl_obj)
        self.session_id = session_id
        self.agent = PageAgent(gofer, self)
        self._gofer = gofer
        self._devtools: sync_api.CDPSession | None = None

    def sibling(self, page: sync_api.Page) -> Self:
        """Another tab of this session, such as a popup, with these same methods."""
        return type(self)(self._gofer, page, self.session_id)

    def act(self, prompt: str, data: Values = None, **options: Unpack[ActionOptions]) -> None:
        """Do one step. Put what differs between calls in `data`, so that it replays."""
        self._do({"type": "ai_act", "intention": prompt, "data": data}, options)

    def extract(
        self,
        prompt: str,
        schema: type[T] | dict[str, Any] | list[Any] | str | None = None,
        data: Values = None,
        **options: Unpack[ActionOptions],
    ) -> T:
        """`schema` is as for `run_task`: a type such as a Pydantic model, or JSON."""
        action = {"type": "extract", "prompt": prompt, "extract_schema": json_schema(schema)}
        found = self._do(action | {"data": data}, options)
        if is_type(schema):
            found = TypeAdapter(cast(Any, schema)).validate_json(to_json(found))
        return cast(T, found)

    def validate(self, prompt: str, **options: Unpack[ActionOptions]) -> bool:
        """Whether the page shows that this holds."""
        return self._do({"type": "validate", "prompt": prompt}, options) is True

    def locate(self, prompt: str, **options: Unpack[ActionOptions]) -> sync_api.Locator:
        """The one control that is meant, for as long as the page keeps its layout."""
        xpath = self._do({"type": "locate_element", "prompt": prompt}, options)
        return self.locator(f"xpath={xpath}")

    def _do(self, action: dict[str, Any], options: ActionOptions) -> Any:
        with self._lent() as tab:
            return self._gofer.pages.run_action(
                self.session_id, action, url=tab["url"], target_id=tab["target_id"], **options
            )

    @contextmanager
    def _lent(self) -> Iterator[dict[str, str]]:
        """The tab's address and id, while Gofer works in it."""

        def leave_to_gofer(_: sync_api.Dialog) -> None:
            """With no listener, Playwright would dismiss it at once."""

        self.context.on("dialog", leave_to_gofer)
        try:
            yield self._tab()
        finally:
            self.context.remove_listener("dialog", leave_to_gofer)
            with suppress(sync_api.Error):  # the step may have closed it
                self._tab()  # Playwright hears of what has happened only during a call

    def _tab(self) -> dict[str, str]:
        self._devtools = self._devtools or self.context.new_cdp_session(self)
        found = self._devtools.send("Target.getTargetInfo")
        return {"url": self.url, "target_id": found["targetInfo"]["targetId"]}


class PageAgent:
    def __init__(self, gofer: "Gofer", page: Page) -> None:
        self._gofer, self._page = gofer, page

    def run_task(
        self,
        prompt: str,
        *,
        schema: type[T] | dict[str, Any] | list[Any] | str | None = None,
        credential_ids: Sequence[str] = (),
        files: Sequence[str] = (),
        max_steps: int | None = None,
        **options: Unpack[ActionOptions],
    ) -> Run[T]:
        """A whole task, from the page as it stands. Raises RunError unless it completes."""
        with self._page._lent() as tab:
            run = self._gofer.run_task(
                prompt,
                schema=schema,
                credential_ids=credential_ids,
                files=files,
                max_steps=max_steps,
                tab=tab,
                browser_session_id=self._page.session_id,
                wait=True,
                **options,
            )
        if run.status != "completed":
            raise RunError(run)
        return run
