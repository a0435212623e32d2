"""Every way in which a tenant can have Gofer connect somewhere.

Each function uses its way with an address, and returns what the tenant is told.
"""

import asyncio
import base64
import json
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit
from uuid import uuid4

import httpx
from sqlmodel import select

from gofer_api.auth import digest
from gofer_common import webhooks
from gofer_common.contracts.vault import Inbox
from gofer_common.errors import GoferError
from gofer_common.platform import connect
from gofer_common.tables import ApiKey, Credential, now
from gofer_vault.codes import inbox, polled
from tests.api.seeding import NOTHING, Seeder, login
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.google import OAUTH, SPREADSHEET
from tests.support.outside_vaults import Server
from tests.support.site import Site
from tests.support.stack import Stack

WAYS = {}
_A_FILE = block("data_export", "file", data=[{"n": 1}], file_name="a.csv")


def way(takes="http"):
    """It takes an `http` or an `https` address, or a `host` and its port."""

    def register(function):
        function.takes = takes
        return WAYS.setdefault(function.__name__, function)

    return register


@dataclass
class Tenant:
    stack: Stack
    api: httpx.Client
    site: Site
    tls: Server

    def run(self, *blocks, parameters=(), **inputs):
        definition = {"parameters": list(parameters), "blocks": blocks}
        agent = {"title": "Out", "workflow_definition": definition}
        saved = self.api.post("/v1/agents", json={"json_definition": agent})
        if not saved.is_success:
            return saved.text
        agent_id = saved.json()["workflow_permanent_id"]
        return self.start("/v1/run/agents", agent_id=agent_id, parameters=inputs)

    def start(self, path, **body):
        reply = self.api.post(path, json=body)
        if not reply.is_success:
            return reply.text
        result = runs.wait(self.api, reply.json()["run_id"])
        return json.dumps([result["failure_reason"], result["output"]])

    def upload(self, kind, **fields):
        return self.run(_A_FILE, block("file_upload", "up", storage_type=kind, **fields))

    def google_key(self):
        secret = {"secret_value": json.dumps(OAUTH)}
        body = {"name": uuid4().hex, "credential_type": "secret", "credential": secret}
        return self.api.post("/v1/credentials", json=body).json()["credential_id"]

    def from_vault(self, connection, secret, text):
        if not (reply := self.api.post("/v1/vaults", json=connection)).is_success:
            return reply.text
        send = block("http_request", "send", method="POST", url=self.site.url, body={"t": text})
        return self.run(send, parameters=[secret])

    @contextmanager
    def configured(self, **settings):
        self.stack.configure(**settings)
        try:
            yield
        finally:
            self.stack.configure(**dict.fromkeys(settings))

    def within(self, call):
        """For a way that a run would try again for minutes: the service's own function."""

        async def called():
            async with connect(self.stack.settings, "tests") as platform:
                mine = ApiKey.key_hash == digest(self.api.headers["x-api-key"])
                seed = Seeder(platform, await platform.db.first(select(ApiKey).where(mine)))
                try:
                    return str(await call(platform, await seed.run()))
                except GoferError as error:
                    return str(error)

        return asyncio.run(called())


def _place(url, prefix=""):
    return {f"{prefix}host": urlsplit(url).hostname, f"{prefix}port": urlsplit(url).port}


@way()
def start_page(tenant, url):
    return tenant.run(block("goto_url", "open", url=url))


@way()
def code_block(tenant, url):
    return tenant.run(block("code", "open", code=f"await page.goto({url!r})"))


@way()
def borrowed_browser(tenant, url):
    agent_id = agents.save(tenant.api, [block("goto_url", "open", url=tenant.site.url)])
    return tenant.start("/v1/run/agents", agent_id=agent_id, browser_address=url)


@way()
def borrowed_browser_socket(tenant, url):
    return borrowed_browser(tenant, url.replace("http", "ws"))


@way()
def http_block(tenant, url):
    return tenant.run(block("http_request", "call", method="GET", url=url))


@way()
def http_attachment(tenant, url):
    files = {"f": url}
    return tenant.run(block("http_request", "a", method="POST", url=tenant.site.url, files=files))


@way()
def file_to_parse(tenant, url):
    return tenant.run(block("file_url_parser", "read", file_url=url))


@way()
def file_input(tenant, url):
    read = block("file_url_parser", "read", file_url="{{ f }}")
    return tenant.run(read, parameters=[parameter("f", "file_url")], f=url)


@way()
def webhook(tenant, url):
    run = agents.run(tenant.api, agents.save(tenant.api, [NOTHING]))
    path = f"/v1/runs/{run['run_id']}/retry_webhook"
    return tenant.api.post(path, json={"webhook_url": url}).text


@way()
def stored_webhook(tenant, url):
    """A run's, a schedule's or `ask_person`'s, which was allowed when it was given."""
    return tenant.within(lambda platform, run: webhooks.deliver(platform, run, url))


@way()
def totp_url(tenant, url):
    return tenant.within(lambda platform, run: polled.ask(platform, run, url))


