"""The shared stack, looked at and managed as it runs."""

import json
import socket
import stat
import subprocess
import uuid

import httpx
import psutil

from tests.support.stack import GOFER, Stack, error_of, wait_for


def test_a_second_up_on_the_home_is_refused(stack):
    line = error_of(stack.gofer("up", "--port", 0))
    assert f"already running in {stack.home} (process {stack.process.pid})" in line
    assert stack.running


def test_a_taken_port_is_named_before_any_server_starts(tmp_path):
    other = Stack(tmp_path / "home")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is already in use" in error_of(other.gofer("up", "--port", port))
    assert list((other.home / "data").iterdir()) == []


def test_every_server_port_is_on_loopback_and_closed_to_runs(stack):
    servers = stack.running.servers
    listening = [
        connection.laddr
        for name in servers.keys() - {"postgres"}  # which may be another user's
        for connection in psutil.Process(servers[name]["pid"]).net_connections("tcp")
        if connection.status == psutil.CONN_LISTEN
    ]
    assert len(listening) > len(servers), "Temporal has several"
    assert {address.ip for address in listening} <= {"127.0.0.1", "::1"}
    assert {address.port for address in listening} <= set(stack.settings.reserved_ports)
    assert httpx.get(stack.running.temporal_ui_url, trust_env=False).status_code == 200


def test_passwords_are_in_private_files_and_not_on_command_lines_or_in_logs(stack):
    files = list(stack.home.glob("*.json"))
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    secrets = [stack.api_key]
    for name in ("passwords.json", "vault-key.json"):
        secrets += json.loads((stack.home / name).read_text()).values()
    servers = [psutil.Process(server["pid"]) for server in stack.running.servers.values()]
    shown = [
        *(" ".join(process.cmdline()) for process in servers),
        *(path.read_text() for path in (stack.home / "logs").iterdir()),
        stack.output.read_text(),
        stack.gofer("status", "--json").stdout,
    ]
    assert [secret for secret in secrets if secret in "\n".join(shown)] == []


def test_status_and_logs(stack):
    status = json.loads(stack.gofer("status", "--json").stdout)
    assert (status["status"], status["base_url"]) == ("running", stack.base_url)
    assert set(status["servers"]) == {"temporal", "nats", "postgres", "minio", "vault", "mailpit"}
    assert "api is ready" in stack.gofer("logs", "-n", 100_000).stdout
    assert "ready to accept connections" in stack.gofer("logs", "postgres", "-n", 100_000).stdout
    assert "There are: gofer, mailpit, minio, nats" in error_of(stack.gofer("logs", "../client"))


def test_org_create_prints_a_working_key_and_refuses_a_taken_name(stack):
    name = uuid.uuid4().hex
    created = json.loads(stack.gofer("org", "create", name).stdout)
    with stack.client(created["api_key"]) as api:
        assert api.get("/v1/credentials").status_code == 200
    assert "already an organization" in error_of(stack.gofer("org", "create", name), 3)


def test_a_remote_gofer_is_used_without_a_local_stack(stack, tmp_path):
    elsewhere = Stack(tmp_path / "home")
    remote = {"GOFER_BASE_URL": stack.base_url, "GOFER_API_KEY": stack.new_org()}
    assert json.loads(elsewhere.gofer("routine", "list", "--json", env=remote).stdout) == []
    assert "GOFER_OPERATOR_KEY" in error_of(elsewhere.gofer("config", "list", env=remote))
    operator = remote | {"GOFER_OPERATOR_KEY": stack.operator_key}
    assert "allow-hosts" in elsewhere.gofer("config", "list", env=operator).stdout
    error_of(elsewhere.gofer("routine", "list", env=remote | {"GOFER_API_KEY": "wrong"}), 4)
    no_key = {"GOFER_BASE_URL": stack.base_url}
    assert "GOFER_API_KEY" in error_of(elsewhere.gofer("routine", "list", env=no_key), 4)
    assert not elsewhere.home.exists()


def service_environment(stack):
    settings = stack.running.settings
    return {
        f"GOFER_{name.upper()}": value if isinstance(value, str) else json.dumps(value)
        for name, value in settings.items()
    }


def test_serve_runs_one_service_from_the_environment(stack, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # With the stack's own settings: an api makes its environment's the current ones.
    env = stack.environment(stack.env | service_environment(stack) | {"GOFER_PORT": str(port)})
    log = tmp_path / "log"
    with (
        log.open("w") as file,
        subprocess.Popen([GOFER, "serve", "api"], env=env, stderr=file) as api,
    ):
        try:
            wait_for(lambda: api.poll() is not None or "api is ready" in log.read_text(), "the api")
            url, headers = f"http://127.0.0.1:{port}/v1/credentials", {"x-api-key": stack.new_org()}
            assert httpx.get(url, headers=headers, trust_env=False).json() == []
        finally:
            api.terminate()
    assert api.returncode == 0, log.read_text()


def test_serve_names_what_is_wrong_with_its_settings(stack):
    line = error_of(stack.gofer("serve", "api", env={"GOFER_PORT": "eighty"}))
    assert "GOFER_DATABASE_URL is not set" in line and "GOFER_PORT is wrong" in line
    assert "There are: vault, llm-gateway" in error_of(stack.gofer("serve", "browser"))

    env = service_environment(stack)
    line = error_of(stack.gofer("serve", "vault", env=env | {"GOFER_VAULT_TOKEN": ""}))
    assert "GOFER_VAULT_TOKEN" in line
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"nats://gofer:hush@127.0.0.1:{silent.getsockname()[1]}"
        line = error_of(stack.gofer("serve", "api", env=env | {"GOFER_NATS_URL": url}))
    assert "GOFER_NATS_URL" in line and "hush" not in line
    line = error_of(stack.gofer("serve", "api", env=env | {"GOFER_NATS_URL": "nats://a:hush/b@c"}))
    assert "GOFER_NATS_URL" in line and "hush" not in line
