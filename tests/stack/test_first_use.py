"""A machine that lacks something."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gofer_cli.stack import cache
from gofer_common import chromium
from tests.support.stack import Stack, error_of


def test_doctor_names_what_is_missing_and_changes_nothing(tmp_path):
    env = {"GOFER_CACHE": str(tmp_path / "cache"), "GOFER_CHROMIUM": str(tmp_path / "no-chromium")}
    result = Stack(tmp_path / "home").gofer("doctor", env=env)
    lines = {line.split()[1]: line for line in result.stdout.splitlines()}
    assert result.returncode == 1
    assert lines["Chromium"].startswith("missing") and "GOFER_CHROMIUM" in lines["Chromium"]
    assert lines["model"].startswith("missing") and "ANTHROPIC_API_KEY" in lines["model"]
    assert str(tmp_path / "cache") in lines["servers"]
    assert list(tmp_path.iterdir()) == []


def test_a_home_or_cache_that_is_a_file_is_named(tmp_path):
    file = tmp_path / "file"
    file.touch()
    assert f"GOFER_HOME {file}" in error_of(Stack(file).gofer("up", "--port", 0))
    result = Stack(tmp_path / "home").gofer("up", "--port", 0, env={"GOFER_CACHE": str(file)})
    assert "GOFER_CACHE" in error_of(result)


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "gofer_cli", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert imported & {"httpx", "pydantic", "rich", "sqlalchemy", "asyncio", "rattler"} == set()


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o755)
    return str(path)


def test_chromium_is_the_configured_one_or_else_playwrights_newest(tmp_path, monkeypatch):
    monkeypatch.delenv("GOFER_CHROMIUM", raising=False)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    program(tmp_path / "chromium-1200" / "chrome-linux64" / "chrome")
    newest = program(tmp_path / "chromium-1210" / "chrome-linux64" / "chrome")
    shell = program(tmp_path / "mine" / "headless_shell")
    assert chromium.find_chromium(headed=True) == newest

    monkeypatch.setenv("GOFER_CHROMIUM", shell)
    assert chromium.find_chromium(headed=False) == shell
    assert chromium.find_chromium(headed=True) == newest, "a headless shell has no window"
    assert chromium.find_chromium(headed=False, configured=str(tmp_path / "absent")) is None


@pytest.mark.slow
def test_racing_first_starts_fetch_once_and_discard_a_half_finished_fetch(tmp_path, monkeypatch):
    monkeypatch.setenv("GOFER_CACHE", str(tmp_path))
    Path(program(cache.bin_dir() / "vault")).write_text("cut short")
    fetch = [sys.executable, "-c", "from gofer_cli.stack import cache; cache.fetch()"]
    with ThreadPoolExecutor() as pool:
        racers = list(
            pool.map(lambda _: subprocess.run(fetch, capture_output=True, text=True), range(2))
        )
    assert [racer.returncode for racer in racers] == [0, 0]
    assert sum("fetched vault" in racer.stderr for racer in racers) == 1
    assert cache.is_fetched()
    assert (cache.bin_dir() / "vault").stat().st_size > 1_000_000
