"""Send Email and the approval's notification, by what the mail servers received."""

import json
import re
from email import message_from_bytes
from urllib.parse import quote
from uuid import uuid4

import httpx
import pytest

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.desk import answer, open_pause
from tests.support.mail import SmtpServer, mailpit
from tests.support.stack import Stack, wait_for


@pytest.fixture
def word():
    return uuid4().hex


@pytest.fixture
def smtp():
    with SmtpServer() as server:
        yield server


def email(subject="Hello", **fields):
    fields = {"recipients": ["ada@example.test"], "body": "Hi"} | fields
    return block("send_email", "mail", subject=subject, **fields)


def through(smtp, **fields):
    server = {"host": "127.0.0.1", "port": smtp.port, "username": "bot@example.test"}
    server |= {"password": smtp.password}
    return email(**{f"custom_smtp_{name}": value for name, value in server.items()} | fields)


def text_of(message, subtype="plain"):
    return message.get_body((subtype,)).get_content().replace("\r\n", "\n")


def test_text_and_files_reach_mailpit_and_the_run_says_so(stack, api, word):
    exports = [
        block("data_export", f"file_{n}", data=[{"n": n}], file_name=name)
        for n, name in enumerate(["März.csv", "b.jsonl"])
    ]
    body = "Grüße <b>{{ name }}</b>\n.\nFrom here  "
    mail = email(
        f"{word} {{{{ name }}}}",
        body=body,
        recipients='"Doe, Jane" <jane@example.test>; ada@bücher.test',
        cc=["{{ copies }}"],
        bcc=["hidden@example.test"],
        file_attachments=["SKYVERN_DOWNLOAD_DIRECTORY", "{{ file_0_output.file_path }}"],
    )
    agent = agents.save(api, [*exports, mail], [parameter("name"), parameter("copies", "json")])
    name = "Zoë\r\nBcc: other@example.test =?utf-8?q?=0AX:y?="
    result = agents.complete(api, agent, name=name, copies=["c1@example.test", "c2@example.test"])

    [message] = mailpit(stack, word)
    assert message["subject"] == f"{word} {name}".replace("\r\n", " ")
    assert message["to"] == '"Doe, Jane" <jane@example.test>, ada@xn--bcher-kva.test'
    assert (message["cc"], message["x"]) == ("c1@example.test, c2@example.test", None)
    assert message.get_all("bcc") == ["hidden@example.test"]
    assert text_of(message) == body.replace("{{ name }}", name.replace("\r", ""))
    attached = {a.get_filename(): a.get_payload(decode=True) for a in message.iter_attachments()}
    assert attached == {"März.csv": b"\xef\xbb\xbfn\r\n0\r\n", "b.jsonl": b'{"n":1}\n'}
    output = result["output"]["mail_output"]
    assert (output["success"], output["local_only"], len(output["accepted"])) == (True, True, 5)
    assert "not delivered to anyone" in output["note"]


def test_html_is_cleaned_and_values_stay_text(stack, api, word):
    body = '<p onclick="x()">Hi {{ name }}</p><script>x()</script><a href="https://a.test/">Go</a>'
    agent = agents.save(api, [email(word, body=body, body_format="html")], [parameter("name")])
    agents.complete(api, agent, name="<i>A & B</i>")
    [message] = mailpit(stack, word)
    assert message.get_content_type() == "multipart/alternative"
    cleaned = '<p>Hi &lt;i&gt;A &amp; B&lt;/i&gt;</p><a href="https://a.test/">Go</a>'
    assert text_of(message, "html") == cleaned
    assert text_of(message).split() == ["Hi", "<i>A", "&", "B</i>", "[Go](https://a.test/)"]


