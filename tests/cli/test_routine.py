import json

from gofer_common import routines
from gofer_common.contracts.routine import Routine
from tests.api.seeding import routine, step


def test_a_shown_routine_imports_on_another_host(gofer, api, tmp_path):
    first = api.post("/v1/routines", json=routine(step("/login"))).json()["routine_id"]
    (tmp_path / "r.json").write_text(gofer("routine", "show", first).stdout, "utf-8-sig")

    second = gofer("routine", "import", "r.json", "--url", "portal.test").stdout.strip()
    assert gofer("routine", "delete", first).returncode == 0

    [listed] = json.loads(gofer("routine", "list", "--json").stdout)
    assert (listed["routine_id"], listed["url"]) == (second, "https://portal.test")


async def test_a_held_routine_is_explained_and_approved(gofer, api, seed):
    for page in ("/login", "/pay"):
        learned = Routine(**routine(step(page, commits=True)))
        held = await routines.save(seed.platform.db, seed.org_id, learned, "tsk_1")

    assert f"{held.id} is held. {held.held_because}" in gofer("routine", "list").stdout
    assert gofer("routine", "approve", held.id).returncode == 0
    assert api.get("/v1/routines").json()[0]["status"] == "active"


def test_a_broken_file_is_refused_with_its_fault(gofer, tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(routine(step("/a", "fill"))))
    refused = gofer("routine", "import", "r.json")
    assert refused.returncode == 3
    assert refused.stderr == "error: steps.0.action.fill.text: Field required\n"
