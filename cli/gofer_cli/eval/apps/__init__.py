"""Jobs in real web apps. Each job gets its own copy of its app, with fresh data."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from gofer_cli.eval.apps import datasette, django_admin, hosting, roundup
from gofer_cli.eval.apps.job import App, Job
from gofer_cli.eval.suite import Case, Suite

_METHOD = (
    "Each job signs in with a stored credential. It passes if the app's database changed exactly "
    'as asked, and any answer or file matches that database. Any other "completed" is false.'
)
APPS = (django_admin.APP, roundup.APP, datasette.APP)


def suite() -> Suite:
    tasks = {
        f"{app.name}-{name}": partial(_case, app, job)
        for app in APPS
        for name, job in app.jobs.items()
    }
    return Suite("Web apps", _METHOD, tasks)


@contextmanager
def _case(app: App, job: Job) -> Iterator[Case]:
    with hosting.served(app) as site:
        before = app.records(site.folder)
        for name, text in job.files.items():
            (site.folder / name).write_text(text)
        yield Case(
            f"Sign in. {job.goal}",
            site.url + app.start,
            lambda ended: job.verdict(before, app.records(site.folder), ended),
            job.schema,
            (hosting.USER, site.password),
            tuple(site.folder / name for name in job.files),
        )