def test_the_older_form_works_and_survives_being_read_and_saved(stack, api, word):
    names = [f"smtp_{name}" for name in ("host", "port", "username", "password")]
    secrets = [
        {"parameter_type": "aws_secret", "key": name, "aws_key": f"SKYVERN_{name.upper()}_SES"}
        for name in names
    ]
    keys = {f"{name}_secret_parameter_key": name for name in names}
    blocks = [email(word, recipients=["who"], body="what", **keys)]
    blocks.append(block("data_export", "table", data=[{"a": 1}]))
    agent = agents.save(api, blocks, [*secrets, parameter("who"), parameter("what")])
    read = api.get(f"/v1/agents/{agent}").json()
    assert read["workflow_definition"]["blocks"][0]["smtp_host"]["parameter_type"] == "aws_secret"
    saved = api.post(f"/v1/agents/{agent}", json={"json_definition": read})
    assert (saved.status_code, saved.json().get("warnings")) == (200, []), saved.text

    result = agents.complete(api, agent, who="a@example.test, b@example.test", what="The news")
    [message] = mailpit(stack, word)
    assert (message["to"], text_of(message)) == ("a@example.test, b@example.test", "The news")
    assert result["output"]["table_output"]["row_count"] == 1


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"transport": "gmail"}, "gmail needs a credential_id and a sender"),
        ({"recipients": ["ada at example.test"]}, "no email address"),
        ({"custom_smtp_password": "hush-hush"}, "needs custom_smtp_host"),
        ({"recipients": "{{ typo }}"}, "no variable typo"),
    ],
)
def test_faults_are_found_at_save(api, fields, fault):
    agent = {"title": "T", "workflow_definition": {"parameters": [], "blocks": [email(**fields)]}}
    reply = api.post("/v1/agents", json={"json_definition": agent})
    assert (reply.status_code, fault in reply.text, "hush" in reply.text) == (422, True, False)


def test_a_custom_server_gets_the_sealed_password_and_refusals_are_reported(api, smtp):
    mail = through(smtp, cc=["nobody@example.test"], bcc=["hidden@example.test"])
    agent = agents.save(api, [mail])
    result = agents.complete(api, agent)
    [envelope] = smtp.envelopes
    assert smtp.logins == [("bot@example.test", smtp.password)]
    assert envelope.rcpt_tos == ["ada@example.test", "hidden@example.test"]
    assert b"hidden" not in envelope.content
    output = result["output"]["mail_output"]
    assert output["refused"] == [{"address": "nobody@example.test", "reason": "550 No such user"}]
    assert (output["success"], output["local_only"]) == (False, False)
    assert "ssword 1" not in api.get(f"/v1/agents/{agent}").text + json.dumps(result)

    [stored] = api.get(f"/v1/agents/{agent}").json()["workflow_definition"]["blocks"]
    moved = through(
        smtp, custom_smtp_host="localhost", custom_smtp_password=stored["custom_smtp_password"]
    )
    assert "may go only to" in agents.run(api, agents.save(api, [moved]))["failure_reason"]
    assert len(smtp.logins) == 1


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"custom_smtp_password": "wrong-one"}, "refused the login: 535"),
        ({"recipients": ["nobody@example.test"]}, "refused every recipient"),
        ({"recipients": ["{{ 'a@example.test\\nBcc: b@example.test' }}"]}, "no email address"),
        ({"file_attachments": ["/etc/hostname"]}, "no file named"),
        ({"body": "{{ 'x' * 2000001 }}"}, "over the limit of 2,000,000"),
    ],
)
def test_nothing_is_sent_when_something_is_wrong(api, smtp, fields, reason):
    result = agents.run(api, agents.save(api, [through(smtp, **fields)]))
    assert (result["status"], smtp.envelopes) == ("failed", [])
    assert reason in result["failure_reason"]


@pytest.mark.slow
def test_attachments_are_sent_up_to_the_limit(stack, api, word):
    agent = agents.save(
        api, [email(word, file_attachments=["file"])], [parameter("file", "file_url")]
    )
    for size, status in ((25_000_001, "failed"), (25_000_000, "completed")):
        uri = api.post("/v1/upload_file", files={"file": ("a.bin", b"x" * size)}).json()["s3_uri"]
        assert agents.run(api, agent, file=uri)["status"] == status
    [message] = mailpit(stack, word)
    assert len(next(message.iter_attachments()).get_content()) == 25_000_000


