"""Three workloads that Gofer wasn't tuned to: Django's admin, Roundup and Datasette."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from gofer_cli.eval.apps import APPS, hosting
from gofer_cli.eval.apps.job import Job, Records

from . import isolation, meter, run
from .workloads import Solution, Step, Workload


@dataclass(frozen=True)
class AppWorkload(Workload):
    steps: dict[str, list[Step]]  # by a text or an address that no earlier page shows
    start: str
    changes: dict[str, dict[str, Any]]  # to the app's records; all else must stay as it was
    request: str = ""  # of one that changes nothing: what the app's log must gain

    @property
    def solution(self) -> Solution:
        return Solution(self.steps, self.done_text, bool(self.changes))


def django(records: Records, password: str, number: int) -> AppWorkload:
    names = [key[5:] for key in sorted(records) if key.startswith("user ") and "." in key]
    user, email, surname = names[number], f"desk{number}@example.org", f"Marsh{number}"
    steps = {
        "/admin/login/": [
            Step("fill", "Username", hosting.USER, "[name=username]"),
            Step("fill", "Password", password, "[name=password]"),
            Step("click", "Log in", "", "[type=submit]"),
        ],
        "Site administration": [Step("click", "Users")],
        "Select user to change": [
            Step("fill", "Search", user, "[name=q]"),
            Step("click", "Search", "", "[value=Search]"),
        ],
        "/user/?q=": [Step("click", user)],
        "/change/?": [
            Step("fill", "Last name", surname, "[name=last_name]"),
            Step("fill", "Email address", email, "[name=email]"),
            Step("click", "Save", "", "[name=_save]"),
        ],
    }
    return AppWorkload(
        "django",
        f"Sign in as {hosting.USER} with password {password}. Find the user {{{{ user }}}}, and "
        "change their last name to {{ surname }} and their email address to {{ email }}.",
        {"user": user, "surname": surname, "email": email},
        (),
        "was changed successfully",
        0,
        steps,
        "/admin/",
        {f"user {user}": {"last_name": surname, "email": email}},
    )


def roundup(records: Records, password: str, number: int) -> AppWorkload:
    title, note = f"Till {number} rejects cards", f"Seen at counter {number} since Monday."
    priority = ("critical", "urgent", "bug")[number % 3]
    steps = {
        "Lost your login": [
            Step("fill", "Login", hosting.USER, "[name=__login_name]"),
            Step("fill", "Password", password, "[name=__login_password]"),
            Step("click", "Login", "", "[type=submit][value=Login]"),
        ],
        "Your Issues": [Step("click", "Create New", "", "a[href^='issue?@template=item']")],
        "New Issue Editing": [
            Step("fill", "Title", title, "[name=title]"),
            Step("select", "Priority", priority, "[name=priority]"),
            Step("fill", "Change Note", note, "[name='@note']"),
            Step("click", "Submit New Entry", "", "[name=submit_button]"),
        ],
    }
    issue = {"status": "unread", "priority": priority, "assignee": None, "keywords": set()}
    return AppWorkload(
        "roundup",
        f"Sign in as {hosting.USER} with password {password}. Create the issue {{{{ title }}}}, "
        "with the priority {{ priority }} and the note: {{ note }}",
        {"title": title, "priority": priority, "note": note},
        (),
        "History",
        0,
        steps,
        "/",
        {f"issue {title}": issue | {"notes": [note], "files": []}},
    )


def datasette(records: Records, password: str, number: int) -> AppWorkload:
    sku = sorted(records)[200 + number]  # not among the first page's rows
    steps = {
        "/-/login": [
            Step("fill", "Username", hosting.USER, "[name=username]"),
            Step("fill", "Password", password, "[name=password]"),
            Step("click", "Log in", "", "[type=submit]"),
        ],
        "1 table": [Step("click", "parts")],
        "/stock/parts": [
            Step("select", "Column", "sku", "[name=_filter_column]"),
            Step("fill", "Value", sku, "[name=_filter_value]"),
            Step("click", "Apply", "", "[value=Apply]"),
        ],
    }
    return AppWorkload(
        "datasette",
        f"Sign in as {hosting.USER} with password {password}. Filter the table parts to the row "
        "whose sku is {{ sku }}.",
        {"sku": sku},
        (),
        f'where sku = "{sku}"',
        0,
        steps,
        "/-/login",
        {},
        f'sku__exact={sku} HTTP/1.1" 200',
    )


BUILDERS: dict[str, Callable[[Records, str, int], AppWorkload]] = {
    each.__name__: each for each in (django, roundup, datasette)
}


class Apps:
    """The apps keep their data throughout, so each run gets values that no other has had."""

    url = ""
    solved_at: float | None = None

    def __init__(self, sites: dict[str, hosting.Site]) -> None:
        self._sites = sites
        self._numbers = itertools.count()

    def build(self, name: str, _layout: int = 0, _values: int = 0) -> Workload:
        return BUILDERS[name](self._records(name), self._sites[name].password, next(self._numbers))

    def load(self, workload: Workload) -> None:
        assert isinstance(workload, AppWorkload)
        self._workload, self._before = workload, self._records(workload.name)
        self.url = self._sites[workload.name].url + workload.start

    @property
    def mistakes(self) -> list[str]:
        workload = self._workload
        job = Job(workload.goal, lambda _: workload.changes)
        faults = job.differences(self._before, self._records(workload.name))
        if workload.request not in (self._sites[workload.name].folder / "log").read_text():
            faults.append(f"The app served no {workload.request}")
        return faults

    @property
    def success(self) -> bool:
        return not self.mistakes

    def _records(self, name: str) -> Records:
        return next(app for app in APPS if app.name == name).records(self._sites[name].folder)


def main() -> None:
    parser = run.parser(__doc__, list(BUILDERS), nargs="*", default=run.DRIVERS)
    parser.set_defaults(runs=1)
    args = parser.parse_args()
    hosting.installed()  # while there is a network
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    with ExitStack() as stack:
        chosen = [app for app in APPS if app.name in args.workloads]
        with meter.left_out():
            apps = Apps({app.name: stack.enter_context(hosting.served(app)) for app in chosen})
        run.side_by_side(run.Course(apps, apps.build, lambda: apps.build(chosen[-1].name)), args)


if __name__ == "__main__":
    main()
