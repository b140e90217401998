"""Plays a GIF as browsers do. Pillow decodes each frame, but does not put them together.

Pillow clears a disposed frame to the file's background colour, and fills a first frame out with it. Browsers leave
both transparent.
"""

import io
import re
import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from PIL import Image

from retropack.core.errors import DataError

IMAGE, EXTENSION, END = b",!;"
INTRODUCER = re.compile(b"[,!;]")
CONTROL = b"!\xf9\x04"
CLEAR, RESTORE = (2,), (3, 4)  # ways to dispose of a frame; an early draft of the format numbered the second 4
SLOWED = Fraction(1, 10)  # browsers show a delay of 0 or 10 ms for this long, and that is how its author saw it


class Part(NamedTuple):
    """A frame's rectangle, and its bytes from the descriptor's flags on."""

    box: tuple[int, int, int, int]
    start: int
    end: int
    control: bytes  # flags, the delay in hundredths of a second, and the transparent index


class Gif(NamedTuple):
    width: int
    height: int
    parts: list[Part]
    animated: bool


def survey(data: bytes, most: int) -> Gif:
    """Up to `most` frames. A GIF declares no count, and any frame may enlarge the canvas."""
    parts: list[Part] = []
    control = bytes(4)
    try:
        width, height, flags = struct.unpack_from("<HHB", data, 6)
        at = 13 + _palette_size(flags)
        while at < len(data) and data[at] != END:
            if data[at] == IMAGE:
                if len(parts) == most:
                    return Gif(width, height, parts, True)
                left, top, across, down, flags = struct.unpack_from("<4HB", data, at + 1)
                width, height = max(width, left + across), max(height, top + down)
                start, at = at + 9, _past_blocks(data, at + 11 + _palette_size(flags))
                parts.append(Part((left, top, left + across, top + down), start, at, control))
                control = bytes(4)
            elif data[at] == EXTENSION:
                control = data[at + 3 : at + 7] if data.startswith(CONTROL, at) else control
                at = _past_blocks(data, at + 2)
            else:  # some writers pad between blocks
                found = INTRODUCER.search(data, at)
                at = found.start() if found else len(data)
    except (IndexError, struct.error):
        if len(parts) < most:
            raise DataError(f"the GIF ends at 0x{len(data):X}, inside frame {len(parts) + 1:,}", len(data)) from None
    return Gif(width, height, parts, len(parts) > 1)


def play(data: bytes, gif: Gif) -> Iterator[tuple[Image.Image, Fraction]]:
    """Each frame with its seconds. The picture is valid only until the next is asked for."""
    canvas = Image.new("RGBA", (gif.width, gif.height))
    palette = data[10 : 13 + _palette_size(data[10])]
    for (left, top, right, bottom), start, end, control in gif.parts:
        box = left, top, right, bottom
        flags, delay, _ = struct.unpack("<BHB", control)
        disposal = flags >> 2 & 7
        behind = canvas.crop(box) if disposal in RESTORE else None
        if left < right and top < bottom:
            size = struct.pack("<HH", right - left, bottom - top)
            alone = b"".join((b"GIF89a", size, palette, CONTROL, control, b"\0,\0\0\0\0", size, data[start:end], b";"))
            frame = Image.open(io.BytesIO(alone), formats=("GIF",)).convert("RGBA")
            canvas.paste(frame, box, frame if flags & 1 else None)
        yield canvas, SLOWED if delay <= 1 and gif.animated else Fraction(delay, 100)
        if behind or disposal in CLEAR:
            canvas.paste(behind or (0, 0, 0, 0), box)


def _past_blocks(data: bytes, at: int) -> int:
    while data[at]:
        at += data[at] + 1
    return at + 1


def _palette_size(flags: int) -> int:
    return 6 << (flags & 7) if flags & 128 else 0
