"""Builds the Studio into the api's package: as a Hatch hook, and from the Makefile."""

import asyncio
import gzip
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

STUDIO = Path(__file__).resolve().parent
BUNDLE = STUDIO.parent / "gofer_api/static"
MODULES = STUDIO / "node_modules"
OWN_NODE = STUDIO / ".node"
TYPES = STUDIO / "src/api/schema.d.ts"
_NODE_IS_RECENT = (
    "const [a, b] = process.versions.node.split('.').map(Number);"
    "process.exit(a > 22 || (a == 22 && b >= 12) || (a == 20 && b >= 19) ? 0 : 1)"
)


def build() -> None:
    sources = [path for path in (STUDIO / "src").rglob("*") if path.is_file() and path != TYPES]
    sources.append(STUDIO.parent / "gofer_api/browsers/live_screen.js")
    settings = [STUDIO / name for name in ("index.html", "package-lock.json", "vite.config.ts")]
    examples = STUDIO.parents[2].glob("examples/*.yaml")  # the home page offers them
    stamp, digest = BUNDLE / "sources.sha256", _digest([*sources, *settings, *examples])
    if stamp.exists() and stamp.read_text() == digest:
        return
    npm("run", "build")
    for asset in [*BUNDLE.glob("assets/*.js"), *BUNDLE.glob("assets/*.css")]:
        Path(f"{asset}.gz").write_bytes(gzip.compress(asset.read_bytes(), mtime=0))
    stamp.write_text(digest)


def generate_types() -> None:
    """Only the type check reads them, so a wheel builds without the api's dependencies."""
    import json

    from gofer_api.app import create_app

    _install_modules()
    schema, text = MODULES / ".openapi.json", json.dumps(create_app(None).openapi())
    if not (TYPES.exists() and schema.exists() and schema.read_text() == text):
        TYPES.unlink(missing_ok=True)
        schema.write_text(text)
        options = ("--output", str(TYPES), "--default-non-nullable=false")
        npm("exec", "--", "openapi-typescript", str(schema), *options)


def npm(*args: str) -> None:
    _install_modules()
    _npm(*args)


def _install_modules() -> None:
    stamp, digest = MODULES / ".lock.sha256", _digest([STUDIO / "package-lock.json"])
    if not (stamp.exists() and stamp.read_text() == digest):
        _npm("ci", "--include=dev", "--prefer-offline")
        stamp.write_text(digest)


def path_with_node() -> str:
    """For the tests too."""
    if _has_node():
        return os.environ["PATH"]
    if not (OWN_NODE / "bin/npm").exists():
        asyncio.run(_fetch_node())
    return f"{OWN_NODE / 'bin'}{os.pathsep}{os.environ['PATH']}"


def _npm(*args: str) -> None:
    path = path_with_node()
    quiet = {"REDOCLY_TELEMETRY": "off", "REDOCLY_SUPPRESS_UPDATE_NOTICE": "true"}
    command = ["npm", "--loglevel=error", *args]
    if subprocess.run(command, cwd=STUDIO, env=os.environ | quiet | {"PATH": path}).returncode:
        raise SystemExit(f"`npm {' '.join(args)}` failed in {STUDIO}.")


def _has_node() -> bool:
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    return subprocess.run(["node", "--eval", _NODE_IS_RECENT]).returncode == 0


async def _fetch_node() -> None:
    import rattler

    print("Fetching Node from conda-forge, to build the Studio.", file=sys.stderr)
    host = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["nodejs>=22.12"], virtual_packages=host)
    await rattler.install(records, OWN_NODE, show_progress=False)


def _digest(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(os.path.relpath(path, STUDIO).encode() + path.read_bytes())
    return digest.hexdigest()


def get_build_hook() -> type:
    from hatchling.builders.hooks.plugin.interface import BuildHookInterface

    class Hook(BuildHookInterface):
        def dependencies(self) -> list[str]:
            return [] if _has_node() else ["py-rattler>=0.30,<0.31"]

        def initialize(self, version: str, build_data: dict[str, Any]) -> None:
            build()

    return Hook


if __name__ == "__main__":
    if script := sys.argv[1:]:
        generate_types()
        npm("run", *script)
    else:
        build()
