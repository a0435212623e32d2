"""Installs the pinned npm libraries, and bundles the pages that use them. Both on first use."""

import hashlib
import mimetypes
import os
import subprocess
from functools import cache
from pathlib import Path

from filelock import FileLock

from services.api.studio.hatch_build import path_with_node
from tests.support.site import Response

HERE = Path(__file__).parent
MODULES = HERE / "node_modules"
_CACHE = HERE / ".build_cache"


def _run(*command, **options):
    done = subprocess.run(command, cwd=HERE, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@cache
def install():
    """Returns the path of esbuild's own binary, which needs no Node."""
    _CACHE.mkdir(exist_ok=True)
    lock = hashlib.sha256((HERE / "package-lock.json").read_bytes()).hexdigest()
    stamp = MODULES / f".installed-{lock[:16]}"
    with FileLock(_CACHE / "lock"):
        if not stamp.exists():
            _run("npm", "ci", env=os.environ | {"PATH": path_with_node()})
            stamp.touch()
    return next(MODULES.glob("@esbuild/*/bin/esbuild"))


@cache
def bundle(name):
    """The script and the styles of `pages/<name>.jsx`, with all that it imports."""
    built = _CACHE / f"{name}.js"
    inlined = ("svg", "png", "webp", "gif", "woff", "woff2", "ttf")
    _run(
        install(),
        f"pages/{name}.jsx",
        "--bundle",
        "--minify",
        "--jsx=automatic",
        f"--outfile={built}",
        *(f"--loader:.{extension}=dataurl" for extension in inlined),
    )
    styles = built.with_suffix(".css")
    return built.read_bytes(), styles.read_bytes() if styles.exists() else b""


def page(site, name, html=""):
    """Serves a page's bundle from `site`, and returns `html` with the tags that load it."""
    script, styles = bundle(name)
    site[f"/{name}.js"] = Response(script, headers={"Content-Type": "text/javascript"})
    site[f"/{name}.css"] = Response(styles, headers={"Content-Type": "text/css"})
    return f"<link rel=stylesheet href=/{name}.css><body>{html}<script src=/{name}.js></script>"


def serve(site, *files):
    """Serves files that a library fetches for itself, each at `/lib/<path in node_modules>`."""
    install()
    for file in files:
        kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
        content = (MODULES / file).read_bytes()
        site[f"/lib/{file}"] = Response(content, headers={"Content-Type": kind})
