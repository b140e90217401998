"""Reads still and animated pictures, frame by frame, scaled for a screen of 256x192."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from PIL import Image, ImageOps, UnidentifiedImageError

from retropack.core.errors import DataError, Error, LimitError
from retropack.graphics.png import narrow_greys
from retropack.graphics.zx_screen import HEIGHT, WIDTH
from retropack.spectrum import gif
from retropack.spectrum.animation import MAX_FRAMES, too_many_frames

FORMATS = ("PNG", "BMP", "JPEG", "WEBP")
MAX_PIXELS = 8192 * 8192
MAX_TOTAL_PIXELS = 1 << 32  # over all the frames of a file: 2,000 frames of full HD


def read_pictures(data: bytes, wanted: int | None = None, scale: str = "fit") -> Iterator[tuple[Image.Image, Fraction]]:
    """The first `wanted` frames in RGBA, no larger than the screen, each with its seconds, or 0 if it gives none."""
    most = min(wanted or MAX_FRAMES + 1, MAX_FRAMES + 1)
    with _decoding("the picture"):
        if data.startswith(b"GIF8"):
            surveyed = gif.survey(data, most)
            count, frames = len(surveyed.parts), gif.play(data, surveyed)
            _check_limits(surveyed.width, surveyed.height, count)
        else:
            image = Image.open(io.BytesIO(data), formats=FORMATS)
            # An animated PNG may start with a picture for viewers that cannot animate; a JPEG's extras are no frames.
            first = 1 if image.info.get("default_image") else 0
            count = 1 if image.format == "MPO" else min(most, getattr(image, "n_frames", 1) - first)
            frames = _play(image, range(first, first + count))
            _check_limits(*image.size, count)
    for number in range(count):
        with _decoding(f"frame {number + 1:,}"):
            frame, duration = next(frames)
            picture = _scaled(frame, scale)
        yield picture, duration


def _play(image: Image.Image, numbers: range) -> Iterator[tuple[Image.Image, Fraction]]:
    for number in numbers:
        image.seek(number)
        frame = narrow_greys(image)
        if image.format in ("JPEG", "MPO"):
            frame = ImageOps.exif_transpose(frame) or frame
        frame = frame.convert("RGBA")  # a WebP frame gives its duration only once it is decoded
        yield frame, Fraction(image.info.get("duration", 0)).limit_denominator(65535) / 1000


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
        fault = "this is no GIF, PNG, BMP, JPEG or WebP picture, or its header is damaged"
        raise DataError(f"{fault}; save a video as a GIF, or as a folder of PNGs") from None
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


def _scaled(image: Image.Image, scale: str) -> Image.Image:
    across, down = Fraction(WIDTH, image.width), Fraction(HEIGHT, image.height)
    if scale != "stretch":
        across = down = {"fit": min(across, down), "fill": max(across, down), "crop": Fraction(1)}[scale]
    if across.denominator == down.denominator == 1:
        method = Image.Resampling.NEAREST  # pixel art stays sharp
    else:
        method = Image.Resampling.BOX if max(across, down) <= 1 else Image.Resampling.BICUBIC
    width, left, right = _middle(image.width, across, WIDTH)
    height, top, bottom = _middle(image.height, down, HEIGHT)
    return image.resize((width, height), method, (left, top, right, bottom))


def _middle(length: int, factor: Fraction, room: int) -> tuple[int, float, float]:
    """How long a side becomes, and the part of it that is kept if the whole has no room."""
    if length * factor <= room:
        return max(1, round(length * factor)), 0, length
    start = (length - room / factor) // 2
    return room, start, float(start + room / factor)
