import subprocess
import sys


def test_running_an_agent_loads_none_of_the_servers_libraries():
    code = "import sys; from gofer_cli.client import agent_files, agent_inputs, browsers, running; "
    code += "print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)

    assert "gofer" in loaded.split()
    assert not {"faststream", "nats", "sqlalchemy", "temporalio"} & set(loaded.split())