@way("host")
def code_inbox(tenant, url):
    async def read(platform, run):
        mailbox = Inbox(credential_id="cred_1", folder="INBOX", sender="", **_place(url))
        login = Credential(org_id=run.org_id, name="mail", username="ada", origins=[])
        route = await inbox.route_to(platform, mailbox, login, {"password": "unused"})
        return await inbox.arrived(route, mailbox, now())

    return tenant.within(read)


@way("host")
def smtp(tenant, url):
    login = {"custom_smtp_username": "bot@example.test", "custom_smtp_password": "unused-1"}
    letter = {"recipients": ["ada@example.test"], "subject": "Hi", "body": "Hi"}
    return tenant.run(block("send_email", "mail", **letter, **login, **_place(url, "custom_smtp_")))


@way("host")
def imap(tenant, url):
    mailbox = tenant.api.post("/v1/credentials", json=login(uuid4().hex)).json()["credential_id"]
    return tenant.run(block("email_inbox", "inbox", credential_id=mailbox, **_place(url, "imap_")))


@way("host")
def sftp(tenant, url):
    login = {"sftp_username": "ada", "sftp_password": "unused-1"}
    return tenant.upload("sftp", **login, **_place(url, "sftp_"))


@way()
def s3(tenant, url):
    keys = {"aws_access_key_id": "unused-id", "aws_secret_access_key": "unused-key"}
    return tenant.upload("s3", endpoint_url=url, s3_bucket="books", **keys)


@way()
def azure_blob(tenant, url):
    key = base64.b64encode(b"an unused key").decode()
    account = {"azure_storage_account_name": "books", "azure_storage_account_key": key}
    return tenant.upload(
        "azure", azure_endpoint_url=url, azure_blob_container_name="all", **account
    )


@way()
def google_drive(tenant, url):
    with tenant.configured(GOFER_GOOGLE_URL=url):
        place = {"google_credential_id": tenant.google_key(), "google_drive_folder_id": "top"}
        return tenant.upload("google_drive", **place)


@way()
def google_sheets(tenant, url):
    with tenant.configured(GOFER_GOOGLE_URL=url):
        sheet = {"spreadsheet_url": SPREADSHEET, "credential_id": tenant.google_key()}
        return tenant.run(block("google_sheets_read", "read", **sheet))


@way()
def search(tenant, url):
    with tenant.configured(GOFER_SERPAPI_URL=url, GOFER_EXA_URL=url, SERPAPI_API_KEY="unused-1"):
        return tenant.run(block("web_search", "find", query="report"))


@way("https")
def aws_vault(tenant, url):
    secret = {"parameter_type": "aws_secret", "key": "token", "aws_key": uuid4().hex}
    return tenant.from_vault(tenant.tls.as_aws({}) | {"url": url}, secret, "{{ token }}")


@way("https")
def azure_vault(tenant, url):
    login = {"parameter_type": "azure_vault_credential", "key": "login", "vault_name": "shop"}
    login |= {"username_key": "user", "password_key": uuid4().hex}
    connection = tenant.tls.as_azure({}) | {"url": url}
    return tenant.from_vault(connection, login, "{{ login.password }}")


@way("https")
def azure_authority(tenant, url):
    login = {"parameter_type": "azure_vault_credential", "key": "login", "vault_name": "shop"}
    login |= {"username_key": "user", "password_key": uuid4().hex}
    connection = tenant.tls.as_azure({"user": "ada"}) | {"authority": url}
    return tenant.from_vault(connection, login, "{{ login.password }}")


@way()
def own_model(tenant, url):
    name = uuid4().hex
    config = {"display_name": name, "provider": "ollama", "model_name": "m", "api_base": url}
    if not (reply := tenant.api.post("/v1/custom-llms", json={"config": config})).is_success:
        return reply.text
    return tenant.run(block("text_prompt", "ask", prompt="Greet", model={"model_name": name}))


@contextmanager
def _session(tenant):
    opened = tenant.api.post("/v1/browser_sessions", json={"url": tenant.site.url})
    session_id = opened.raise_for_status().json()["browser_session_id"]
    try:
        yield session_id
    finally:
        tenant.api.post(f"/v1/browser_sessions/{session_id}/close")


@way()
def driving(tenant, url):
    with _session(tenant) as session_id:
        path = f"/v1/browser_sessions/{session_id}"
        tenant.api.post(f"{path}/drive", json={"goal": f"Open {url}"}).raise_for_status()
        seen = tenant.api.post(f"{path}/observe", json={}).json()["observation_id"]
        step = {"observation_id": seen, "actions": [{"do": "goto", "url": url}]}
        return tenant.api.post(f"{path}/act", json=step).text


@way()
def page_action(tenant, url):
    action = {"type": "ai_upload_file", "selector": "input", "file_url": url, "intention": "Add"}
    with _session(tenant) as session_id:
        body = {"url": f"{tenant.site.url}/", "browser_session_id": session_id, "action": action}
        return tenant.api.post("/v1/sdk/run_action", json=body).text


@way()
def mcp(tenant, url):
    call = {"name": "open_browser", "arguments": {"url": url}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    accept = {"accept": "application/json, text/event-stream"}
    told = tenant.api.post("/mcp", json=message, headers=accept).text
    for session in tenant.api.get("/v1/browser_sessions").json():
        tenant.api.post(f"/v1/browser_sessions/{session['browser_session_id']}/close")
    return told
