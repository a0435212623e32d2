import json

import pytest

from tests.cli.conftest import gofer  # noqa: F401


@pytest.fixture
def evaluate(gofer, tmp_path):  # noqa: F811
    """Returns the report's JSON."""

    def run(*args):
        ended = gofer("eval", *args, "--out", "report")
        assert ended.returncode == 0, ended.stderr
        return json.loads((tmp_path / "report/results.json").read_text())

    return run
