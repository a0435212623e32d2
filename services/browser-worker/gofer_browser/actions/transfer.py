"""Uploading, downloading and printing."""

import re
import time
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from playwright.async_api import ElementHandle, Request
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from gofer_browser import runtime
from gofer_browser.actions import mouse
from gofer_browser.actions.hand import ActionError, Hand
from gofer_common.contracts.actions import Download, PrintPage, Upload
from gofer_common.filenames import safe_name

_CHOOSER_MS = 3000
_UPLOAD_STARTS_S = 2
_UPLOAD_S = 120
_NO_FILE = re.compile("json|urlencoded|text/plain;")
_SAVE_SHOWN_PDF = """() => {
  if (document.contentType !== "application/pdf") return;
  Object.assign(document.createElement("a"), {href: location.href, download: ""}).click();
}"""


async def stage(hand: Hand, wanted: list[str]) -> list[Path]:
    """Local copies of the run's files, which are the only ones that a page can be given."""
    available = await hand.files.available()
    # A file is named as it is, or by the `file_path` or upload address that an agent has for it.
    by_id = {artifact.id: name for name, artifact in available.items()}
    names = [by_id.get(last, last) for last in (str(each).rpartition("/")[2] for each in wanted)]
    if missing := [name for name in names if name not in available]:
        offer = ", ".join(f'"{name}"' for name in available) or "none"
        raise ActionError(f'there is no file "{missing[0]}". The files of this run: {offer}')
    # The browser reads a file only when the form is sent, so it stays until the session ends.
    folder = Path(mkdtemp(dir=hand.files.scratch))
    paths = [folder / safe_name(name) for name in names]
    for name, path in zip(names, paths, strict=True):
        with path.open("wb") as file:
            async for chunk in hand.platform.store.stream(available[name].key):
                file.write(chunk)
    return paths


async def upload(hand: Hand, action: Upload) -> None:
    """A page that sends the files at once must have sent them before its form is submitted."""
    paths = await stage(hand, action.files)
    page, traffic = hand.page, hand.tabs.traffic
    sending: list[Request] = []

    def on_request(request: Request) -> None:
        kind = request.headers.get("content-type", "")
        if request.method in ("PUT", "PATCH") or (
            request.method == "POST" and not _NO_FILE.search(kind)
        ):
            sending.append(request)
            traffic.expect(request, _UPLOAD_S)

    page.on("request", on_request)
    try:
        sent, deadline = traffic.sent, time.monotonic() + _UPLOAD_S
        field = await _give(hand, paths)
        await hand.tabs.settle(hand.frame)
        if not await _waits_for_form(field):
            await traffic.until(lambda: traffic.sent > sent, _UPLOAD_STARTS_S)
        while sending and time.monotonic() < deadline:  # a large file may go in pieces
            sending.clear()
            await hand.tabs.settle(hand.frame)
    finally:
        page.remove_listener("request", on_request)


async def _give(hand: Hand, paths: list[Path]) -> ElementHandle | None:
    """Returns the file field, unless they were dropped."""
    if hand.aimed["element"].startswith("file "):
        field = await runtime.handle(hand.frame, "aimedElement")
        hand.performed = True
        await field.set_input_files(paths)
        return field
    if hand.aimed["submits"]:
        raise ActionError("it submits the form; give the file field instead")
    if hand.aimed["onlyTakesDrops"]:
        await _drop(hand, paths)
        return None
    try:
        async with hand.page.expect_file_chooser(timeout=_CHOOSER_MS) as opening:
            await hand.click()
    except PlaywrightTimeoutError:
        raise ActionError("clicking it opened no file chooser") from None
    chooser = await opening.value
    await chooser.set_files(paths)
    return chooser.element


async def _drop(hand: Hand, paths: list[Path]) -> None:
    x, y = await mouse.grip(hand)
    data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
    devtools = await hand.page.context.new_cdp_session(hand.page)
    hand.performed = True
    for kind in ("dragEnter", "dragOver", "drop"):
        await devtools.send("Input.dispatchDragEvent", {"type": kind, "x": x, "y": y, "data": data})
    await devtools.detach()


async def _waits_for_form(field: ElementHandle | None) -> bool:
    with suppress(PlaywrightError):  # the page has gone on
        return bool(field and await field.evaluate("el => !!(el.form && el.name && el.value)"))
    return True


async def download(hand: Hand, action: Download) -> None:
    """The executor then waits for the file."""
    started = hand.files.started
    await hand.click()
    await hand.tabs.settle(hand.frame)
    if hand.files.started == started:  # a browser with a window shows a PDF instead of saving it
        await hand.page.evaluate(_SAVE_SHOWN_PDF)


async def print_page(hand: Hand, action: PrintPage) -> None:
    margin = "1.6cm" if action.timestamp else "1cm"
    async with hand.screen.blanked():
        pdf = await hand.page.pdf(
            format=action.format,
            landscape=action.landscape,
            print_background=action.background,
            display_header_footer=action.timestamp,
            margin={"top": margin, "bottom": margin, "left": "1cm", "right": "1cm"},
        )
    await hand.files.keep(safe_name(action.filename), pdf, hand.files.command_id)
