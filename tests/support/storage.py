"""Servers to upload to, on loopback: a real MinIO, a real SFTP server, and a fake of Azure Blob."""

import asyncio
import base64
import hmac
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from email.utils import formatdate
from urllib.parse import unquote

import asyncssh
import httpx
from minio import Minio

from gofer_cli.stack import cache
from tests.support.agents import block
from tests.support.site import Response, Site, attachment, free_port

S3_KEY_ID, S3_KEY = "AKIAUPLOADS", "s3/Secret+Key0123"
AZURE_KEY = base64.b64encode(b"an azure account key").decode()
SFTP_PASSWORD = "sftp pass-0123"


def saving(site, files):
    """Blocks that give a run these downloads, from names to contents."""
    blocks = []
    for number, (name, content) in enumerate(files.items()):
        path = f"/file/{len(site.routes)}"
        site[path] = attachment("file", content)
        fields = {"url": site.url + path, "save_response_as_file": True, "download_filename": name}
        blocks.append(block("http_request", f"get{number}", **fields))
    return blocks


@contextmanager
def serving(command, ready_url, env, cwd):
    with subprocess.Popen(command, env=env, cwd=cwd, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    if httpx.get(ready_url, trust_env=False).status_code < 500:
                        break
                time.sleep(0.05)
            assert process.poll() is None
            yield
        finally:
            process.kill()


@contextmanager
def minio(folder):
    """Yields a client, and the fields of a block that uploads there."""
    address = f"127.0.0.1:{free_port()}"
    env = {"HOME": str(folder), "MINIO_ROOT_USER": S3_KEY_ID, "MINIO_ROOT_PASSWORD": S3_KEY}
    env |= dict.fromkeys(("MINIO_BROWSER", "MINIO_UPDATE", "MINIO_CALLHOME_ENABLE"), "off")
    command = [cache.bin_dir() / "minio", "server", "--quiet", f"--address={address}", "objects"]
    with serving(command, f"http://{address}/minio/health/cluster", env, folder):
        client = Minio(address, access_key=S3_KEY_ID, secret_key=S3_KEY, secure=False)
        client.make_bucket("books")
        keys = {"aws_access_key_id": S3_KEY_ID, "aws_secret_access_key": S3_KEY}
        yield client, {"endpoint_url": f"http://{address}", "s3_bucket": "books", **keys}


class Sftp:
    def __init__(self, root):
        self.root, self.passwords, self.port = root, [], 0
        self.user_key = asyncssh.generate_private_key("ssh-ed25519")
        self._server = None
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.new_host_keys()

    def new_host_keys(self):
        kinds = ("ssh-ed25519", "ecdsa-sha2-nistp256")
        self.host_keys = [asyncssh.generate_private_key(kind) for kind in kinds]
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()

    async def _listen(self):
        outer = self

        class Server(asyncssh.SSHServer):
            def password_auth_supported(self):
                return True

            def validate_password(self, username, password):
                outer.passwords.append(password)
                return (username, password) == ("ada", SFTP_PASSWORD)

        if self._server:
            self._server.close()
        self._server = await asyncssh.listen(
            "127.0.0.1",
            self.port,
            server_factory=Server,
            server_host_keys=self.host_keys,
            authorized_client_keys=asyncssh.import_authorized_keys(
                self.user_key.export_public_key().decode()
            ),
            sftp_factory=lambda channel: asyncssh.SFTPServer(channel, chroot=bytes(self.root)),
            gss_host=None,
        )
        self.port = self._server.get_port()

    def close(self):
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)


class Azure(Site):
    """One account, `acct`, with one container, `books`."""

    def __init__(self):
        super().__init__()
        self.blobs = {}
        self.busy = 0  # uploads that are stored, and then answered with an error

    def answer(self, request):
        self.requests.append(request)
        headers = request.headers
        length = headers.get("content-length", "0")
        signed = [request.method, "", "", "" if length == "0" else length, ""]
        signed += [headers.get("content-type", ""), "", "", "", headers.get("if-none-match", "")]
        signed += ["", "", *sorted(f"{k}:{v}" for k, v in headers.items() if k.startswith("x-ms-"))]
        text = "\n".join([*signed, f"/acct{request.path}"]).encode()
        signature = base64.b64encode(hmac.digest(base64.b64decode(AZURE_KEY), text, "sha256"))

        def error(status, code):
            body = "" if request.method == "HEAD" else f"<Error><Code>{code}</Code></Error>"
            return Response(body, status, {"Retry-After": 0})

        if headers["authorization"] != f"SharedKey acct:{signature.decode()}":
            return error(403, "AuthenticationFailed")
        if not request.path.startswith("/books/"):
            return error(404, "ContainerNotFound")
        name = unquote(request.path.removeprefix("/books/"))
        if request.method == "HEAD":
            if name not in self.blobs:
                return error(404, "BlobNotFound")
            content, digest = self.blobs[name]
            if digest is None:
                return error(403, "AuthorizationPermissionMismatch")
            return Response(headers={"Content-Length": len(content), "x-ms-meta-sha256": digest})
        if name in self.blobs and headers.get("if-none-match") == "*":
            return error(409, "BlobAlreadyExists")
        self.blobs[name] = request.body, headers["x-ms-meta-sha256"]
        self.busy -= 1
        return error(503, "ServerBusy") if self.busy >= 0 else Response(status=201)


def azurite_container(account_url):
    """Makes the container `books`, and returns a function that reads a blob."""
    headers = {"x-ms-date": formatdate(usegmt=True), "x-ms-version": "2021-12-02"}
    headers["x-ms-blob-public-access"] = "blob"
    lines = ["PUT", *[""] * 11, *sorted(f"{name}:{value}" for name, value in headers.items())]
    text = "\n".join([*lines, "/acct/acct/books", "restype:container"]).encode()
    signature = base64.b64encode(hmac.digest(base64.b64decode(AZURE_KEY), text, "sha256"))
    headers["Authorization"] = f"SharedKey acct:{signature.decode()}"
    url = f"{account_url}/books?restype=container"
    httpx.put(url, headers=headers, trust_env=False).raise_for_status()
    return lambda uri: httpx.get(uri, trust_env=False).raise_for_status().content
