"""The command line."""

import argparse
import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import sync_playwright
from pydantic import JsonValue

from gofer_api.script.parts.run import Run
from gofer_api.script.parts.tabs import BadInput, Mismatch, NeedsModel, Tabs
from gofer_common.chromium import find_chromium
from gofer_common.page_text.certainty import UndecidedError
from gofer_common.places import origin

_ACTION_MS = 30_000  # a click waits for the answer to the form that it sends
_SECRET = re.compile(r"(PASSWORD\d*|SECRET_VALUE|CARD_NUMBER|CARD_CVV|TOTP)$")


def main(
    steps: Callable[[Run], JsonValue],
    start_url: str | None,
    inputs: dict[str, str | None],
    variables: list[str],
    files: list[str],
) -> None:
    given = _arguments(start_url, inputs, variables, files)
    passwords = [os.environ[name] for name in variables if _SECRET.search(name)]

    def scrubbed(text: str) -> str:
        for password in passwords:
            if len(password) >= 5:  # a shorter one would eat ordinary text
                text = text.replace(password, "(hidden)")
                text = text.replace(json.dumps(password)[1:-1], "(hidden)")
        return text

    def stop(code: int, reason: str) -> None:
        # Only the first line: Playwright's call log quotes what was typed.
        line = scrubbed(reason).partition("\n")[0]
        print("".join(c if c.isprintable() else repr(c)[1:-1] for c in line), file=sys.stderr)
        sys.exit(code)

    run = None
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=given.chromium, headless=not given.headed
            )
            context = browser.new_context()
            context.set_default_timeout(_ACTION_MS)
            uploads = dict(zip(files, given.file, strict=True))
            # An input may name a file to upload.
            uploads |= {v: Path(v) for v in given.inputs.values() if os.path.isfile(v)}  # noqa: PTH113
            run = Run(Tabs(context), given.url, given.inputs, uploads, given.out)
            if given.url:
                run.goto(given.url)
                run.tabs.settle()
            print(scrubbed(json.dumps(steps(run), indent=2)))
            browser.close()
    except BadInput as error:
        stop(2, str(error))
    except NeedsModel as why:
        stop(3, f"The steps so far are done, but the rest of the task needs a model: {why}.")
    except (Mismatch, UndecidedError, PlaywrightError, OSError, ValueError) as error:
        stop(1, f"Stopped at {run.stage if run else 'the start of Chromium'}: {error}")


def _arguments(
    start_url: str | None, inputs: dict[str, str | None], variables: list[str], files: list[str]
) -> argparse.Namespace:
    options = argparse.ArgumentParser(
        description=f"Replays a routine. It reads: {', '.join([*variables, 'GOFER_CHROMIUM'])}."
    )
    names = ", ".join(inputs).replace("%", "%%") or "none"
    options.add_argument("pairs", nargs="*", metavar="NAME=VALUE", help=f"the inputs: {names}")
    options.add_argument("--url", default=start_url, required=start_url is None, help="start page")
    options.add_argument("--out", type=Path, default=Path(), help="folder for downloads")
    options.add_argument(
        "--file", type=Path, action="append", default=[], help="once for each of FILES, in order"
    )
    options.add_argument("--headed", action="store_true", help="show the browser")
    given = options.parse_intermixed_args()
    given.inputs = {name: value for name, value in inputs.items() if value is not None}
    for name, equals, value in (pair.partition("=") for pair in given.pairs):
        if not equals or name not in inputs:
            options.error(f"{name!r} is not NAME=VALUE for one of the inputs {list(inputs)}")
        if inputs[name] not in (None, value):
            options.error(f"this routine holds only for {name}={inputs[name]}")
        given.inputs[name] = value
    if missing := [f"{name}=VALUE" for name in inputs if name not in given.inputs]:
        options.error(f"give the inputs {' '.join(missing)}")
    given.chromium = find_chromium(given.headed)
    if missing := [name for name in variables if not os.environ.get(name)]:
        options.error(f"set the environment variables {', '.join(missing)}")
    if given.url and not origin(given.url):
        options.error("--url must be an http:// or https:// address")
    if len(given.file) != len(files) or not all(path.is_file() for path in given.file):
        options.error(f"give --file with an existing file for each of {files}")
    if os.environ.get("GOFER_CHROMIUM") and not given.chromium:
        options.error("GOFER_CHROMIUM names no program")
    try:
        given.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        options.error(f"--out can't be used: {error}")
    return given
