"""What a site controls: the names of saved files, and the text that is shown."""

import json
import os

import pytest

from gofer import Gofer
from gofer_cli.client import display, saving, watching
from gofer_cli.failure import Failure

HOSTILE = "[bold]:smile: \x1b]0;title\x07\x9b2J\u202e[/nothing]"


@pytest.fixture
def client(stack, api):
    with Gofer(stack.base_url, api.headers["x-api-key"]) as client:
        yield client


async def test_files_stay_in_the_folder_and_overwrite_nothing(client, seed, tmp_path):
    run = await seed.run(output={"name": "Zoë"})
    names = ["a.pdf", "a.pdf", "output.json", "../up.txt", ".profile", "..", "é" * 200 + ".csv"]
    for number, name in enumerate(names):
        await seed.artifact(run, "download", name, str(number).encode())
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "a.pdf").write_text("mine")

    saved = saving.save(client, client.get_run(run.id), folder)

    assert [path.name for path in saved.downloads] == [
        "a (2).pdf",
        "a (3).pdf",
        "output (2).json",
        "_up.txt",
        "profile",
        "download",
        "é" * 110 + ".csv",
    ]
    assert [path.read_text() for path in saved.downloads] == list("0123456")
    assert (folder / "a.pdf").read_text() == "mine"
    assert json.loads(saved.output.read_bytes()) == {"name": "Zoë"}
    assert list(tmp_path.iterdir()) == [folder]


async def test_a_pages_text_is_shown_as_text(client, seed, capsys):
    run = await seed.run("failed", output={"text": HOSTILE}, failure_reason=HOSTILE)
    await seed.block(run, evidence=[{"kind": "text", "value": HOSTILE, "fresh": True}])
    await seed.event(run, "thought", text=HOSTILE)
    await seed.event(run, "action", text=HOSTILE, error=HOSTILE)

    final = watching.watch(client, lambda: client.get_run(run.id))
    watching.report(final, saving.Saved())
    with pytest.raises(Failure) as failure:
        watching.require_completed(final)

    shown = "".join(capsys.readouterr()) + str(failure.value)
    assert shown.count(r"[bold]:smile: \u001b]0;title\u0007\u009b2J\u202e[/nothing]") == 6
    watching.report_json(final, saving.Saved())
    assert json.loads(capsys.readouterr().out)["output"] == {"text": HOSTILE}


def test_a_file_name_that_is_not_utf_8_is_still_valid_json():
    described = {"file": os.fsdecode(b"caf\xe9.yaml")}
    assert json.loads(display.as_json(described).encode()) == described
