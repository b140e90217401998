"""Reads a palette file as retropack 0.1.0 did, mistakes included.

A lock of that release holds the file itself, and its pictures were drawn in the colours that it made of it. To find
their edits, the same colours are needed. Newer locks hold the colours.
"""

import numpy as np

from retropack.core.errors import DataError
from retropack.graphics import palettes, png


def colours_as_first_read(data: bytes, kind: str) -> bytes:
    """The red, green and blue of each colour."""
    if data.startswith(png.SIGNATURE):
        picture = png.load(data)
        return (png.own_palette(picture) if picture.mode == "P" else png.rgb(picture)).tobytes()
    if b"JASC-PAL" in data[:12]:
        numbers = data.split()[3:]
    elif b"GIMP Palette" in data[:16]:
        numbers = [word for row in map(bytes.split, data.splitlines()) if row and row[0].isdigit() for word in row[:3]]
    elif data[:4] == b"RIFF" and data[8:16] == b"PAL data":
        return palettes.read_palette(data, kind).tobytes()
    elif kind != "vga" and len(data) in (768, 772) and max(data[1::2]) > 127:
        return data[:768]
    else:
        return palettes.console_colours(data, kind).tobytes()
    try:
        return np.array([int(number) for number in numbers], np.uint8).tobytes()
    except (ValueError, OverflowError):
        raise DataError("its palette in the lock is damaged") from None
