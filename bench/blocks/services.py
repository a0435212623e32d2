"""Cases for the blocks that call other services. Google and SerpApi are fakes."""

from __future__ import annotations

import json
from email.message import EmailMessage
from typing import Any

from tests.support import mail, storage
from tests.support.google import SPREADSHEET, answer, service_account
from tests.support.site import attachment

from .. import meter
from .world import Block, Case, World, case, prose, records

_KB = ("kB", 1, 50_000)


def _downloading(world: World, size: int) -> list[Block]:
    return list(storage.saving(world.site, {"a.bin": b"x" * 1000 * size}))


def _sheet(world: World, name: str, rows: list[list[Any]]) -> Block:
    world.google.sheets[name] = [["id", "name", "due"], *rows]
    key = world.credential("secret", secret_value=json.dumps(service_account()))
    return {"spreadsheet_url": SPREADSHEET, "sheet_name": name, "credential_id": key}


@case("JSON rows", 10, 100_000)
def http_request(world: World, count: int) -> Case:
    return Case({"url": world.serve(answer(records(count)))}, f'"R{count - 1}"')


@case(*_KB)
def download_to_s3(world: World, size: int) -> Case:
    return Case({"url": world.serve(attachment("a.bin", b"x" * 1000 * size))}, "s3:")


@case(*_KB)
def upload_to_s3(world: World, size: int) -> Case:
    return Case({}, "s3:", before=_downloading(world, size))


@case("kB, to S3", 1, 50_000)
def file_upload(world: World, size: int) -> Case:
    (folder := world.folder / f"s3-{size}").mkdir()
    with meter.left_out():
        _, bucket = world.stack.enter_context(storage.minio(folder))
    fields = bucket | {"path": "{{ workflow_run_id }}"}
    return Case(fields, "a.bin", before=_downloading(world, size))


@case("rows", 10, 10_000)
def google_sheets_read(world: World, count: int) -> Case:
    rows = [list(each.values()) for each in records(count)]
    return Case(_sheet(world, f"From {count}", rows), f'"R{count - 1}"')


@case("rows", 10, 10_000)
def google_sheets_write(world: World, count: int) -> Case:
    fields = _sheet(world, f"To {count}", []) | {"values": "{{ get_output.body }}"}
    return Case(fields, str(count), before=world.fetching(records(count)))


@case("results", 1, 100)
def web_search(world: World, count: int) -> Case:
    def page(request: Any) -> Any:
        start = int(request.query["start"])
        found = [{"title": "T", "link": f"https://a.test/{start + n}"} for n in range(10)]
        more = {"serpapi_pagination": {"next": "more"}, "search_metadata": {"status": "Success"}}
        return answer({"organic_results": found} | more)

    world.site["/search.json"] = page
    return Case({"query": "annual report", "num_results": count}, f"a.test/{count - 1}")


@case("kB attached", 1, 10_000)
def send_email(world: World, size: int) -> Case:
    fields = {"recipients": "ada@example.test", "subject": "Statement", "body": prose(1)}
    fields |= {"file_attachments": "a.bin"}
    return Case(fields, "ada@example.test", before=_downloading(world, size))


@case("emails", 1, 200)
def email_inbox(world: World, count: int) -> Case:
    with meter.left_out():
        port = world.stack.enter_context(mail.pymap("--no-tls"))
    with mail.signed_in(port) as client:
        for number in range(count):
            message = EmailMessage()
            message["Subject"], message["From"] = f"Order {number}", "jo@shop.test"
            message.set_content(prose(5))
            client.append("INBOX", None, None, message.as_bytes())
    account = world.credential("password", username="ada", password=mail.IMAP_PASSWORD)
    fields = {"imap_host": "127.0.0.1", "imap_port": port, "credential_id": account}
    return Case(fields | {"max_results": count}, f"Order {count - 1}")
