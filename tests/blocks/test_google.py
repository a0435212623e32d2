import json

import pytest

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.desk import answer, open_pause
from tests.support.google import EMAIL, OAUTH, SPREADSHEET, Google, service_account
from tests.support.storage import saving

URL = f"https://docs.google.com/spreadsheets/d/{SPREADSHEET}/edit"


@pytest.fixture
def google(stack):
    server = Google()
    stack.configure(GOFER_GOOGLE_URL=server.url)
    yield server
    stack.configure(GOFER_GOOGLE_URL=None)
    server.close()


def store(api, key):
    secret = {"secret_value": json.dumps(key, indent=2), "secret_label": "Sheets"}
    body = {"name": "google", "credential_type": "secret", "credential": secret}
    return api.post("/v1/credentials", json=body).raise_for_status().json()["credential_id"]


@pytest.fixture
def sheet(api, google):
    """Runs one block, and returns its output."""
    credential = store(api, service_account())

    def make(kind, **fields):
        fields = {"spreadsheet_url": URL, "credential_id": credential} | fields
        return agents.save(api, [block(f"google_sheets_{kind}", "s", **fields)])

    def run(kind, **fields):
        return agents.run(api, make(kind, **fields))["output"]["s_output"]

    run.make = make
    return run


def test_a_secret_is_stored_from_a_file_and_never_shown(stack, api):
    env = {"GOFER_BASE_URL": stack.base_url, "GOFER_API_KEY": api.headers["x-api-key"]}
    key = json.dumps(service_account(), indent=2)
    add = ("credentials", "add", "google", "--secret", "--label", "Sheets")

    added = stack.gofer(*add, env=env, input=key).stdout.strip()

    assert api.get("/v1/credentials?credential_type=secret").json() == [
        {
            "credential_id": added,
            "name": "google",
            "credential_type": "secret",
            "credential": {"secret_label": "Sheets"},
            "origins": ["https://oauth2.googleapis.com"],
        }
    ]
    assert "(secret) Sheets" in stack.gofer("credentials", "list", env=env).stdout


def test_a_google_key_goes_nowhere_else(api, google, site, sheet):
    credential = store(api, service_account(token_uri=f"{site.url}/token"))
    key = {"parameter_type": "credential", "key": "key", "credential_id": credential}
    read = block("google_sheets_read", "read", credential_id="{{ key }}")
    read["spreadsheet_url"] = f"{site.url}/spreadsheets/d/{SPREADSHEET}"
    post = block("http_request", "post", method="POST", url=site.url)
    post["body"] = {"data": "{{ key.secret_value }}"}

    result = agents.run(api, agents.save(api, [read, post], [key]))

    assert result["output"]["read_output"]["rows"] == []
    assert "may go only to https://oauth2.googleapis.com" in result["failure_reason"]
    assert site.requests == []


def test_tokens_are_kept_until_they_expire_or_are_refused(api, google, sheet):
    def signed_in(**fields):
        assert sheet("read", **fields)["rows"] == []
        return len(google.received("/token"))

    assert (signed_in(), signed_in()) == (1, 1)
    google.tokens.clear()
    assert signed_in() == 2
    google.lifetime, oauth = 0, store(api, OAUTH)
    assert signed_in(credential_id=oauth) < signed_in(credential_id=oauth)
    revoked = store(api, OAUTH | {"refresh_token": "1//old"})
    assert "Token has been revoked" in sheet("read", credential_id=revoked)["failure_reason"]


def test_rows_are_read_as_they_are_shown(google, sheet):
    google.sheets["Ada's list!"] = [
        ["id", "name", "name", "", "name_2"],
        ["007", "Ada"],
        [],
        [123456789012345, "b", "c", "d", "e", "f"],
    ]
    google.faults = [("GET", 429), ("GET", 503)]

    assert sheet("read", spreadsheet_url=f"{URL}?gid=10#gid=10")["rows"] == [
        {"id": "007", "name": "Ada", "name_3": "", "D": "", "name_2": "", "F": ""},
        {"id": "123456789012345", "name": "b", "name_3": "c", "D": "d", "name_2": "e", "F": "f"},
    ]
    part = sheet("read", range="'Ada''s list!'!B2:C2", has_header_row=False)
    assert (part["values"], part["rows"]) == ([["Ada"]], [{"B": "Ada"}])


def test_failures_say_what_to_do(sheet):
    for fields, advice in (
        ({"spreadsheet_url": "1" * 30}, f"share it with {EMAIL}"),
        ({"sheet_name": "May"}, "no sheet 'May'. It has Sheet1."),
        ({"spreadsheet_url": f"{URL}#gid=5"}, "no sheet with the gid 5"),
        ({"range": "May"}, "range must be cells"),
        ({"credential_id": "goac_123"}, "must be a secret credential"),
    ):
        assert advice in sheet("read", **fields)["failure_reason"]


