"""MinIO."""

import subprocess

from gofer_cli.stack import cache
from gofer_cli.stack.servers.base import USER, Server, call


class Minio(Server):
    name = "minio"

    def launch(self) -> subprocess.Popen[bytes]:
        env = {
            "HOME": str(self.data),
            "MINIO_ROOT_USER": USER,
            "MINIO_ROOT_PASSWORD": self.passwords.minio,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
            "MINIO_CALLHOME_ENABLE": "off",
        }
        # A relative folder, because MinIO reads `{1...4}` in a path as a pattern.
        command = [str(cache.bin_dir() / "minio"), "server", f"--address={self.address}", "objects"]
        return self.children.spawn(command, self.log, env, cwd=self.data)

    def make_ready(self) -> bool:
        return call(self.port, "GET", "/minio/health/cluster")[0] == 200

    def settings(self) -> dict[str, str]:
        return {
            "s3_url": f"http://{self.address}",
            "s3_access_key": USER,
            "s3_secret_key": self.passwords.minio,
        }
