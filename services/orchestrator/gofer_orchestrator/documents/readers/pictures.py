"""Pictures, made fit for a model: upright, opaque, and of a size that it takes."""

import itertools
from pathlib import Path
from typing import IO

from PIL import Image, ImageOps, ImageSequence

from gofer_common.errors import InvalidError
from gofer_orchestrator.documents import limits

LONGEST_SIDE = 2200
_TALLEST = 7800  # a till receipt or a page's screenshot stays wide enough to read
_FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP", "AVIF")
_numbers = itertools.count(1)

Image.MAX_IMAGE_PIXELS = None  # checked below, with a clearer message


def read(file: Path | IO[bytes]) -> list[dict[str, str]]:
    with Image.open(file, formats=_FORMATS) as image:
        if image.format != "TIFF":  # whose frames are pages, not an animation
            return [page(image)]
        check_count(getattr(image, "n_frames", 1))
        return [page(frame) for frame in ImageSequence.Iterator(image)]


def check_count(count: int) -> None:
    if count > limits.SCANNED_PAGES:
        raise InvalidError(f"has {count:,} scanned pages; the limit is {limits.SCANNED_PAGES:,}")


def page(image: Image.Image) -> dict[str, str]:
    if (pixels := image.width * image.height) > limits.PIXELS:
        raise InvalidError(f"has a picture of {pixels:,} pixels; the limit is {limits.PIXELS:,}")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # 16 bits, which a plain conversion would clip to white
        image = image.convert("I").point(lambda value: value / 256).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("RGB")
    image.thumbnail((LONGEST_SIDE, _TALLEST if image.height > 2 * image.width else LONGEST_SIDE))
    name = f"page-{next(_numbers)}.jpg"
    image.save(name, quality=88)
    return {"picture": name}
