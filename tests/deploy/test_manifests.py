"""The deployment files, on the real programs. No container is built or started."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from playwright.sync_api import sync_playwright

from gofer_cli.hosting import SERVICES
from gofer_cli.stack import cache
from gofer_common import access
from gofer_common.settings import Settings, VaultSettings
from gofer_vault.login import Login, client_of
from gofer_vault.setup import NAME
from tests.deploy.conftest import DEPLOY, ROOT, make_secrets
from tests.deploy.managed import Managed, Processes, listens
from tests.deploy.pod import Pod
from tests.deploy.test_access import secrets_among
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.model import done
from tests.support.site import free_port
from tests.support.stack import GOFER, error_of, wait_for

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(900),
    pytest.mark.skipif(sys.platform != "linux", reason="pods are Linux's"),
]


@pytest.fixture(scope="module")
def managed(tmp_path_factory):
    with Managed(tmp_path_factory.mktemp("managed")) as servers:
        yield servers.start()


@pytest.fixture(scope="module")
def kubectl(tools, managed):
    """Of a kube-apiserver of its own, with the overlay that docs/deploy.md describes applied."""
    folder = managed.folder
    etcd, peers, port = f"http://127.0.0.1:{free_port()}", free_port(), free_port()
    signer = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "signer.key").write_bytes(signer)
    token, url = os.urandom(16).hex(), f"https://127.0.0.1:{port}"
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    cluster = {"server": url, "certificate-authority": "ca.crt"}
    kubeconfig = {
        "clusters": [{"name": "own", "cluster": cluster}],
        "users": [{"name": "own", "user": {"token": token}}],
        "contexts": [{"name": "own", "context": {"cluster": "own", "user": "own"}}],
        "current-context": "own",
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))

    def run(*arguments, check=True, input=None):
        command = [tools / "kubectl", "--kubeconfig=kubeconfig", "--namespace=gofer", *arguments]
        options = {"capture_output": True, "text": True, "env": {"HOME": str(folder)}}
        result = subprocess.run(command, cwd=folder, input=input, **options)
        assert not check or (result.returncode, result.stderr) == (0, "")
        return result.stdout

    run.url, run.token = url, token
    with Processes(folder) as processes:
        storing = [f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"]
        storing += [f"--listen-peer-urls=http://127.0.0.1:{peers}", "--data-dir=etcd"]
        processes.spawn("etcd", [tools / "etcd", *storing])
        flags = {
            "etcd-servers": etcd,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": port,
            "tls-cert-file": "public.crt",
            "tls-private-key-file": "private.key",
            "token-auth-file": "tokens.csv",
            "service-account-issuer": url,
            "service-account-key-file": "signer.key",
            "service-account-signing-key-file": "signer.key",
            "service-cluster-ip-range": "10.0.0.0/24",
        }
        arguments = [f"--{name}={value}" for name, value in flags.items()]
        processes.spawn("apiserver", [tools / "kube-apiserver", *arguments])
        wait_for(lambda: listens(port) and run("get", "--raw=/readyz", check=False), "Kubernetes")
        shutil.copytree(DEPLOY / "k8s", folder / "base")
        (folder / "overlay").mkdir()
        literals = [f"{name}={value}" for name, value in managed.config.items()]
        overlay = {
            "resources": ["../base"],
            "configMapGenerator": [
                {"name": "gofer", "namespace": "gofer", "behavior": "merge", "literals": literals}
            ],
        }
        (folder / "overlay/kustomization.yaml").write_text(json.dumps(overlay))
        run("apply", "--kustomize=overlay", "--validate=strict")
        (folder / "all.env").write_text("".join(f"{k}={v}\n" for k, v in managed.secrets.items()))
        run("create", "secret", "generic", "gofer", "--from-env-file=all.env")
        yield run


def stored(kubectl, kinds):
    found = json.loads(kubectl("get", kinds, "--output=json"))["items"]
    return {each["metadata"]["name"]: each for each in found}


@pytest.fixture(scope="module")
def specs(kubectl):
    """Each service's pod, and its environment as a kubelet would make it."""
    maps, secret = stored(kubectl, "configmaps"), stored(kubectl, "secrets")["gofer"]["data"]
    found = {}
    for name, workload in stored(kubectl, "deployments,jobs").items():
        spec = workload["spec"]["template"]["spec"]
        [container] = spec["containers"]
        env = dict(maps[container["envFrom"][0]["configMapRef"]["name"]]["data"])
        for variable in container["env"]:
            source = variable["valueFrom"]["secretKeyRef"]
            if source["key"] in secret or not source.get("optional"):
                env[variable["name"]] = base64.b64decode(secret[source["key"]]).decode()
        found[name] = spec, env
    return found


