"""A stack that a command starts by itself, and the settings that reach it."""

import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.site import free_port
from tests.support.stack import Stack, alive, error_of


@pytest.fixture
def home(tmp_path):
    unstarted = Stack(tmp_path / "home")
    yield unstarted
    unstarted.gofer("down")


def settings(result):
    return {row["name"]: (row["value"], row["source"]) for row in json.loads(result.stdout)}


@pytest.mark.slow
def test_commands_share_one_background_stack_that_follows_the_shell(home):
    last_address = f"http://127.0.0.1:{free_port()}"
    home.home.mkdir()
    (home.home / "client.json").write_text(json.dumps({"base_url": last_address}))

    # `gofer` reads each command's pipes to their end, so a stack that held them would hang this.
    with ThreadPoolExecutor() as pool:
        racers = list(pool.map(lambda name: home.gofer("org", "create", name), ["one", "two"]))
    assert [json.loads(racer.stdout)["name"] for racer in racers] == ["one", "two"]
    assert sum("Starting the local stack" in racer.stderr for racer in racers) == 1
    assert home.running.base_url == last_address
    assert "missing  model" in home.gofer("doctor").stdout

    shell = {"OPENAI_API_KEY": "sk-exported-late", "GOFER_MODEL": "openai/from-shell"}
    late = home.gofer("config", "list", "--json", env=shell)
    assert "this shell's GOFER_MODEL, OPENAI_API_KEY" in late.stderr
    assert settings(late) == {
        "GOFER_MODEL": ("openai/from-shell", "environment"),
        "OPENAI_API_KEY": ("(set)", "environment"),
    }

    assert home.gofer("config", "set", "model", "openai/saved", env=shell).returncode == 0
    assert home.gofer("config", "set", "GOFER_MODEL_API_KEY", input="sk-piped\n").returncode == 0
    assert "Removed openai-api-key" in home.gofer("config", "unset", "openai-api-key").stderr
    assert "seconds" in error_of(home.gofer("config", "set", "model-timeout", "soon"))
    unchanged = home.gofer("config", "list", "--json", env=shell)
    assert unchanged.stderr == ""
    assert settings(unchanged) == {
        "GOFER_MODEL": ("openai/saved", "saved"),
        "GOFER_MODEL_API_KEY": ("(set)", "saved"),
    }
    doctor = home.gofer("doctor")
    assert doctor.returncode == 0 and "openai/saved" in doctor.stdout

    process = psutil.Process(home.running.pid)
    processes = [process, *process.children(recursive=True)]
    assert home.gofer("down").returncode == 0
    assert alive(processes[1:]) == []
    assert home.gofer("status").returncode == 1
    assert "No stack is running" in home.gofer("down").stderr


def test_a_failed_background_start_says_why(home, stack):  # `stack` has fetched the servers
    (home.home / "data" / "postgres").mkdir(parents=True)
    result = home.gofer("config", "list")
    assert result.returncode == 1
    assert "error: The stack didn't start:" in result.stderr
    assert "passwords.json is missing" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["modle", "x"], "There are: model, model-base-url"),
        (["model-api-key=sk-secret"], "gofer config set model-api-key VALUE"),
        (["model-api-key"], "The value is empty"),
    ],
)
def test_a_mistyped_setting_is_refused_without_starting_a_stack(home, arguments, cause):
    line = error_of(home.gofer("config", "set", *arguments))
    assert cause in line and "sk-secret" not in line
    assert not home.home.exists()
