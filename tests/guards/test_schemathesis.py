"""No input gives a 500."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from gofer_cli.stack import cache

WITHOUT_BROWSER_OR_MODEL = r"^(?!.*/(drive|observe|act|run_action|generate|test|messages)$)"


@pytest.mark.usefixtures("stack")  # which has fetched the servers, while there was a network
@pytest.mark.parametrize(
    ("examples", "routes"),
    [
        pytest.param(2, WITHOUT_BROWSER_OR_MODEL, id="sample"),
        pytest.param(15, "", id="full", marks=[pytest.mark.slow, pytest.mark.timeout(1800)]),
    ],
)
def test_no_generated_request_is_a_fault(examples, routes):
    loopback_only = ["--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
    fuzzing = [sys.executable, "-m", "tests.guards.fuzzing", str(examples), "1", routes]
    ran = subprocess.run(
        [cache.bin_dir() / "bwrap", *loopback_only, *fuzzing],
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        check=True,
    )
    report = json.loads(ran.stdout)
    assert report["faults"] == {}
    assert report["healthy"]
    assert report["statuses"]["2xx"] > report["statuses"]["4xx"] / 3  # it gets past the door
