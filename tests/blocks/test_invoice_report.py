"""examples/invoice_report.yaml, unchanged, from the command line."""

import io
import json
import re
from datetime import datetime
from pathlib import Path

import openpyxl

from tests.support import documents, storage
from tests.support.mail import mailpit
from tests.support.model import done
from tests.support.site import attachment

EXAMPLE = Path(__file__).parents[2] / "examples/invoice_report.yaml"
INVOICES = {"0042": {"A-101": 10.5, "A-102": 200.0}, "0107": {"B-900": 31.25}}


def brain(view):
    if wanted := re.search(r"Download invoice (\S+)\.", view.history):
        return [view.do("download", "PDF", row=wanted[1])]
    if view.page:
        return done("Invoices", data=re.findall(r"^[AB]-\d+", view.page, re.M))
    number, due, total = re.search(r"Invoice (\S+)\s+Due (\S+)\s+Total (\S+)", view.text).groups()
    return {"answer": {"number": number, "due": due, "total": float(total)}}


def test_from_a_spreadsheet_to_a_bucket_and_an_inbox(stack, site, model, tmp_path):
    pdfs = {}
    for account, invoices in INVOICES.items():
        rows = "".join(f"<tr><td>{n}<td><a href=/{n}>PDF</a>" for n in invoices)
        site[f"/{account}"] = f"<h1>Invoices</h1><table><tr><th>No<th>File{rows}</table>"
        for number, total in invoices.items():
            pdfs[number] = documents.pdf(f"Invoice {number}\nDue 2031-04-03\nTotal {total}")
            site[f"/{number}"] = attachment("invoice.pdf", pdfs[number])
    accounts = [[name, f"{site.url}/{name}"] for name in ("0042", "0666", "0107")]
    sheet = tmp_path / "accounts.xlsx"
    sheet.write_bytes(
        documents.workbook(Q1=[["Our accounts"], [], ["Account", "Portal"], *accounts])
    )
    model.brain = brain
    env = {"GOFER_API_KEY": stack.new_org()}

    with storage.minio(tmp_path) as (client, s3):
        added = stack.gofer("credentials", "add", "s3", "--secret", env=env, input=storage.S3_KEY)
        assert added.returncode == 0, added.stderr
        inputs = {
            "accounts": f"@{sheet}",
            "s3_endpoint": s3["endpoint_url"],
            "bucket": "books",
            "s3_key_id": storage.S3_KEY_ID,
            "s3_key": "s3",
            "report_to": "ap@example.com",
        }
        options = [word for pair in inputs.items() for word in ("--input", "=".join(pair))]
        ran = stack.gofer("agent", "run", EXAMPLE, *options, "--json", env=env, cwd=tmp_path)
        assert ran.returncode == 0, ran.stderr
        run_id = json.loads(ran.stdout)["run_id"]
        stored = {
            Path(each.object_name).name: client.get_object("books", each.object_name).data
            for each in client.list_objects("books", f"invoices/{run_id}/")
        }

    table = stored.pop("invoices.xlsx")
    assert stored == {f"{number}.pdf": content for number, content in pdfs.items()}
    due = datetime(2031, 4, 3)
    assert list(openpyxl.load_workbook(io.BytesIO(table)).active.values) == [
        ("account", "number", "due", "total"),
        ("0042", "A-101", due, 10.5),
        ("0042", "A-102", due, 200),
        ("0107", "B-900", due, 31.25),
    ]
    (mail,) = mailpit(stack, run_id)
    text = mail.get_body(("plain",)).get_content()
    assert "3 invoices, totalling 241.75" in text
    assert re.search("Failed: 0666: .*HTTP 404", text)
    assert [part.get_content() for part in mail.iter_attachments()] == [table]
