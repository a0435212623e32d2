import subprocess
import sys

import pytest

from tests.support import one_org

api = one_org.api


@pytest.fixture
def as_tenant(api):
    return {"GOFER_API_KEY": api.headers["x-api-key"]}


@pytest.fixture
def gofer(stack, as_tenant):
    return lambda *args, **env: stack.gofer(*args, env=as_tenant | env)


@pytest.fixture
def run_script(stack, tmp_path):
    """Runs an exported script in an empty folder, where Gofer's packages can't be imported."""

    def run(source, *args, impatient=False, **env):
        if impatient:  # a check that is meant to fail needn't wait for the page to change
            source = source.replace("\nPATIENCE_S = 10", "\nPATIENCE_S = 0")
        (tmp_path / "script.py").write_text(source, "utf-8")
        hidden = ["gofer", "gofer_api", "gofer_common", "pydantic"]
        start = (
            f"import runpy, sys; sys.modules.update(dict.fromkeys({hidden}));"
            "runpy.run_path('script.py', run_name='__main__')"
        )
        return subprocess.run(
            [sys.executable, "-c", start, *map(str, args)],
            cwd=tmp_path,
            env=stack.environment(env),
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run
