"""examples/daily_sign_in.yaml, unchanged, on a schedule, against Django with django-otp."""

import base64
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import pytest

from gofer_cli.stack import ports
from gofer_common.tables import now
from tests.support import runs
from tests.support.model import done
from tests.support.stack import wait_for

ROOT = Path(__file__).parents[2]
PASSWORD, SEED = "correct horse 41", os.urandom(20)


@pytest.fixture
def django(tmp_path):
    """The admin's address, and its server's log of requests."""
    log = tmp_path / "requests.log"
    with ExitStack() as cleanup:
        port = ports.reserve_free(cleanup)
        script = (ROOT / "tests/support/django_otp_site.py").read_text()
        command = [sys.executable, "-c", script, str(port), PASSWORD, SEED.hex()]
        output = cleanup.enter_context(log.open("w"))
        server = cleanup.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=output))
        cleanup.callback(server.kill)

        def listens():
            assert server.poll() is None, log.read_text()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_for(listens, "Django")
        yield f"http://127.0.0.1:{port}/admin/", log


def brain(view):
    if "OTP Token" in view.page:
        return [view.do("fill", "OTP Token", text="{{login.totp}}"), view.do("click", "Log in")]
    if '"Password"' in view.page:
        return [
            view.do("fill", "Username", text="{{login.username}}"),
            view.do("fill", "Password", text="{{login.password}}"),
            view.do("click", "Continue"),
        ]
    if "Only sign in" in view.history:
        return done("Site administration")
    return done("Site administration", data={"heading": "Site administration"})


@pytest.mark.slow
def test_the_first_firing_signs_in_with_a_code_and_the_next_is_signed_in(stack, model, django):
    url, log = django
    key = stack.new_org()
    model.brain = brain

    def gofer(*words, **options):
        ran = stack.gofer(*words, env={"GOFER_API_KEY": key}, **options)
        assert ran.returncode == 0, ran.stderr

    typed = f"{PASSWORD}\n{base64.b32encode(SEED).decode().lower()}\n"
    gofer("credentials", "add", "admin", "--username", "ada", "--totp", input=typed)
    gofer("agent", "push", ROOT / "examples/daily_sign_in.yaml")
    with stack.client(key) as api:

        def fire():
            known = {run["run_id"] for run in api.get("/v1/runs").json()}
            inputs = ["--input", f"url={url}", "--input", "login=admin"]
            at = (now() + timedelta(seconds=5)).isoformat()
            gofer("schedule", "add", "Daily sign-in", "--every", "1d", "--at", at, *inputs)
            [run_id] = wait_for(
                lambda: {run["run_id"] for run in api.get("/v1/runs").json()} - known, "a firing"
            )
            run = runs.wait(api, run_id)
            assert run["status"] == "completed", run["failure_reason"]
            assert "Site administration" in str(run["output"])

        fire()
        first = log.read_text()
        fire()
    assert first.count("POST /admin/login/") == 2  # the password, then the code
    assert "/admin/login/" not in log.read_text().removeprefix(first)
