"""Tilemaps drawn with their tiles, flips and palettes, and found again from a picture."""

from typing import NamedTuple

import numpy as np

from retropack.core.buffers import Bytes
from retropack.core.errors import DataError
from retropack.graphics.layouts import Layout
from retropack.graphics.zx_screen import Pixels


class Fields(NamedTuple):
    """Where a map's word has its flips and its palette; the low 10 bits are the tile."""

    horizontal: int
    vertical: int
    palette: int
    palettes: int


def fields(layout: Layout) -> Fields:
    found = Fields(14, 15, 10, 8) if layout.planar else Fields(10, 11, 12, 16)
    return found._replace(palettes=1) if layout.bits == 8 else found


def draw(raw: Bytes, tiles: Pixels, layout: Layout) -> Pixels:
    """A cell for each word. Its indices count from the start of the whole palette; missing tiles are blank."""
    where = fields(layout)
    words = np.frombuffer(bytes(raw) + bytes(len(raw) & 1), "<u2")
    bank = np.zeros((1024, *tiles.shape[1:]), np.uint8)
    bank[: len(tiles)] = tiles[:1024]
    cells = bank[words & 1023]
    for bit, axis in ((where.horizontal, 2), (where.vertical, 1)):
        flipped = words >> bit & 1 == 1
        cells[flipped] = np.flip(cells[flipped], axis)
    first_colour = (words >> where.palette & where.palettes - 1) << layout.bits
    return np.asarray(cells + first_colour[:, None, None], np.uint8)


def find(cells: Pixels, across: int, tiles: Pixels, layout: Layout, original: Bytes) -> bytes:
    """Words that draw the cells. One that draws its cell already stays as it is in `original`, priority and all."""
    where = fields(layout)
    known: dict[bytes, int] = {}
    for vertical in range(2):
        for horizontal in range(2):
            for number, tile in enumerate(tiles[:1024, :: 1 - 2 * vertical, :: 1 - 2 * horizontal]):
                known.setdefault(tile.tobytes(), number | horizontal << where.horizontal | vertical << where.vertical)
    before = draw(original, tiles, layout)
    out = bytearray()
    for k, cell in enumerate(cells):
        old = original[2 * k : 2 * k + 2]
        if old and (before[k] == cell).all():
            out += old
            continue
        pixels = cell & (1 << layout.bits) - 1
        # Colour 0 of every palette is the backdrop, so only the others say which palette it is.
        rows = set((cell[pixels > 0] if pixels.any() else cell[:1, 0]).astype(int) >> layout.bits)
        if len(rows) > 1 or pixels.tobytes() not in known:
            fault = "mixes colours of two palettes" if len(rows) > 1 else "is none of the tiles, however flipped"
            raise DataError(f"the cell at pixel ({k % across * cell.shape[1]}, {k // across * cell.shape[0]}) {fault}")
        priority = int.from_bytes(old, "little") & 0x2000 if layout.planar else 0
        out += (known[pixels.tobytes()] | int(rows.pop()) << where.palette | priority).to_bytes(2, "little")
    return bytes(out)