def test_kubernetes_admits_each_pod_and_only_the_sandboxing_ones_are_not_restricted(kubectl, specs):
    kubectl("create", "namespace", "strict")
    kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/enforce=restricted")
    for account in ("gofer", "gofer-vault"):
        kubectl("create", "serviceaccount", account, "--namespace=strict")
    restricted = set()
    for name, (spec, _) in specs.items():
        pod = json.dumps(
            {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}
        )
        creating = ("create", "--dry-run=server", "--filename=-")
        kubectl(*creating, input=pod)
        if kubectl(*creating, "--namespace=strict", input=pod, check=False):
            restricted.add(name)
    assert restricted == {"api", "llm-gateway", "vault", "migrate"}


def test_the_manifests_agree_with_the_code(kubectl, specs, managed):
    assert specs.keys() == access.ACCESS.keys()
    assert stored(kubectl, "poddisruptionbudgets").keys() == SERVICES.keys()
    known = {f"GOFER_{field.upper()}" for field in Settings.model_fields}
    for name, (spec, env) in specs.items():
        [container] = spec["containers"]
        given = [variable["name"] for variable in container["env"]]
        assert {*env, *given} <= known
        assert secrets_among(given) == {*access.ACCESS[name].secrets} - {"mailpit_smtp_url"}
        assert env["GOFER_NATS_PASSWORD"] == managed.secrets[access.password_variable(name)]
        if name in SERVICES:
            ports = {port["name"]: str(port["containerPort"]) for port in container["ports"]}
            assert ports["monitor"] == env["GOFER_MONITOR_PORT"]
            assert name != "api" or ports["http"] == env["GOFER_PORT"]
            assert spec["terminationGracePeriodSeconds"] > int(env["GOFER_DRAIN_S"]) + 10
    [metric] = stored(kubectl, "horizontalpodautoscalers")["browser-worker"]["spec"]["metrics"]
    adapter = (DEPLOY / "monitoring/prometheus-adapter.yaml").read_text()
    assert f"as: {metric['external']['metric']['name']} " in adapter


def test_the_pods_run_code_a_cdp_session_and_a_login_over_tls(specs, managed, site, model_server):
    # Loopback and free ports, where a pod has an address of its own.
    here = {"GOFER_HOST": "127.0.0.1", "GOFER_CACHE": str(cache.root())}
    pods = {
        name: Pod(name, spec, env | here, managed.folder) for name, (spec, env) in specs.items()
    }
    job, url = pods.pop("migrate"), pods["api"].url
    site["/"] = "<form method=post><input aria-label=Key type=password name=k><button>Enter"
    site["POST /"] = "Welcome"
    model_server.reset()
    model_server.brain = lambda view: (
        done("Welcome")
        if "Welcome" in view.page
        else [view.do("fill", "Key", text="{{login.password}}"), view.do("click", "Enter")]
    )
    try:
        assert job.launch().process.wait(120) == 0, job.log.read_text()
        for pod in pods.values():
            pod.env["GOFER_PUBLIC_URL"] = url
            pod.launch()
        for name, pod in pods.items():
            pod.await_ready()
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                assert pod.probe(specs[name][0]["containers"][0][probe]["httpGet"]["path"]) == 200
        stack = managed.local
        stack.base_url, stack.operator_key = url, managed.secrets["GOFER_OPERATOR_KEY"]
        model = {"GOFER_MODEL": "scripted", "GOFER_MODEL_BASE_URL": model_server.url}
        stack.configure(**model, GOFER_ALLOW_HOSTS=f"127.0.0.1:{site.port}")
        key = stack.new_org()
        with stack.client(key) as api:
            secret = {"username": "ada", "password": "opensesame"}
            body = {"name": "site", "credential_type": "password", "credential": secret}
            credential = api.post("/v1/credentials", json=body).json()["credential_id"]
            managed.restart_vault()
            result = runs.complete(api, "Enter", site.url, credential_ids=[credential])
            assert site.posted("/") == [{"k": "opensesame"}]
            assert api.get(result["screenshot_urls"][0]).is_success

            code = "import os\ntotal, seen = 6 * 7, os.listdir('/proc/self')"
            output = agents.complete(api, agents.save(api, [block("code", "sum", code=code)]))
            assert output["output"]["sum_output"] == {"total": 42, "seen": ["exe"]}

            session = api.post("/v1/browser_sessions", json={"url": site.url}).json()
            with sync_playwright() as playwright:
                address, headers = session["browser_address"], {"x-api-key": key}
                browser = playwright.chromium.connect_over_cdp(address, headers=headers)
                assert browser.contexts[0].pages[0].inner_text("button") == "Enter"
        for name, pod in pods.items():  # such as that Chromium's own sandbox is off
            assert [line for line in pod.lines() if line["level"] != "info"] == [], name
    finally:
        for pod in pods.values():
            pod.kill()


