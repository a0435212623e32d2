"""Email Inbox, against a real IMAP server: pymap."""

import re
import time
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

from gofer_common.errors import UnreachableError
from gofer_common.mail import imap, received
from gofer_common.mail.connection import Route
from gofer_common.mail_servers import MailServer
from tests.support import agents
from tests.support.agents import block, parameter
from tests.support.mail import IMAP_PASSWORD as PASSWORD
from tests.support.mail import certificate, pymap, signed_in

FOLDER, FOLDER_ON_THE_WIRE = "Büro & Co", '"B&APw-ro &- Co"'
ODD = 'a "b" {5} (c) \\ *'


def message(subject, sender="Ada <ada@example.test>", body="Hi", subtype="plain", **files):
    made = EmailMessage()
    made["Subject"], made["From"], made["To"] = subject, sender, "me@example.test"
    made.set_content(body, subtype)
    for name, content in files.items():
        made.add_attachment(content, "application", "pdf", filename=f"{name}.pdf")
    return made.as_bytes()


# With their age in days, and not in that order.
INBOX = [
    (3, message("Invoice 2", '"Müller, Jo" <jo@shop.test>', "Unpaid", März=b"%PDF-2")),
    (1, message("News", body="<p>Hello <b>you</b></p>", subtype="html")),
    (30, message("Invoice 1", "jo@shop.test", "Paid")),
    (5, message(ODD)),
    (9, b"Subject: Old\r\nContent-Type: text/plain; charset=none\r\n\r\nSo \xff"),
]


@pytest.fixture(scope="module")
def port():
    with pymap("--no-tls") as port:
        with signed_in(port) as client:
            client.create(FOLDER_ON_THE_WIRE)
            for days, raw in INBOX:
                client.append("INBOX", None, time.time() - days * 86400, raw)
            for subject in ("Grüße 日本", "Other"):
                client.append(FOLDER_ON_THE_WIRE, None, None, message(subject))
        yield port


@pytest.fixture
def read(api, port):
    def run(password=PASSWORD, origins=None, inputs=None, **fields):
        login = {"name": "mail", "credential_type": "password", "origins": origins}
        login["credential"] = {"username": "ada", "password": password}
        credential_id = api.post("/v1/credentials", json=login).json()["credential_id"]
        server = {"imap_host": "127.0.0.1", "imap_port": port, "credential_id": credential_id}
        blocks = [block("email_inbox", "inbox", **server | fields)]
        agent = agents.save(api, blocks, map(parameter, inputs or {}))
        return agents.run(api, agent, **inputs or {})["output"]["inbox_output"]

    return run


def subjects(output):
    assert "emails" in output, output
    return [email["subject"] for email in output["emails"]]


def test_it_reads_newest_first_and_marks_nothing_as_seen(read, port):
    output = read()
    assert subjects(output) == ["News", "Invoice 2", ODD, "Old", "Invoice 1"]
    news, invoice, _, old, _ = output["emails"]
    assert (news["body"], news["to"], old["body"]) == (
        "Hello you",
        ["me@example.test"],
        "So \ufffd",
    )
    assert (invoice["from_name"], invoice["from_email"]) == ("Müller, Jo", "jo@shop.test")
    listed = {"filename": "März.pdf", "content_type": "application/pdf", "file_size": 6}
    assert (invoice["attachments"], output["has_more"]) == ([listed], False)
    with signed_in(port) as client:
        client.select("INBOX", readonly=True)
        assert len(client.search(None, "UNSEEN")[1][0].split()) == len(INBOX)


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        ({"sender": "shop.test", "subject": "invoice 1"}, ["Invoice 1"]),
        ({"newer_than_days": 4}, ["News", "Invoice 2"]),
        ({"folder": FOLDER, "subject": "ße 日"}, ["Grüße 日本"]),
        ({"subject": ODD}, [ODD]),
        ({"subject": 'x"\r\nA1 DELETE Other'}, []),
    ],
)
def test_searches(read, fields, found):
    assert subjects(read(**fields)) == found


def test_the_model_filters_and_attachments_are_saved(api, read, model):
    def brain(view):
        return {"matches": [int(n) for n in re.findall(r"Email (\d+): .*aid\"", view.text)]}

    model.brain = brain
    output = read(prompt="bills", max_results=1, save_attachments=True, include_body=False)
    [email] = output["emails"]
    assert (email["subject"], email["body"], output["has_more"]) == ("Invoice 2", None, True)
    assert api.get(email["attachments"][0]["url"]).content == b"%PDF-2"


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"password": "wrong-horse"}, "refused the login"),
        ({"folder": "Nowhere"}, "refused the folder 'Nowhere'"),
        ({"origins": ["https://mail.example.test"]}, "may go only to"),
        ({"imap_host": "{{ host }}", "inputs": {"host": "127.0.0.1"}}, "may go only to"),
    ],
)
def test_failures_name_their_cause(read, fields, reason):
    output = read(**fields)
    assert reason in output["failure_reason"] and "horse" not in str(output)


def listed(host, port):
    folder = imap.Folder(Route(MailServer(host, port, False, "ada", PASSWORD), ["127.0.0.1"]))
    try:
        folder.open("INBOX")
        return folder.find({}, None)
    finally:
        folder.close()


def test_a_large_folder_is_searched_in_parts(port, monkeypatch):
    whole = listed("127.0.0.1", port)
    monkeypatch.setattr(imap, "_SEARCHED_AT_ONCE", 2)
    assert (listed("127.0.0.1", port), len(whole)) == (whole, len(INBOX))


def test_tls_is_used_and_the_name_is_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", path := str(certificate(tmp_path)))
    with pymap(f"--cert={path}", f"--key={path}") as port:
        assert listed("mail.test", port) == []
        with pytest.raises(UnreachableError, match="CERTIFICATE_VERIFY_FAILED"):
            listed("other.test", port)


def test_a_damaged_header_loses_nothing_else():
    raw = "From: <\r\nMessage-ID: <[\r\nSubject: Café\r\n\r\nHi".encode()
    email = received.describe(imap.Listed(datetime.now(UTC), 1, len(raw)), raw)
    assert (email["subject"], email["from_email"], email["body"]) == ("Café", "", "Hi")
