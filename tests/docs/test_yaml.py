"""The manual's YAML, each part run inside the smallest agent that gives it what it names."""

import json
import time
from contextlib import ExitStack

import pytest
import yaml

from tests.blocks.test_email_inbox import PASSWORD, message, pymap, signed_in
from tests.docs import snippets
from tests.support import agents, storage
from tests.support.agents import block, parameter
from tests.support.google import SPREADSHEET, Google, answer, service_account
from tests.support.portal import Portal

YAML = snippets.of_language("yaml")
ELSEWHERE = {
    "deploy#1": "tests/deploy applies such an overlay to a real kube-apiserver",
    "vaults#1": "tests/vault/test_outside.py runs this parameter with Bitwarden's own command",
}
pytestmark = pytest.mark.slow


class Around:
    """A method for each snippet that needs more than the site. It fills in these attributes."""

    def __init__(self, api, stack, site, model, folder, closing):
        self.api, self.stack, self.site, self.model = api, stack, site, model
        self.folder, self.closing = folder, closing
        self.inputs, self.parameters, self.before, self.replace = {}, [], [], {}
        self.item = None  # the blocks are in a loop, over this one item
        self.blocks = None  # for a snippet that has none

    def agents_1(self):
        self.inputs = {"order": "A-17"}

    def agents_2(self):
        self.item = {
            "credential": self._credential(
                "password", [self.site.url], username="ada", password=PASSWORD
            )
        }
        body = {"user": "{{ login.username }}"}
        self.blocks = [
            block(
                "http_request",
                "use",
                method="POST",
                url=f"{self.site.url}/orders",
                body=body,
                parameter_keys=["login"],
            )
        ]

    def browsers_1(self):
        self.inputs = {"customer": "Birch"}

    def code_1(self):
        self._login("login")
        self.inputs = {"rate": 2}
        form = "<label>Password <input type=password></label><button>Sign in</button>"
        self.site["/in"] = f"{form}<table><tr><td class=amount>12.5</table>"
        self.before = [block("goto_url", "open", url=f"{self.site.url}/in")]

    def documents_1(self):
        self.inputs = {"sheet": f"{self.site.url}/accounts.csv"}
        self._download()

    def documents_2(self):
        self.inputs = {"form": f"{self.site.url}/form.pdf", "name": "Ada"}

    def documents_3(self):
        self.inputs = {"batch": f"{self.site.url}/invoice.pdf"}

    def downloads_1(self):
        self.inputs, self.item = {"customer_number": "7"}, {"number": "A-17"}
        self.before = [block("goto_url", "open", url=self.site.url)]

    def email_1(self):
        self.inputs = {"manager": "manager@example.com"}
        self._download()

    def email_2(self):
        port = self.closing.enter_context(pymap("--no-tls"))
        with signed_in(port) as client:
            client.append("INBOX", None, time.time(), message("Unpaid", "billing@example.com"))
        server = f"imap_host: 127.0.0.1\n  imap_port: {port}"
        self.replace = {"email_client: gmail": server, "cred_…": self._login("mail", False)}

    def export_1(self):
        self._output("extract", [{"invoice": "A-17", "total": 12.5, "due": "2031-03-01"}])

    def http_1(self):
        self._login("account")
        self.inputs = {"since": "2031-01-01"}

    def search_1(self):
        found = {"title": "Report", "link": "https://example.com/report", "snippet": "2031"}
        self.site["/search.json"] = answer(
            {"organic_results": [found], "search_metadata": {"status": "Success"}}
        )
        self._configure(GOFER_SERPAPI_URL=self.site.url, SERPAPI_API_KEY="a-key")

    def sheets_1(self):
        google = Google()
        self.closing.callback(google.close)
        google.sheets = {
            "Sheet1": [["Account"], ["A"]],
            "Invoices": [["Invoice", "B", "C", "Total"]],
        }
        self._configure(GOFER_GOOGLE_URL=google.url)
        key = self._credential("secret", secret_value=json.dumps(service_account()))
        self.replace = {"/d/ID/": f"/d/{SPREADSHEET}/", "cred_…": key}

    def sheets_2(self):
        self.sheets_1()
        self._output("parse", [{"number": "A-17", "total": 12.5}])

    def signing_in_1(self):
        portal = Portal(self.site, ada=PASSWORD)
        self.model.brain = portal.brain
        login = portal.credential(self.api, "ada", origins=[self.site.url])
        self.item = {"Credential": login, "URL": self.site.url}

    def signing_in_2(self):
        self.replace = {"https://…": self.site.url}

    def storage_1(self):
        _, fields = self.closing.enter_context(storage.minio(self.folder))
        key = self._credential("secret", secret_value=storage.S3_KEY)
        self.parameters = [{"parameter_type": "credential", "key": "aws", "credential_id": key}]
        self.replace = {"AKIA…": f"{storage.S3_KEY_ID}\n  endpoint_url: {fields['endpoint_url']}"}
        self._download()
        self.before.append(
            block(
                "data_export",
                "export",
                data=[{"a": 1}],
                data_schema=[{"a": "integer"}],
                file_name="a.csv",
            )
        )

    def templates_1(self):
        self.inputs, self.item = {"customer": "Birch"}, {"id": 7, "total": 12.5}

    def _credential(self, kind, origins=None, **fields):
        body = {"name": "mine", "credential_type": kind, "credential": fields}
        body["origins"] = origins
        return self.api.post("/v1/credentials", json=body).json()["credential_id"]

    def _login(self, key, declare=True):
        login = self._credential("password", username="ada", password=PASSWORD)
        if declare:
            self.parameters = [{"parameter_type": "credential", "key": key, "credential_id": login}]
        return login

    def _download(self):
        url = f"{self.site.url}/invoice.pdf"
        self.before.append(block("http_request", "get", url=url, save_response_as_file=True))

    def _output(self, label, value):
        self.inputs[f"{label}_rows"] = value
        self.replace[f"{label}_output"] = f"{label}_rows"

    def _configure(self, **settings):
        self.stack.configure(**settings)
        self.closing.callback(self.stack.configure, **dict.fromkeys(settings))

    def agent(self, shown):
        if isinstance(shown, list):
            shown = {"parameters" if "parameter_type" in shown[0] else "blocks": shown}
        if "navigation_goal" in shown:
            shown = {"blocks": [block("navigation", "go", **shown)]}
        shown |= shown.pop("workflow_definition", {})
        blocks = shown.pop("blocks", self.blocks or [block("goto_url", "open", url=self.site.url)])
        if self.item:
            self.inputs["items"] = [self.item]
            blocks = [
                block("for_loop", "each", loop_over_parameter_key="items", loop_blocks=blocks)
            ]
        parameters = shown.pop("parameters", []) + self.parameters
        declared = {each["key"] for each in parameters}
        kinds = {str: "string", int: "integer", list: "json"}
        parameters += [
            parameter(key, kinds[type(value)])
            for key, value in self.inputs.items()
            if key not in declared
        ]
        return agents.save(self.api, self.before + blocks, parameters, **shown)


@pytest.mark.parametrize("name", [name for name in YAML if name not in ELSEWHERE])
def test_it_completes(name, api, stack, portal, model, tmp_path):
    with ExitStack() as closing:
        around = Around(api, stack, portal, model, tmp_path, closing)
        getattr(around, name.replace("#", "_").replace("-", "_"), lambda: None)()
        code = YAML[name].replace("site:example.com", "site:example.\0com")
        code = snippets.filled_in(code, portal, around.replace).replace("\0", "")
        agent = around.agent(yaml.safe_load(code))

        agents.complete(api, agent, **around.inputs)
