"""Vault, on file storage: its dev mode keeps nothing."""

import json
import subprocess
from pathlib import Path
from typing import Any

from gofer_cli.failure import Failure
from gofer_cli.stack import cache
from gofer_cli.stack.files import write_private
from gofer_cli.stack.servers.base import Server, call

_MOUNT = "gofer"


class Vault(Server):
    name = "vault"

    @property
    def _key_file(self) -> Path:
        return self.home.path / "vault-key.json"

    def launch(self) -> subprocess.Popen[bytes]:
        config = {
            "storage": {"file": {"path": "storage"}},
            "listener": {"tcp": {"address": self.address, "tls_disable": True}},
            "api_addr": f"http://{self.address}",
            "disable_mlock": True,
            "disable_clustering": True,
        }
        write_private(self.data / "config.json", json.dumps(config))
        command = [str(cache.bin_dir() / "vault"), "server", "-config=config.json"]
        # Without a bus address, a library in Vault starts a D-Bus daemon that outlives it.
        env = {"HOME": str(self.data), "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        return self.children.spawn(command, self.log, env, cwd=self.data)

    def make_ready(self) -> bool:
        if not self._ask("GET", "init")["initialized"]:
            made = self._ask("PUT", "init", {"secret_shares": 1, "secret_threshold": 1})
            key = {"unseal_key": made["keys"][0], "token": made["root_token"]}
            write_private(self._key_file, json.dumps(key, indent=2))
        unseal_key, token = self._key()
        self._ask("PUT", "unseal", {"key": unseal_key})
        if f"{_MOUNT}/" not in self._ask("GET", "mounts", token=token):
            engine = {"type": "kv", "options": {"version": "2"}}
            self._ask("POST", f"mounts/{_MOUNT}", engine, token)
        # A new engine refuses requests for a moment.
        return call(self.port, "GET", f"/v1/{_MOUNT}/config", None, _login(token))[0] == 200

    def settings(self) -> dict[str, str]:
        return {"vault_url": f"http://{self.address}", "vault_token": self._key()[1]}

    def _key(self) -> tuple[str, str]:
        try:
            key = json.loads(self._key_file.read_text())
            return key["unseal_key"], key["token"]
        except (FileNotFoundError, ValueError, KeyError):
            raise Failure(
                f"{self._key_file} is missing or damaged, and Vault can't be unsealed without it."
            ) from None

    def _ask(self, method: str, path: str, body: Any = None, token: str = "") -> Any:
        status, answer = call(self.port, method, f"/v1/sys/{path}", body, _login(token))
        if status >= 400:
            raise Failure(f"Vault refused `{path}`: {answer.decode().strip()}")
        return json.loads(answer or "{}")


def _login(token: str) -> dict[str, str]:
    return {"X-Vault-Token": token}
