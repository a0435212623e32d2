import hashlib
import subprocess
from pathlib import Path

import pytest

from gofer_cli.stack import cache
from tests.support.desk import Desk

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
_TOOLS = (
    "docker-compose ==5.5.1",
    "etcd ==3.4.16",
    "kubernetes-client ==1.34.3",
    "kubernetes-server ==1.34.3",
    "prometheus ==2.34.0",
)


@pytest.fixture
def desk(site):
    return Desk(site)


@pytest.fixture(scope="session")
def tools():
    """A folder of programs from conda-forge. Only slow tests ask for it."""
    from gofer_cli.stack import conda

    prefix = cache.root() / f"deploy-tools-{hashlib.sha256(repr(_TOOLS).encode()).hexdigest()[:12]}"
    with cache.changing() as scratch:
        if not (prefix / "complete").exists():
            conda.install(_TOOLS, prefix, scratch, "Kubernetes, Compose and Prometheus")
            (prefix / "complete").touch()
    return prefix / "bin"


def make_secrets(file):
    subprocess.run([DEPLOY / "make-secrets", file], check=True, capture_output=True)
    return dict(line.split("=", 1) for line in file.read_text().splitlines())
