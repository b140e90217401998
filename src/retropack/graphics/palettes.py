"""Console colours to RGB and back. Colours are rows of three bytes."""

import numpy as np

from retropack.core.buffers import Bytes
from retropack.core.errors import DataError
from retropack.graphics import png
from retropack.graphics.zx_screen import Pixels

BLUE_MARK = np.array([0, 0, 1], np.uint8)


def to_rgb(raw: Bytes, kind: str) -> Pixels:
    if kind == "vga":
        parts = np.frombuffer(raw, np.uint8)
        if (parts > 63).any():
            at = int((parts > 63).argmax())
            raise DataError(f"at 0x{at:X}, a part of a colour is {parts[at]}, and a VGA palette's go up to 63", at)
        return ((parts.astype(np.uint16) * 255 + 31) // 63).astype(np.uint8).reshape(-1, 3)
    words = np.frombuffer(raw, "<u2")[:, None]
    parts = (words >> np.array([0, 5, 10], np.uint16) & 31).astype(np.uint8)
    # Consoles ignore bit 15, but files have it, so it is kept as the least change of blue that there is.
    return np.asarray((parts << 3 | parts >> 2) ^ (words >> 15) * BLUE_MARK, np.uint8)


def from_rgb(colours: Pixels, kind: str) -> bytes:
    """Any colour becomes the console's nearest."""
    if kind == "vga":
        return ((colours.astype(np.uint16) * 63 + 127) // 255).astype(np.uint8).tobytes()
    parts = colours >> 3
    marked = (colours == (parts << 3 | parts >> 2) ^ BLUE_MARK).all(axis=1)
    return bytes((parts @ np.array([1, 32, 1024], np.uint16) + marked * np.uint16(0x8000)).astype("<u2").tobytes())


def read_palette(data: Bytes, kind: str) -> Pixels:
    """A palette file: in the console's own layout, a PNG, or as a paint program or a tile editor saves one."""
    data = bytes(data)
    if data.startswith(png.SIGNATURE):
        return png.palette_of(data)
    if b"JASC-PAL" in data[:12]:
        return _from_text(data.split()[3:], "JASC")
    if b"GIMP Palette" in data[:16]:
        lines = (line.split() for line in data.splitlines())
        return _from_text([word for words in lines if words and words[0].isdigit() for word in words[:3]], "GIMP")
    if data[:4] == b"RIFF" and data[8:16] == b"PAL data":
        count = min(int.from_bytes(data[22:24], "little"), len(data[24:]) // 4)
        return np.frombuffer(data[24 : 24 + 4 * count], np.uint8).reshape(-1, 4)[:, :3]
    if kind == "bgr555" and len(data) in (768, 772) and max(data[1::2]) > 127:  # .act; bit 15 of BGR555 is unused
        return np.frombuffer(data[:768], np.uint8).reshape(-1, 3)
    unit = 3 if kind == "vga" else 2
    if not data or len(data) % unit or len(data) > 0x10000:
        raise DataError(f"a {kind} palette is colours of {unit} bytes each, and this one has {len(data):,} bytes")
    return to_rgb(data if kind == "vga" else (np.frombuffer(data, "<u2") & 0x7FFF).astype("<u2").tobytes(), kind)


def _from_text(numbers: list[bytes], kind: str) -> Pixels:
    try:
        return np.array([int(number) for number in numbers], np.uint8).reshape(-1, 3)
    except (ValueError, OverflowError):
        raise DataError(f"the {kind} palette's lines must be three numbers from 0 to 255") from None


def fitted(colours: Pixels | None, bits: int, count: int, row: int = 0) -> Pixels:
    """Exactly `count` colours, from a row of 2**bits on. Greys stand in for those that are missing."""
    greys = (np.arange(count) % (1 << bits) * (255 // ((1 << bits) - 1))).astype(np.uint8)
    result = np.repeat(greys[:, None], 3, axis=1)
    if colours is not None:
        if row << bits >= len(colours):
            raise DataError(f"the palette has {len(colours)} colours, so no row {row} of {1 << bits}")
        result[:, 1] ^= 1  # so that none equals a console colour
        part = colours[row << bits :][:count]
        result[: len(part)] = part
    return result
