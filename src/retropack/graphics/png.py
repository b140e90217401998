"""Writes and loads PNGs."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, PngImagePlugin

from retropack.core.errors import DataError, LimitError
from retropack.graphics.colours import Pixels
from retropack.graphics.layouts import MAX_PIXELS

SIGNATURE = b"\x89PNG\r\n\x1a\n"


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise LimitError(f"a picture of {width:,}x{height:,} is over the limit of {MAX_PIXELS:,} pixels")


def write(pixels: Pixels, palette: Pixels | None = None) -> bytes:
    """Indices with their palette, or RGB."""
    picture = Image.fromarray(np.ascontiguousarray(pixels))
    if palette is not None:
        picture.putpalette(palette.tobytes())
    out = io.BytesIO()
    picture.save(out, "PNG")
    return out.getvalue()


def load(data: bytes) -> Image.Image:
    if not data.startswith(SIGNATURE):
        raise DataError("this is not a PNG file; save the picture as one")
    try:
        picture: Image.Image = PngImagePlugin.PngImageFile(io.BytesIO(data))
        check_size(*picture.size)
        picture.load()
    except LimitError:
        raise
    except (OSError, SyntaxError, ValueError, EOFError, struct.error, zlib.error) as error:
        raise DataError(f"the PNG is damaged: {error}") from None
    _scale_key(picture, depth=data[24])
    return narrow_greys(picture)


def _scale_key(picture: Image.Image, depth: int) -> None:
    """Pillow brings pixels to 8 bits, but may leave the colour that stands for transparency at the file's depth."""
    key = picture.info.get("transparency")
    if picture.mode == "L" and key is not None and key < 1 << depth:
        picture.info["transparency"] = key * 255 // ((1 << depth) - 1)
    elif picture.mode == "RGB" and key is not None and max(key) > 255:
        picture.info["transparency"] = tuple(part >> 8 for part in key)


def narrow_greys(picture: Image.Image) -> Image.Image:
    """Scale 16-bit greys to 8 bits, where Pillow would clip them. Any other picture is left as it is."""
    if picture.mode[0] != "I":
        return picture
    wide = np.asarray(picture)
    greys = Image.fromarray((wide >> 8).astype(np.uint8))
    if "transparency" in picture.info:
        greys.putalpha(Image.fromarray(np.where(wide == picture.info["transparency"], 0, 255).astype(np.uint8)))
    return greys


def rgb(picture: Image.Image) -> Pixels:
    return rgba(picture)[..., :3]


def rgba(picture: Image.Image) -> Pixels:
    return np.asarray(picture.convert("RGBA"))


def own_palette(picture: Image.Image) -> Pixels:
    """Padded with black, if the file uses indices that it has no colours for."""
    colours = np.array(picture.getpalette() or [], np.uint8).reshape(-1, 3)
    return np.pad(colours, ((0, max(0, used_indices(picture)[-1] + 1 - len(colours))), (0, 0)))


def used_indices(picture: Image.Image) -> list[int]:
    return [index for index, count in enumerate(picture.histogram()) if count]
