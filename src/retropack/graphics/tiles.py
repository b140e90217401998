"""Bytes to tiles, tiles to a sheet, and back. Tiles are an array of [tile, row, column], with RGB after that."""

import numpy as np

from retropack.core.buffers import Bytes
from retropack.graphics import palettes, png
from retropack.graphics.layouts import Layout
from retropack.graphics.zx_screen import Pixels

DIRECT = {16: "bgr555", 24: "vga"}


def tile_bytes(layout: Layout) -> int:
    return layout.tile[0] * layout.tile[1] * layout.bits // 8


def unpack(raw: Bytes, layout: Layout) -> Pixels:
    """A last tile that is cut short is filled with zeros."""
    width, height = layout.tile
    padded = bytes(raw) + bytes(-len(raw) % tile_bytes(layout))
    data = np.frombuffer(padded, np.uint8)
    if layout.bits in DIRECT:
        return palettes.to_rgb(padded, DIRECT[layout.bits]).reshape(-1, height, width, 3)
    if layout.planar:  # [tile, pair of planes, row, plane, column]
        bits = np.unpackbits(data).reshape(-1, layout.bits // 2, 8, 2, 8)
        planes = bits.transpose(0, 2, 4, 1, 3).reshape(-1, 8, 8, layout.bits)
        return np.packbits(planes, axis=3, bitorder="little")[..., 0]
    if layout.bits == 4:
        data = np.stack([data & 15, data >> 4], axis=1)
    return data.reshape(-1, height, width)


def pack(tiles: Pixels, layout: Layout) -> bytes:
    if layout.bits in DIRECT:
        return palettes.from_rgb(tiles.reshape(-1, 3), DIRECT[layout.bits])
    if layout.planar:
        planes = np.unpackbits(tiles[..., None], axis=3, count=layout.bits, bitorder="little")
        return np.packbits(planes.reshape(-1, 8, 8, layout.bits // 2, 2).transpose(0, 3, 1, 4, 2)).tobytes()
    pixels = tiles.reshape(-1)
    return bytes((pixels[::2] | pixels[1::2] << 4 if layout.bits == 4 else pixels).tobytes())


def full_width(count: int, most: int) -> int:
    """The most tiles across, up to `most`, that leave no gap in the last row."""
    return max(width for width in range(1, most + 1) if count % width == 0)


def to_sheet(tiles: Pixels, across: int) -> Pixels:
    count, height, width, *rgb = tiles.shape
    rows = -(-count // across)
    png.check_size(across * width, rows * height)
    cells = np.zeros((rows * across, *tiles.shape[1:]), np.uint8)
    cells[:count] = tiles
    return cells.reshape(rows, across, height, width, *rgb).swapaxes(1, 2).reshape(rows * height, across * width, *rgb)


def from_sheet(sheet: Pixels, tile: tuple[int, int]) -> Pixels:
    width, height = tile
    rgb = sheet.shape[2:]
    cells = sheet.reshape(sheet.shape[0] // height, height, sheet.shape[1] // width, width, *rgb)
    return cells.swapaxes(1, 2).reshape(-1, height, width, *rgb)