@pytest.mark.parametrize(("name", "has_jail"), [("browser-worker", True), ("orchestrator", False)])
def test_a_cdp_browser_needs_the_unmasked_proc(specs, managed, name, has_jail):
    asking = [sys.executable, "-c", "from gofer_browser import jail; print(jail.is_possible())"]
    pod = Pod(f"trial-{name}", specs[name][0], {}, managed.folder)
    pod.program, pod.env["PATH"] = asking, str(cache.bin_dir())
    assert pod.launch().process.wait(120) == 0
    assert pod.log.read_text().strip() == str(has_jail)


@pytest.mark.parametrize("server", ["DATABASE_URL", "NATS_URL", "TEMPORAL_ADDRESS", "S3_URL"])
def test_a_certificate_for_another_name_is_refused(specs, managed, server):
    env, variable = specs["migrate"][1], f"GOFER_{server}"
    wrong = {variable: env[variable].replace("127.0.0.1", "localhost")}
    result = subprocess.run([GOFER, "migrate"], env=env | wrong, capture_output=True, text=True)
    result.stderr = result.stderr.splitlines()[-1]
    assert re.search(f"(?i){variable}.*(certificate|hostname)", error_of(result))


def test_vault_takes_the_pods_own_identity(kubectl, managed):
    trust = {
        "vault_url": managed.config["GOFER_VAULT_URL"],
        "tls_ca_file": managed.folder / "ca.crt",
    }
    root = json.loads((managed.folder / "vault-key.json").read_text())["token"]
    admin = client_of(VaultSettings(**trust), root)
    admin.sys.enable_auth_method("kubernetes")
    ca = trust["tls_ca_file"].read_text()
    admin.auth.kubernetes.configure(kubectl.url, ca, kubectl.token, disable_local_ca_jwt=True)
    role = {"bound_service_account_names": "gofer-vault", "token_policies": NAME}
    role |= {"bound_service_account_namespaces": "gofer", "audience": "vault"}
    admin.write_data("auth/kubernetes/role/gofer", data=role)
    jwt = managed.folder / "jwt"
    jwt.write_text(kubectl("create", "token", "gofer-vault", "--audience=vault").strip())
    login = Login(VaultSettings(**trust, vault_kubernetes_role="gofer", vault_jwt_file=jwt))
    assert NAME in login.signed_in(login.client.auth.token.lookup_self)["data"]["policies"]


def test_compose_reads_its_file_only_once_there_are_secrets(tools, tmp_path):
    def config():
        command = [tools / "docker-compose", f"--file={ROOT / 'docker-compose.yml'}"]
        command += [f"--env-file={tmp_path / '.env'}", "config", "--format=json"]
        env = {"HOME": str(tmp_path), "DOCKER_HOST": f"unix://{tmp_path}/none"}
        return subprocess.run(command, env=env, capture_output=True, text=True)

    (tmp_path / ".env").touch()
    assert "run deploy/make-secrets" in config().stderr
    make_secrets(tmp_path / ".env")
    result = config()
    assert (result.returncode, result.stderr) == (0, "")
    known = {f"GOFER_{field.upper()}" for field in Settings.model_fields}
    for name, service in json.loads(result.stdout)["services"].items():
        assert {each for each in service.get("environment", ()) if "GOFER" in each} <= known
        assert "build" in service or re.search(r":.*\d\.\d|:RELEASE", service["image"]), name
        assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}
        for volume in service.get("volumes", ()):
            assert volume["type"] == "volume" or Path(volume["source"]).is_file()
