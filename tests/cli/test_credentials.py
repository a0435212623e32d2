import json

import pytest

from tests.api.seeding import login


def test_a_login_is_added_listed_and_deleted(gofer):
    add = ("credentials", "add", "[b]portal", "--username", "ada", "--origin", "portal.test")
    added = gofer(*add, input="correct horse\n")
    again = gofer(*add, input="correct horse\n")
    table = gofer("credentials", "list").stdout

    assert (again.returncode, "already a credential" in again.stderr) == (3, True)
    assert table.split()[4:] == [added.stdout.strip(), "[b]portal", "ada", "https://portal.test"]
    assert gofer("credentials", "delete", "[b]portal").returncode == 0
    assert json.loads(gofer("credentials", "list", "--json").stdout) == []


def test_a_long_row_stays_on_one_line_in_a_pipe(gofer, api):
    name = " ".join(["The portal of a supplier"] * 6)
    api.post("/v1/credentials", json=login(name))
    [_, row] = gofer("credentials", "list").stdout.splitlines()
    assert name in row


def test_an_unclear_request_changes_nothing(gofer, api):
    ids = [api.post("/v1/credentials", json=login()).json()["credential_id"] for _ in range(2)]

    ambiguous = gofer("credentials", "delete", "portal")
    empty = gofer("credentials", "add", "bank", "--username", "ada")

    assert all(credential_id in ambiguous.stderr for credential_id in ids)
    assert (empty.returncode, empty.stderr) == (3, "error: No password came on standard input.\n")
    assert len(api.get("/v1/credentials").json()) == 2


@pytest.mark.slow
def test_cards_and_second_factors_are_added(gofer, api):
    add, user = ("credentials", "add"), ("--username", "ada")
    card = ("--card", "visa", "--holder", "Ada", "--expires", "3/31")
    results = [
        gofer(*add, "me@mail", *user, "--totp", input="pw\njbsw y3dp ehpk 3pxp\n"),
        gofer(*add, "shop", *user, "--no-password", "--inbox", "me@mail@imap.test/Codes"),
        gofer(*add, "card", *card, input="4242 4242 4242 4242\n123\n"),
        gofer("credentials", "push", "ada", input="Your code is\n482913\n"),
    ]
    mistyped = gofer(*add, "other", *card, input="4242 4242 4242 4243\n123\n")

    assert [result.stderr for result in results] == [""] * 4
    assert ("mistyped" in mistyped.stderr, "4243" in mistyped.stderr) == (True, False)
    card, shop, mail = (each["credential"] for each in api.get("/v1/credentials").json())
    assert (card["last_four"], mail["totp_type"]) == ("4242", "authenticator")
    assert (shop["totp_type"], shop["totp_inbox"]["folder"]) == ("email", "Codes")


def test_a_new_password_keeps_the_id_the_origins_and_the_seed(gofer, api):
    fields = {"username": "ada", "password": "old", "totp": "jbsw y3dp ehpk 3pxp"}
    made = api.post("/v1/credentials", json=login("shop", credential=fields, origins=["a.test"]))

    changed = gofer("credentials", "update", "shop", "--username", "bo", input="new\n")

    assert changed.returncode == 0, changed.stderr
    expected = made.json()
    expected["credential"]["username"] = "bo"
    assert api.get("/v1/credentials").json() == [expected]
