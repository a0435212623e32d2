"""Reading the text in pictures, with Tesseract."""

import io
import os
import shutil
import subprocess

from PIL import Image

from gofer_cli.stack import cache


def text_of(pictures, folder):
    """`pictures` are JPEG bytes or PIL images. They are read as the pages of one file."""
    if not shutil.which("tesseract"):
        with cache.changing():  # another worker's stack may be using apt
            for words in ("update", "install -y --no-install-recommends tesseract-ocr"):
                subprocess.run(["apt-get", "-qq", *words.split()], check=True, capture_output=True)
    first, *rest = [Image.open(io.BytesIO(p)) if isinstance(p, bytes) else p for p in pictures]
    first.save(folder / "pages.tiff", save_all=True, append_images=rest)
    command = ["tesseract", folder / "pages.tiff", "-", "--psm", "6"]
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(
        command, check=True, capture_output=True, text=True, env=environment
    ).stdout
