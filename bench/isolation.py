"""Keeps measured frameworks off the network and out of the user's home and environment."""

from __future__ import annotations

import os
import shlex
import socket
import sys
from pathlib import Path

from . import tokens

_OFFLINE = {
    "ANONYMIZED_TELEMETRY": "false",
    "AWS_EC2_METADATA_DISABLED": "true",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_DISABLE_EXTENSIONS": "1",
    "BROWSER_USE_VERSION_CHECK": "false",
    "DO_NOT_TRACK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "NO_GCE_CHECK": "true",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "SKYVERN_TELEMETRY": "false",
}
_BROWSER_FLAGS = ("--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")


def enter_loopback_namespace() -> None:
    """Restart this command in a network namespace that has loopback and nothing else."""
    if os.environ.get("BENCH_IN_NAMESPACE") or [n for _, n in socket.if_nameindex()] == ["lo"]:
        return
    os.environ["BENCH_IN_NAMESPACE"] = "1"
    # Not as a pretended root, who could not give PostgreSQL the other user that it then wants.
    unshare = ["unshare", "--net", *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]
    script = 'ip link set lo up && exec "$@"'
    os.execvp("unshare", [*unshare, "sh", "-c", script, "sh", sys.executable, *sys.orig_argv[1:]])


def environment(home: Path) -> dict[str, str]:
    """A fresh environment: nothing inherited but PATH."""
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    return {
        **_OFFLINE,
        "PATH": os.environ["PATH"],
        "TIKTOKEN_CACHE_DIR": str(tokens.CACHE),
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "LANG": "C.UTF-8",
    }


def browser_launcher(chromium: str, directory: Path) -> Path:
    """A script that starts `chromium` with the same extra flags for every framework."""
    with Path(chromium).open("rb") as file:
        if file.read(2) == b"#!":  # ending a wrapper leaves its browser running, and metered
            raise SystemExit(f"{chromium} is a wrapper script; pass the binary that it starts")
    script = directory / "chromium"
    script.write_text(f'#!/bin/sh\nexec {shlex.join([chromium, *_BROWSER_FLAGS])} "$@"\n')
    script.chmod(0o755)
    return script
