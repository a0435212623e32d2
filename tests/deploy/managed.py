"""Real servers that take only TLS, under a private CA, set up from the files in deploy/."""

import asyncio
import json
import os
import signal
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

import httpx
import trustme

from gofer_cli.stack import cache, system
from tests.deploy.conftest import DEPLOY, make_secrets
from tests.support.site import free_port
from tests.support.split import SplitStack, kill_tree
from tests.support.stack import GOFER, wait_for


class Processes(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def spawn(self, name, command, env=None):
        env = {"HOME": str(self.folder), "DBUS_SESSION_BUS_ADDRESS": "disabled:"} | (env or {})
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(command, env=env, cwd=self.folder, stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(lambda: process.poll() is None and kill_tree(process.pid))
        return process


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Managed(Processes):
    """`config` and `secrets` are what an operator would put in the ConfigMap and the Secret."""

    def start(self):
        folder, ca = self.folder, trustme.CA()
        self.ca = ca
        self.issued = ca.issue_cert("127.0.0.1")
        client = ca.issue_cert("gofer.example")
        ca.cert_pem.write_to_path(folder / "ca.crt")
        client.cert_chain_pems[0].write_to_path(folder / "tls.crt")
        client.private_key_pem.write_to_path(folder / "tls.key")
        self.issued.cert_chain_pems[0].write_to_path(folder / "public.crt")  # MinIO's names
        self.issued.private_key_pem.write_to_path(folder / "private.key")
        self.trust = ssl.create_default_context(cafile=folder / "ca.crt")
        self.secrets = make_secrets(folder / ".env")
        self.config = {
            "GOFER_TLS_CA_FILE": str(folder / "ca.crt"),
            "GOFER_TLS_CERT_FILE": str(folder / "tls.crt"),
            "GOFER_TLS_KEY_FILE": str(folder / "tls.key"),
        }
        self._start_nats()
        self._start_vault()
        self._start_minio()
        self.local = self.enter_context(SplitStack(folder / "home", replicas=0))
        self._secure_postgres()
        self._secure_temporal()
        wait_for((folder / "ready").exists, "Vault")
        wait_for(lambda: self._answers(f"{self.config['GOFER_S3_URL']}/minio/health/cluster"), "S3")
        return self

    def _answers(self, url):
        with suppress(httpx.HTTPError):
            return httpx.get(url, verify=self.trust, trust_env=False).is_success

    def _start_nats(self):
        port = free_port()
        command = [system.find_nats(), f"--config={DEPLOY / 'nats.conf'}", "--addr=127.0.0.1"]
        command += [f"--port={port}", "--jetstream", "--store_dir=nats", "--tlsverify"]
        command += ["--tlscert=public.crt", "--tlskey=private.key", "--tlscacert=ca.crt"]
        self.spawn("nats", command, self.secrets)
        self.config["GOFER_NATS_URL"] = f"tls://127.0.0.1:{port}"

    def _start_minio(self):
        address, password = f"127.0.0.1:{free_port()}", self.secrets["MINIO_PASSWORD"]
        env = {"MINIO_ROOT_USER": "gofer", "MINIO_ROOT_PASSWORD": password}
        env |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off", "MINIO_SITE_REGION": "eu-test-1"}
        command = [cache.bin_dir() / "minio", "server", f"--address={address}", "objects"]
        self.spawn("minio", [*command, f"--certs-dir={self.folder}"], env)
        self.config |= {"GOFER_S3_URL": f"https://{address}", "GOFER_S3_REGION": "eu-test-1"}
        self.secrets |= {"GOFER_S3_ACCESS_KEY": "gofer", "GOFER_S3_SECRET_KEY": password}

    def _start_vault(self):
        address = f"127.0.0.1:{free_port()}"
        url = self.config["GOFER_VAULT_URL"] = f"https://{address}"
        listener = {
            "address": address,
            "tls_cert_file": "public.crt",
            "tls_key_file": "private.key",
        }
        own = {"listener": {"tcp": listener}, "storage": {"file": {"path": "vault"}}}
        config = json.loads((DEPLOY / "compose/vault.json").read_text()) | own | {"api_addr": url}
        (self.folder / "vault.json").write_text(json.dumps(config))
        self.vault = self._spawn_vault()
        unsealing = [GOFER, "deploy", "vault", "--keys=vault-key.json", "--watch=ready"]
        self.spawn("unsealer", unsealing, self.config | self.secrets)

    def _spawn_vault(self):
        return self.spawn("vault", [cache.bin_dir() / "vault", "server", "-config=vault.json"])

    def restart_vault(self):
        self.vault.kill()
        self.vault.wait()
        self.vault = self._spawn_vault()
        wait_for(lambda: self._answers(f"{self.config['GOFER_VAULT_URL']}/v1/sys/health"), "Vault")

    def _secure_postgres(self):
        data = self.local.home / "data/postgres"
        for name, source in {"server.crt": "public.crt", "server.key": "private.key"}.items():
            (data / name).write_bytes((self.folder / source).read_bytes())
            (data / name).chmod(0o600)
            os.chown(data / name, data.stat().st_uid, data.stat().st_gid)
        (data / "postgresql.auto.conf").write_text("ssl = on\n")
        (data / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 scram-sha-256\n")
        os.kill(self.local.running.servers["postgres"]["pid"], signal.SIGHUP)
        log = self.local.home / "logs/postgres.log"
        wait_for(lambda: '"ssl" changed to "on"' in log.read_text(), "PostgreSQL's TLS")
        url = self.local.settings.database_url.get_secret_value()
        self.secrets["GOFER_DATABASE_URL"] = f"{url}?sslmode=verify-full"

    def _secure_temporal(self):
        """Its single-process server has no TLS, so a proxy ends it, and wants a certificate."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.issued.configure_cert(context)
        self.ca.configure_trust(context)
        context.verify_mode = ssl.CERT_REQUIRED
        context.set_alpn_protocols(["h2"])
        behind = urlsplit(f"//{self.local.settings.temporal_address}").port
        port = self.enter_context(_terminating(context, behind))
        self.config |= {"GOFER_TEMPORAL_ADDRESS": f"127.0.0.1:{port}"}
        self.secrets["GOFER_TEMPORAL_API_KEY"] = "which this server does not look at"


@contextmanager
def _terminating(context, behind):
    async def copy(source, sink):
        with suppress(OSError):
            while chunk := await source.read(65536):
                sink.write(chunk)
                await sink.drain()
        sink.close()

    async def carry(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", behind)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async def serve():
        async with await asyncio.start_server(carry, "127.0.0.1", port, ssl=context):
            await asyncio.to_thread(over.wait)

    port, over = free_port(), threading.Event()
    threading.Thread(target=asyncio.run, args=[serve()], daemon=True).start()
    wait_for(lambda: listens(port), "the proxy")
    try:
        yield port
    finally:
        over.set()
