"""Password credentials."""

import pytest

from gofer_common.contracts import vault
from gofer_common.errors import GoferError
from gofer_common.tables import Credential
from gofer_vault.safe import Safe
from tests.api.seeding import login

ORIGIN = "https://portal.test"


async def test_the_password_goes_to_the_vault_and_nowhere_else(api, seed):
    created = api.post("/v1/credentials", json=login(origins=["Portal.test:443/login"]))
    credential_id = created.json()["credential_id"]
    path = f"/v1/credentials/{credential_id}"
    run = await seed.run("running", credential_ids=[credential_id])

    async def reveal():
        request = vault.Reveal(
            org_id=run.org_id,
            run_id=run.id,
            credential_id=credential_id,
            field="password",
            origin=ORIGIN,
        )
        return (await seed.platform.bus.call(vault.REVEAL, request)).value

    assert await reveal() == "correct horse"
    row = await seed.platform.db.get(Credential, run.org_id, credential_id, "credential")
    assert "horse" not in created.text + repr(row)
    assert api.get("/v1/credentials").json() == [api.get(path).json()] == [created.json()]

    updated = api.post(f"{path}/update", json=login("renamed", " new one ")).json()
    assert await reveal() == " new one "
    assert (updated["name"], updated["origins"]) == ("renamed", [ORIGIN])
    assert api.get(path).json() == updated
    assert api.post(f"{path}/update", json=login(origins=[])).json()["origins"] == []

    assert api.post(f"{path}/delete").status_code == 204
    assert api.get(path).status_code == 404
    await seed.platform.db.add(row)
    with pytest.raises(GoferError):
        await reveal()


def test_credentials_are_searched_by_name(api):
    for name in ("Bank", "Shop"):
        api.post("/v1/credentials", json=login(name))
    assert [c["name"] for c in api.get("/v1/credentials?search=ban").json()] == ["Bank"]
    assert api.get("/v1/credentials?credential_type=secret").json() == []


def test_refusals_name_the_field_and_never_echo_a_secret(api):
    secret = "hunter2"
    for body, named in [
        (login(credential={"password": secret}), "username"),
        (login(credential=secret), "credential"),
        (login(password=[secret]), "password"),
        (login(password=secret * 1000), "password"),
        (login(password=f"{secret}\0"), "password"),
        (login(password=secret, name=None), "name"),
        (login(password=secret, origins=["*.portal.test"]), "origin"),
        (login(password=secret, vault_type="bitwarden"), "vault_type"),
        (login(credential={"username": "a", "password": "b", "totp": secret}), "totp"),
        (login(credential_type="secret", credential={"password": secret}), "secret_value"),
        (login(credential_type="credit_card", credential={"card_cvv": secret}), "card_number"),
    ]:
        reply = api.post("/v1/credentials", json=body)
        assert (reply.status_code, named in reply.text) == (422, True), reply.text
        assert secret not in reply.text
    assert api.get("/v1/credentials").json() == []


async def test_an_update_keeps_the_seed_but_cant_move_it(api, seed):
    fields = {"username": "ada", "password": "pw", "totp": "jbsw y3dp ehpk 3pxp"}
    created = api.post("/v1/credentials", json=login(credential=fields, origins=[ORIGIN])).json()
    path = f"/v1/credentials/{created['credential_id']}/update"
    run = await seed.run("running", credential_ids=[created["credential_id"]])

    moved = api.post(path, json=login(origins=["https://other.test"]))
    kept = api.post(path, json=login()).json()

    assert (moved.status_code, kept["credential"]["totp_type"]) == (422, "authenticator")
    named = {"org_id": run.org_id, "run_id": run.id, "credential_id": kept["credential_id"]}
    request = vault.Reveal(**named, field="password", origin=ORIGIN)
    assert (await seed.platform.bus.call(vault.REVEAL, request)).value == "correct horse"
    ref = vault.SecretRef(org_id=run.org_id, kind="credential", name=kept["credential_id"])
    assert await Safe(seed.platform.settings).read(ref, "totp") == fields["totp"]


@pytest.mark.parametrize(("identifier", "totp_type"), [("", "none"), ("+1 555 0100", "text")])
def test_the_kind_of_code_follows_a_changed_identifier(api, identifier, totp_type):
    fields = {"username": "ada", "password": "pw", "totp_identifier": "ada@example.com"}
    made = api.post("/v1/credentials", json=login(credential=fields)).json()

    changed = login(credential=fields | {"totp_identifier": identifier})
    now = api.post(f"/v1/credentials/{made['credential_id']}/update", json=changed).json()

    assert now["credential"]["totp_type"] == totp_type
    assert now["credential"]["totp_identifier"] == (identifier or None)
