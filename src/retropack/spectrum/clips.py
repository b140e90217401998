"""Reads still and animated pictures, frame by frame, fitted to the Spectrum's 256x192."""

import io
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from retropack.core.errors import DataError, Error, LimitError
from retropack.graphics.png import narrow_greys
from retropack.graphics.zx_screen import HEIGHT, WIDTH, Pixels
from retropack.spectrum.animation import MAX_FRAMES, too_many_frames

FORMATS = ("GIF", "PNG", "BMP", "JPEG", "WEBP")
MAX_PIXELS = 8192 * 8192
MAX_TOTAL_PIXELS = 1 << 32  # over all the frames of a file: 2,000 frames of full HD
GIF_IMAGE, GIF_EXTENSION, GIF_END = b",!;"
GIF_INTRODUCER = re.compile(b"[,!;]")


def read_pictures(data: bytes, wanted: int | None = None) -> Iterator[tuple[Pixels, Fraction]]:
    """The first `wanted` frames as 192 rows of 256 RGB pixels, each with its seconds, or 0 if it gives none."""
    most = min(wanted or MAX_FRAMES + 1, MAX_FRAMES + 1)
    with _decoding("the picture"):
        gif = _survey_gif(data, most) if data.startswith(b"GIF8") else None
        if gif:
            _check_limits(*gif)
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        # An animated PNG may start with a picture for viewers that cannot animate; a JPEG's extras are no frames.
        first = 1 if image.info.get("default_image") else 0
        count = gif[2] if gif else 1 if image.format == "MPO" else min(most, getattr(image, "n_frames", 1) - first)
        _check_limits(*image.size, count)
    for number in range(count):
        with _decoding(f"frame {number + 1:,}"):
            image.seek(first + number)
            picture = _fit(image)
            duration = Fraction(image.info.get("duration", 0)).limit_denominator(65535) / 1000
        # Browsers slow a GIF's delays of 0 and 10 ms to 100 ms, and that is how its author saw it.
        yield (
            picture,
            Fraction(1, 10)
            if gif and getattr(image, "is_animated", False) and duration <= Fraction(1, 100)
            else duration,
        )


@contextmanager
def _decoding(what: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            yield
    except (Error, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise LimitError(f"the picture is over the limit of {MAX_PIXELS:,} pixels; scale it down") from None
    except UnidentifiedImageError:
        raise DataError("this is no GIF, PNG, BMP, JPEG or WebP picture, or its header is damaged") from None
    except Exception as error:  # Pillow reports damage with many kinds of exception
        raise DataError(f"{what} is damaged or cut short ({error})") from None


def _check_limits(width: int, height: int, count: int) -> None:
    if count > MAX_FRAMES:
        raise too_many_frames()
    if count < 1:
        raise DataError("the picture has no frames")
    if width * height > MAX_PIXELS:
        raise LimitError(f"the picture is {width:,}x{height:,}, over the limit of {MAX_PIXELS:,} pixels; scale it down")
    if width * height * count > MAX_TOTAL_PIXELS:
        raise LimitError(
            f"{count:,} frames of {width:,}x{height:,} are over the limit of {MAX_TOTAL_PIXELS:,} pixels in all; "
            "scale them down, or keep the first ones with --frames"
        )


def _survey_gif(data: bytes, most: int) -> tuple[int, int, int]:
    """Width, height and frames, up to `most`. A GIF declares no count, and any frame may enlarge the canvas."""
    count = 0
    try:
        width, height, flags = struct.unpack_from("<HHB", data, 6)
        at = 13 + _palette_size(flags)
        while count < most and at < len(data) and data[at] != GIF_END:
            if data[at] == GIF_IMAGE:
                left, top, across, down, flags = struct.unpack_from("<4HB", data, at + 1)
                width, height = max(width, left + across), max(height, top + down)
                at = _past_blocks(data, at + 11 + _palette_size(flags))
                count += 1
            elif data[at] == GIF_EXTENSION:
                at = _past_blocks(data, at + 2)
            else:  # some writers pad between blocks
                found = GIF_INTRODUCER.search(data, at)
                at = found.start() if found else len(data)
    except (IndexError, struct.error):
        raise DataError(f"the GIF ends at 0x{len(data):X}, inside frame {count + 1:,}", len(data)) from None
    return width, height, count


def _past_blocks(data: bytes, at: int) -> int:
    while data[at]:
        at += data[at] + 1
    return at + 1


def _palette_size(flags: int) -> int:
    return 6 << (flags & 7) if flags & 128 else 0


def _fit(image: Image.Image) -> Pixels:
    """Scale to fit, keeping the shape, and centre on black, which is also what shows through transparency."""
    image = narrow_greys(image)
    if image.format in ("JPEG", "MPO"):
        image = ImageOps.exif_transpose(image) or image
    image = image.convert("RGBA")
    scale = min(Fraction(WIDTH, image.width), Fraction(HEIGHT, image.height))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    if scale.denominator == 1:
        method = Image.Resampling.NEAREST  # pixel art stays sharp
    else:
        method = Image.Resampling.BOX if scale < 1 else Image.Resampling.BICUBIC
    image = image.resize(size, method)
    canvas = Image.new("RGB", (WIDTH, HEIGHT))
    canvas.paste(image, ((WIDTH - size[0]) // 2, (HEIGHT - size[1]) // 2), image)
    return np.asarray(canvas)