def test_mailpit_is_closed_to_runs_and_to_strangers(stack, api):
    port = stack.running.servers["mailpit"]["port"]
    mail = email(custom_smtp_host="127.0.0.1", custom_smtp_port=port, sender="a@example.test")
    assert "Gofer's own servers" in agents.run(api, agents.save(api, [mail]))["failure_reason"]
    shown = dict(line.split() for line in stack.gofer("mail").stdout.splitlines())
    assert shown["Mailpit"] in stack.gofer("status").stdout
    assert shown["Mailpit"] in stack.output.read_text()
    for login, status in ((None, 401), ((shown["User"], shown["Password"]), 200)):
        assert httpx.get(shown["Mailpit"], auth=login, trust_env=False).status_code == status


def test_an_unanswered_message_is_not_sent_again(api, smtp):
    smtp.answers = False
    run_id = agents.start(api, agents.save(api, [through(smtp)]))
    pause = open_pause(api, run_id)
    assert "Email 'Hello' to ada@example.test" in pause["question"]
    answer(api, run_id, pause, "yes")
    assert (runs.wait(api, run_id)["status"], len(smtp.envelopes)) == ("completed", 1)


@pytest.fixture
def operators_server(stack):
    def use(port):
        url = f"smtp://relay:{quote(SmtpServer.password, safe='')}@127.0.0.1:{port}"
        stack.configure(GOFER_SMTP_URL=url, GOFER_SMTP_FROM="Gofer <gofer@example.test>")

    yield use
    stack.configure(GOFER_SMTP_URL=None, GOFER_SMTP_FROM=None)


def test_the_operators_server_sends_from_the_operators_address(stack, api, smtp, operators_server):
    operators_server(smtp.port)
    result = agents.complete(api, agents.save(api, [email(sender="boss@example.test")]))
    [envelope] = smtp.envelopes
    message = message_from_bytes(envelope.content)
    assert (envelope.mail_from, message["reply-to"]) == ("gofer@example.test", "boss@example.test")
    assert result["output"]["mail_output"]["note"] is None
    assert "ssword" not in str(stack.operator("GET", "/operator/config"))


def approval(word, **fields):
    fields |= {"recipients": ["ada@example.test"], "subject": word}
    return block("human_interaction", "ask", instructions="Pay <5>?", **fields)


def test_reviewers_are_notified_once_with_a_link_that_works(stack, api, word):
    ask = approval(word, body="<html><body><p>Hi</p></body></html>", body_format="html")
    run_id = agents.start(api, agents.save(api, [ask]))
    [message] = wait_for(lambda: mailpit(stack, word), "the notification")
    assert re.search(r"Hi</p><hr>.*Pay &lt;5&gt;\?</p></body></html>$", text_of(message, "html"))
    link = re.search(r"\((http\S+)\)", text_of(message))[1]
    assert "Pay &lt;5&gt;?" in httpx.get(link, trust_env=False).text
    answer(api, run_id, open_pause(api, run_id), "yes")
    notified = runs.wait(api, run_id)["output"]["ask_output"]["notification"]
    assert (notified["success"], len(mailpit(stack, word))) == (True, 1)


def test_a_failed_notification_is_reported_and_the_block_goes_on(api, word, operators_server):
    with SmtpServer() as smtp:
        smtp.password = "another"
        operators_server(smtp.port)
        run_id = agents.start(api, agents.save(api, [approval(word)]))
        wait_for(lambda: smtp.logins, "the attempt")
        answer(api, run_id, open_pause(api, run_id), "yes")
        result = runs.wait(api, run_id)
    assert (result["status"], len(smtp.logins)) == ("completed", 1)
    assert "refused the login" in result["output"]["ask_output"]["notification"]["note"]


@pytest.mark.slow
def test_a_crash_keeps_the_mail_and_sends_no_second_notification(tmp_path, word):
    with Stack(tmp_path / "home") as own, own.client(own.api_key) as api:
        run_id = agents.start(api, agents.save(api, [approval(word)]))
        wait_for(lambda: mailpit(own, word), "the notification")
        own.kill()
        own.start()
        answer(api, run_id, open_pause(api, run_id), "yes")
        assert (runs.wait(api, run_id)["status"], len(mailpit(own, word))) == ("completed", 1)