def test_objects_are_written_under_their_headers_and_text_stays_text(google, sheet):
    new = {"sheet_name": "May", "create_sheet_if_missing": True}
    first = {"id": "007", "note": "=1+1", "total": 1.5}
    google.faults = [("POST", 429), ("POST", 429)]

    assert sheet("write", values=[first], **new)["rows_written"] == 1
    sheet("write", values='{{ [{"total": 2, "id": 12345678901234567890}] | tojson }}', **new)
    mapping = {"n": "note", "ok": "E"}
    sheet("write", values={"n": "+1", "ok": True, "left": "out"}, column_mapping=mapping, **new)

    assert google.sheets["May"] == [
        ["id", "note", "total"],
        ["007", "=1+1", 1.5],
        ["12345678901234567890", "", 2],
        ["", "+1", "", "", True],
    ]
    assert "no column 'totl'" in sheet("write", values={"totl": 1}, **new)["failure_reason"]
    assert sheet("write", values=[], **new)["rows_written"] == 0


def test_an_update_changes_only_the_cells_that_it_is_given(google, sheet):
    google.sheets["Sheet1"] = [["id", "name", "state"], ["1", "Ada", "new"], ["2", "Bo", "new"]]
    google.faults = [("PUT", 500)]

    sheet("write", write_mode="update", range="A2", values={"state": "=paid", "id": "01"})
    sheet("write", write_mode="update", range="B3:C3", values=["Cy", None])

    assert google.sheets["Sheet1"][1:] == [["01", "Ada", "=paid"], ["2", "Cy", ""]]


def test_nothing_is_written_to_a_place_that_was_not_meant(google, sheet):
    google.sheets["Sheet1"] = [["Id", "a"], ["1", "2"]]

    sheet("write", values={"i": 3}, column_mapping={"i": "ID"})
    for name, fault in (("VAT", "no column 'VAT'"), ("A", "column A or B")):
        assert (
            fault in sheet("write", values={"i": 4}, column_mapping={"i": name})["failure_reason"]
        )
    for values in ([[5, 6], [7, 8]], [5, 6, 7]):
        failed = sheet("write", write_mode="update", range="A2:B2", values=values)
        assert "don't fit in the range A2:B2" in failed["failure_reason"]

    assert google.sheets["Sheet1"] == [["Id", "a"], ["1", "2"], [3]]


def test_an_append_that_may_have_happened_is_not_repeated(api, google, sheet):
    google.faults = [("POST", 500)]
    run_id = agents.start(api, sheet.make("write", values=[["a"]]))

    answer(api, run_id, open_pause(api, run_id), "yes")

    assert runs.wait(api, run_id)["status"] == "completed"
    assert len(google.received(f"/v4/spreadsheets/{SPREADSHEET}:batchUpdate")) == 1


def test_drive_gets_each_file_once_and_keeps_what_it_has(api, google, site):
    credential = store(api, OAUTH)

    def upload(content, folder="https://drive.google.com/drive/folders/top?usp=sharing", **fields):
        up = block("file_upload", "up", storage_type="google_drive", path="2027/May", **fields)
        up |= {"google_credential_id": "key", "google_drive_folder_id": folder}
        loop = block("for_loop", "each", loop_variable_reference="{{ [1, 2] }}", max_parallel=2)
        blocks = [*saving(site, {"Ada's.txt": content}), loop | {"loop_blocks": [up]}]
        agent_id = agents.save(api, blocks, [parameter("key", "credential_id")])
        return agents.run(api, agent_id, key=credential)

    def held():
        return [(f["name"][:7], *f["parents"], f.get("content")) for f in google.files.values()]

    google.faults = [("PUT", 503)]
    assert upload(b"one")["output"]["up_output"] == ["https://drive.google.com/file/d/file2/view"]
    upload(b"two")
    assert held() == [
        *[("2027", "top", None), ("May", "file0", None)],
        *[("Ada's.t", "file1", b"one"), ("Ada's (", "file1", b"two")],
    ]
    upload(b"new", overwrite=True)
    assert [content for *_, content in held()[2:]] == [b"new", b"two"]
    assert "share it with the Google account" in upload(b"x", "unshared")["failure_reason"]


def test_gmail_sends_an_email_once_and_a_lost_answer_goes_to_a_person(api, google):
    letter = {
        "recipients": "ada@example.com",
        "bcc": "bo@example.com",
        "subject": "Hé",
        "body": "Hi",
    }

    def mailer(key):
        fields = {
            "transport": "gmail",
            "sender": "me@example.com",
            "credential_id": store(api, key),
        }
        return agents.save(api, [block("send_email", "mail", **letter, **fields)])

    agent = mailer(OAUTH)
    google.faults = [("POST", 429)]
    output = agents.complete(api, agent)["output"]["mail_output"]
    assert output["accepted"] == ["ada@example.com", "bo@example.com"]
    [sent] = google.mail
    shown = [sent[name] for name in ("From", "To", "Bcc", "Subject")]
    assert shown == ["me@example.com", "ada@example.com", "bo@example.com", "Hé"]

    google.faults = [("POST", 500)]
    run_id = agents.start(api, agent)
    answer(api, run_id, open_pause(api, run_id), "yes")
    assert (runs.wait(api, run_id)["status"], len(google.mail)) == ("completed", 1)
    assert "no mailbox" in agents.run(api, mailer(service_account()))["failure_reason"]
