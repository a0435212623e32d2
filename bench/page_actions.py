"""What a page action costs once it has a routine, beside Playwright's own call."""

from __future__ import annotations

import asyncio

from gofer import AsyncGofer
from gofer_common.contracts.routine import Routine

from . import isolation, meter, options, report
from .agents import Agents
from .clients import Call, timed
from .drivers.gofer import running
from .loopback import Response, serve
from .report import Record
from .sessions import row

_SAMPLES = 10
_PAGE = "<p>Total: <b>12.50</b></p><label>Name <input></label>"
_SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}}}


def routines(url: str) -> list[Routine]:
    """As a first run would learn them."""
    fill = {"do": "fill", "text": "${data.name}"}
    step = {"page": ".", "action": fill, "target": {"role": "textbox", "name": "Name"}}
    total = {"label": "Total", "formats": ["number"], "shape": "#"}
    acting = {"goal": "Enter it\nInputs: ${data.name}\nPage: /", "inputs": ["data.name"]}
    reading = {"goal": "The total\nPage: /", "data_schema": _SCHEMA}
    documents = [
        {
            "task": {"url": url, "kind": "action", **acting},
            "steps": [step | {"uses": {"data.name": ["text"]}}],
            "finish": {"page": "", "fresh": False, "acted": True},
        },
        {
            "task": {"url": url, "kind": "extraction", **reading},
            "steps": [],
            "finish": {"page": ".", "fresh": False, "extractor": {"fields": {"total": total}}},
        },
    ]
    return [Routine.model_validate(each) for each in documents]


async def measure(agents: Agents, url: str, count: int) -> list[Record]:
    for routine in routines(url):
        agents.http.post("/v1/routines", json=routine.model_dump()).raise_for_status()
    async with (
        AsyncGofer(str(agents.http.base_url), agents.http.headers["x-api-key"]) as gofer,
        gofer.pages.open(url) as page,
    ):

        async def extract() -> None:
            assert await page.extract("The total", _SCHEMA) == {"total": 12.5}

        meter.wait_until_quiet()
        calls: dict[str, Call] = {
            "Playwright's fill": lambda: page.get_by_label("Name").fill("Grace"),
            "page.act, one field": lambda: page.act("Enter it", {"name": "Ada"}),
            "page.extract": extract,
        }
        seconds = await timed(calls, count)
        assert await page.get_by_label("Name").input_value() == "Ada"
    return [row(name, times) for name, times in seconds.items()]


def main() -> None:
    args = options.parser(__doc__).parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    with running(args, "") as driver:  # with no model, so a call that needs one fails
        url = serve(lambda *_: Response(_PAGE))
        rows = asyncio.run(measure(Agents(driver), url, _SAMPLES * args.runs))
    print(report.table(rows))
    report.emit(rows, args.json)


if __name__ == "__main__":
    main()
