"""Gofer, built and installed outside the checkout."""

import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.stack import Stack

ROOT = Path(__file__).parents[2]


def uv(*args, cwd):
    program = Path(sys.executable).with_name("uv")
    result = subprocess.run([program, *args], cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """By way of a source distribution, so that a file missing from either one shows."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--python", sys.executable, "--out-dir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_every_package(wheel):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    sources = {
        str(path.relative_to((ROOT / package).parent))
        for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
        for path in (ROOT / package).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert sources >= {
        "gofer_api/static/index.html",
        "gofer_browser/page/api.js",
        "gofer_cli/demo/portal.css",
        "gofer_cli/demo/routine.json",
        "gofer_common/migrations/versions/0001_first_tables.py",
    }
    with ZipFile(wheel) as archive:
        assert sources - set(archive.namelist()) == set()


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_after_an_install_with_no_pins(request, tmp_path, source):
    """The git URL installs the last commit, not the work tree."""
    package = request.getfixturevalue("wheel") if source == "wheel" else f"git+{ROOT.as_uri()}"
    uv("venv", "--python", sys.executable, "venv", cwd=tmp_path)
    uv("pip", "install", "--python", "venv", package, cwd=tmp_path)
    environment = Stack(tmp_path / "home").environment({"PYTHONPATH": ""})

    def gofer(*args):
        command = [tmp_path / "venv/bin/gofer", *args]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    try:
        shown = gofer("demo")
        assert "0 model calls" in shown
        assert "The output and PDF match it." in shown
        assert "def routine(run: Run)" in gofer("routine", "export", shown.split()[-1])
    finally:
        gofer("down")


@pytest.mark.slow
def test_the_sdk_installs_alone(tmp_path):
    python = tmp_path / "bin/python"
    uv("venv", "--python", sys.executable, tmp_path, cwd=tmp_path)
    uv("pip", "install", "--python", python, ROOT / "libs/sdk", cwd=tmp_path)
    code = "import gofer; gofer.AsyncGofer('http://gofer.invalid', 'key'); print(gofer.__file__)"
    found = subprocess.check_output([python, "-c", code], cwd=tmp_path, text=True)
    assert found.startswith(str(tmp_path))
    assert Path(found.strip()).with_name("py.typed").exists()
