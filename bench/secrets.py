"""What resolving a placeholder adds to an action: the worker's own code, the bus and the vault."""

from __future__ import annotations

import asyncio
import threading
import time
from statistics import median

from sqlmodel import col, select, update

from gofer_browser.secrets import Secrets
from gofer_cli.stack.home import Home
from gofer_common.contracts.browser import Begin
from gofer_common.platform import connect
from gofer_common.settings import Settings
from gofer_common.tables import Credential, Run

from . import isolation, meter, options, report, workloads
from .drivers.gofer import running
from .model import Model, Reply, Request
from .report import Record
from .site import Site

CALLS = 200


async def measure(settings: Settings, logins: dict[str, str], origin: str) -> Record:
    async with connect(settings, "bench") as platform:
        [run] = await platform.db.all(select(Run))
        block = Begin(org_id=run.org_id, run_id=run.id, session_id="bench", epoch=0, logins=logins)
        secrets = Secrets(platform.bus, block)

        async def median_ms(text: str, first: bool = False) -> float:
            samples = []
            for _ in range(CALLS):
                if first:  # a changed credential is read from Vault again
                    raised = col(Credential.revision) + 1
                    await platform.db.execute(update(Credential).values(revision=raised))
                started = time.perf_counter()
                _, is_secret = await secrets.resolve(text, origin)
                samples.append(time.perf_counter() - started)
                assert is_secret
            return median(samples) * 1000

        return {
            "first_field_ms": await median_ms("{{plain.password}}", first=True),
            "later_field_ms": await median_ms("{{plain.password}}"),
            "first_with_lease_ms": await median_ms("{{leased.password}}", first=True),
        }


def main() -> None:
    args = options.parser(__doc__).parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    waiting = threading.Event()

    def dialect(_request: Request, _: workloads.Solution) -> Reply:
        # Only an open run gets secrets, so a real run is left waiting for its first step.
        waiting.set()
        threading.Event().wait()
        return Reply("plan", {})

    workload = workloads.build("form", args.seed, args.seed)
    site, model = Site(workload), Model(dialect, workload.solution)
    with running(args, model.url) as gofer:
        add = gofer.api.credentials.create
        logins = {
            "plain": add("plain", "ada", "correct horse").credential_id,
            "leased": add("leased", "ada", "correct horse", totp_identifier="ada").credential_id,
        }
        gofer.api.run_task(workload.goal, url=site.url, credential_ids=list(logins.values()))
        if not waiting.wait(args.timeout):
            raise SystemExit("The run never called the model.")
        meter.wait_until_quiet()
        settings = Settings(**Home(gofer.home).running().settings)
        rows = [asyncio.run(measure(settings, logins, site.url)) for _ in range(args.runs)]
    print(report.table(rows))
    report.emit(rows, args.json)


if __name__ == "__main__":
    main()
