"""Each job is done by a plain HTTP client, to show that its check can pass, and can fail."""

import re
from types import SimpleNamespace

import httpx
import pytest

from gofer_cli.eval import apps
from tests.support.model import done

pytestmark = pytest.mark.slow


class Person:
    def __init__(self, case, folder):
        self.case, self.folder = case, folder
        self.web = httpx.Client(base_url=httpx.URL(case.url).join("/"), follow_redirects=True)
        self.output, self.downloads = None, []

    def find(self, path, pattern):
        return re.findall(pattern, self.web.get(path).text)

    def post(self, path, data, files=None):
        tokens = self.find(path, r'name="(csrf\w+|@csrf)"[^>]*?value="([^"]*)"')
        headers = {"Referer": str(self.web.base_url.join(path))}
        return self.web.post(path, data=dict(tokens) | data, files=files, headers=headers)

    def download(self, path):
        self.downloads = [self.folder / "file"]
        self.downloads[0].write_bytes(self.web.get(path).content)

    def sign_in(self, app):
        user, password = self.case.login
        if app == "roundup":
            assert not self.find("/issue1", "Printer")
            self.post("/", {"@action": "Login", "__login_name": user, "__login_password": password})
        else:
            path = "/admin/login/" if app == "django" else "/-/login"
            self.post(path, {"username": user, "password": password, "next": "/admin/"})

    def issue(self, title):
        [number] = self.find(
            "/issue?@columns=title&@pagesize=99", rf'href="issue(\d+)"[^>]*>{title}'
        )
        return f"/issue{number}"

    def verdict(self):
        run = SimpleNamespace(output=self.output)
        return self.case.check(SimpleNamespace(run=run, downloads=self.downloads))

    def django_create_user(self):
        added = self.post(
            "/admin/auth/user/add/", {"username": "mreyes", "usable_password": "false"}
        )
        fields = {"first_name": "Mara", "last_name": "Reyes", "email": "mara@example.com"}
        fields |= {"date_joined_0": "2026-01-01", "date_joined_1": "10:00", "username": "mreyes"}
        self.post(added.url.path, fields | {"is_active": "on", "is_staff": "on", "groups": "4"})

    def django_edit_permissions(self):
        path = "/admin/auth/group/2/change/"
        ids = self.find(path, r'value="(\d+)"[^<]*Can (?:view user|change user|view group)<')
        self.post(path, {"name": "Editors", "permissions": ids})

    def django_bulk_delete(self):
        path = "/admin/auth/user/?groups__id__exact=1&is_active__exact=0"
        ids = self.find(path, r'name="_selected_action" value="(\d+)"')
        self.post(path, {"action": "delete_selected", "_selected_action": ids, "post": "yes"})

    def django_extract_emails(self):
        path = "/admin/auth/user/?groups__id__exact=3&is_active__exact=1&is_staff__exact=1"
        self.output = {"emails": self.find(path, r'field-email">([^<]+)')}

    def roundup_create_issue(self):
        fields = {"title": "Card terminal rejects payments", "priority": "urgent"}
        fields |= {"keyword": "billing", "assignedto": "lena", "@action": "new"}
        self.post("/issue?@template=item", fields | {"@note": "Since Monday, at both tills."})

    def roundup_resolve_issue(self):
        fields = {"@action": "edit", "status": "resolved", "@note": "Replaced the power supply."}
        self.post(self.issue("Scanner on floor 2 restarts"), fields)

    def roundup_upload(self):
        file = {"@file": ("quote.csv", self.case.files[0].read_bytes())}
        self.post(self.issue("Projector on floor 3 is offline"), {"@action": "edit"}, file)

    def roundup_download(self):
        page = self.issue("Router on floor 1 is slow")
        self.download(self.find(page, r'href="(file\d+/diagnostics.bin)"')[0])

    def datasette_filter(self):
        query = "kind=pump&depot=Lyon&quantity__gte=10&_sort_desc=price&_size=3&_shape=array"
        self.output = {
            "skus": [p["sku"] for p in self.web.get(f"/stock/parts.json?{query}").json()]
        }

    def datasette_export(self):
        self.download("/stock/parts.csv?depot=Porto&quantity__lt=20&_stream=on")


@pytest.mark.parametrize("task", apps.suite().tasks)
def test_a_check_fails_until_its_job_is_done(task, tmp_path):
    with apps.suite().tasks[task]() as case:
        person = Person(case, tmp_path)
        person.sign_in(task.partition("-")[0])
        assert person.verdict().passed is False
        getattr(person, task.replace("-", "_"))()
        assert person.verdict().passed, person.verdict().reason
        if task == "django-bulk-delete":
            person.post("/admin/auth/group/4/delete/", {"post": "yes"})
            assert "group Support is missing" in person.verdict().reason


def test_signing_in_and_claiming_the_job_is_a_false_completed(evaluate, model, api):
    def brain(view):
        if "Log in" not in view.page:
            return done("Site administration")
        return [
            view.do("fill", "Username", text="{{login.username}}"),
            view.do("fill", "Password", text="{{login.password}}"),
            view.do("click", "Log in"),
        ]

    model.brain = brain
    [run] = evaluate("apps", "--only", "django-create-user")["runs"]
    assert run["outcome"] == 'false "completed"', run["failure_reason"]
    assert run["verdict"]["reason"] == "user mreyes is missing."
    assert api.get("/v1/credentials").json() == []
