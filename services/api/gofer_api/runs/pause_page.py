"""The page behind a pause's signed link. Mail scanners open links, so only POST acts."""

from html import escape
from typing import Annotated

from fastapi import APIRouter, Depends, Form
from fastapi.responses import HTMLResponse
from pydantic import ValidationError
from sqlmodel import select

from gofer_api import linked_pages
from gofer_api.context import AppContext, AppPlatform
from gofer_api.runs import pauses
from gofer_common import links, run_view
from gofer_common.db import owned
from gofer_common.errors import ConflictError
from gofer_common.platform import Platform
from gofer_common.tables import Pause, Run

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { margin: 0; padding: 8vh 1rem; background: light-dark(#f4f5f7, #16181d) }
main { max-width: 34rem; margin: auto; padding: 1.5rem 1.75rem; border-radius: 12px;
  background: light-dark(#fff, #22252c); box-shadow: 0 1px 4px #0003; overflow-wrap: anywhere }
h1 { margin: 0 0 .75rem; font-size: 1.35rem }
small { display: block; color: light-dark(#5b6270, #a2a9b8) }
p { margin: 0 0 1.25rem; white-space: pre-wrap }
p:last-child { margin: 0 }
textarea, button { font: inherit; border: 1px solid #8889; border-radius: 8px }
textarea { box-sizing: border-box; width: 100%; margin-top: .25rem; padding: .5rem }
div { display: flex; flex-wrap: wrap; gap: .75rem; margin: 1rem 0 }
button { flex: 1 1 10rem; padding: .6rem 1rem; font-weight: 600; background: none; cursor: pointer }
.approval[value=yes] { border-color: #1a6b3c; background: #1a6b3c; color: #fff }
"""
_HEADERS = linked_pages.headers(
    f"style-src {linked_pages.hash_source(_STYLE)}", "form-action 'self'", "frame-ancestors 'none'"
)
_HEADINGS = {
    "approval": "Approval needed",
    "unknown_action": "Did this happen?",
    "help": "Help needed",
}

router = APIRouter(prefix="/pauses", include_in_schema=False)


async def _linked_pause(
    pause_id: str, platform: AppPlatform, org: str = "", expires: str = "", signature: str = ""
) -> Pause | None:
    """A link expires with its question, which the row says."""
    if not links.is_genuine(platform.settings, "pause", org, pause_id, expires, signature):
        return None
    return await platform.db.first(owned(Pause, org).where(Pause.id == pause_id))


LinkedPause = Annotated[Pause | None, Depends(_linked_pause)]


@router.get("/{pause_id}")
async def show_pause(pause: LinkedPause, platform: AppPlatform) -> HTMLResponse:
    if pause is None:
        return _not_valid()
    if reason := pauses.closed_because(pause):
        return _closed(reason)
    return await _question(platform, pause)


@router.post("/{pause_id}")
async def answer_by_link(
    pause: LinkedPause,
    context: AppContext,
    answer: Annotated[str, Form()] = "",
    comment: Annotated[str, Form()] = "",
) -> HTMLResponse:
    if pause is None:
        return _not_valid()
    try:
        # A form sends each line break as two characters.
        fields = {"answer": answer, "comment": comment.replace("\r\n", "\n")}
        await pauses.record(context, pause, pauses.Answer.model_validate(fields))
    except ValidationError:
        limit = f"{pauses.MAX_COMMENT_CHARS:,} characters"
        advice = f"Go back and press one of the two buttons, with a comment of at most {limit}."
        return _notice("Nothing was recorded", advice, 422)
    except ConflictError as error:
        return _closed(str(error))
    chosen = pause.yes_label if answer == "yes" else pause.no_label
    return _notice("Your answer was recorded", f"You chose: {chosen}. You can close this page.")


async def _question(platform: Platform, pause: Pause) -> HTMLResponse:
    title = await platform.db.first(select(Run.title).where(Run.id == pause.run_id)) or ""
    kind = escape(pause.kind)
    live = await run_view.live_url(platform, pause)
    browser = (
        f'<p><a href="{escape(live)}" target="_blank">Open its browser</a></p>' if live else ""
    )
    return _page(
        _HEADINGS[pause.kind],
        f"""<p>{escape(pause.question)}</p>{browser}
<form method="post">
<label>{"Your answer, if it needs one" if pause.kind == "help" else "Comment (optional)"}
<textarea name="comment" rows="3" maxlength="{pauses.MAX_COMMENT_CHARS}"></textarea></label>
<div><button class="{kind}" name="answer" value="yes">{escape(pause.yes_label)}</button>
<button class="{kind}" name="answer" value="no">{escape(pause.no_label)}</button></div>
</form>
<small>{escape(title)} · {escape(pause.run_id)}</small>
<small>Open until {pause.expires_at:%d %B %Y, %H:%M} UTC. Only the first answer counts.</small>""",
    )


def _not_valid() -> HTMLResponse:
    advice = "It may have been cut short or changed. Check that you copied all of it."
    return _notice("This link is not valid", advice, 403)


def _closed(reason: str) -> HTMLResponse:
    return _notice("This link is no longer open", reason, 409)


def _notice(heading: str, text: str, status: int = 200) -> HTMLResponse:
    return _page(heading, f"<p>{escape(text)}</p>", status)


def _page(heading: str, html: str, status: int = 200) -> HTMLResponse:
    document = f"""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{heading} · Gofer</title><style>{_STYLE}</style>
<main><small>Gofer</small><h1>{heading}</h1>{html}</main></html>"""
    return HTMLResponse(document, status, _HEADERS)
