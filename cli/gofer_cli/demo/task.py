"""The demo's task, and how its result is checked against the portal."""

from gofer import Run
from gofer_cli.demo.portal import Portal

# A routine is keyed by its task: after changing either of these, record it again.
GOAL = (
    "Sign in to the demo supplier portal, download the newest invoice, "
    "and return its number, date and total."
)
SCHEMA = {"number": "string", "date": "date", "total": "number"}


def differences(portal: Portal, run: Run, downloads: list[bytes], replay: bool) -> list[str]:
    """Where the run departs from what the portal made and served."""
    newest = portal.newest
    record = {
        "number": newest.number,
        "date": newest.issued.isoformat(),
        "total": newest.total_cents / 100,
    }
    served = [invoice.number for invoice in portal.served]
    faults = []
    if run.output != record:
        faults.append(f"the output is {run.output}, not {record}")
    if served != [newest.number]:
        faults.append(f"the portal served {', '.join(served) or 'no PDF'}, not {newest.number}")
    if downloads != [newest.pdf]:
        faults.append(f"the saved files are not just the PDF of {newest.number}")
    if replay and (run.mode != "replay" or run.usage.model_calls):
        faults.append(f"the run was {run.mode}, with {run.usage.model_calls} model calls")
    return faults
