from tests.api.seeding import NOTHING, login
from tests.support import agents


def test_changes_are_logged_with_who_made_them_and_no_body(new_tenant, stack):
    api, other = new_tenant(), new_tenant()
    key_id = api.get("/v1/api_keys").json()[0]["api_key_id"]
    credential = api.post("/v1/credentials", json=login()).json()["credential_id"]
    run_id = agents.complete(api, agents.save(api, [NOTHING]))["run_id"]
    api.post(f"/v1/credentials/{credential}/delete")
    link = api.post("/v1/members", json={"email": f"{run_id}@a.test", "role": "viewer"}).json()
    with stack._client({"x-gofer-csrf": "1"}) as viewer:
        viewer.post("/auth/link", json={"token": link["link"].partition("#")[2]})
        assert viewer.delete(f"/v1/runs/{run_id}").status_code == 403
        assert viewer.get("/v1/audit").status_code == 403

    log = api.get("/v1/audit")

    member_id = link["member"]["member_id"]
    member = f"{member_id} {run_id}@a.test"
    entries = [(e["actor"], e["action"], e["target"], e["status"]) for e in log.json()]
    assert entries[0] == (member, "delete_run", run_id, 403)
    assert entries[1] == (member, "sign_in_by_link", member_id, 200)
    assert (key_id, "create_credential", credential, 200) in entries
    assert entries[-2:] == [
        ("operator", "set_organization_quotas", api.name, 200),
        ("operator", "create_organization", "", 200),
    ]
    assert login()["credential"]["password"] not in log.text
    assert len(api.get("/v1/audit", params={"target": credential}).json()) == 2
    assert other.get("/v1/audit", params={"target": credential}).json() == []
    assert len(stack.operator("GET", f"/operator/audit?target={credential}")) == 2
