"""Bytes to tiles, tiles to a sheet, and back. Tiles are an array of [tile, row, column], with RGB after that."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from retropack.core.buffers import Bytes
from retropack.graphics import colours, png
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.layouts import Layout

Item = TypeVar("Item", np.uint8, np.int64)


def tile_bits(layout: Layout) -> int:
    return layout.tile[0] * layout.tile[1] * layout.bits


def tile_bytes(layout: Layout) -> int:
    return -(-tile_bits(layout) // 8)


def unpack(raw: Bytes, layout: Layout) -> Pixels:
    """A last tile that is cut short is filled with zeros."""
    width, height = layout.tile
    data = np.frombuffer(bytes(raw) + bytes(-len(raw) % tile_bytes(layout)), np.uint8)
    if layout.parts:
        return colours.to_rgb(to_values(data, layout), layout).reshape(-1, height, width, len(layout.parts))
    if layout.planes:
        if layout.whole_planes:
            data = data.reshape(layout.bits, -1, 8).swapaxes(0, 1)
        rows = data.reshape(-1, 8 * layout.bits)[:, _plane_rows(layout)]  # [tile, row, plane]
        pixels = np.packbits(np.unpackbits(rows[:, :, None, :], axis=2), axis=3, bitorder="little")
    else:
        pixels = _split(data, layout)
    if layout.sprite:
        pixels = pixels.reshape(-1, width * height)[:, _sprite_order(layout)]
    return pixels.reshape(-1, height, width)


def pack(tiles: Pixels, layout: Layout) -> bytes:
    if layout.parts:
        return from_values(colours.from_rgb(tiles.reshape(-1, len(layout.parts)), layout), layout)
    if layout.sprite:
        tiles = tiles.reshape(-1, layout.tile[0] * layout.tile[1])[:, np.argsort(_sprite_order(layout))]
    if not layout.planes:
        return _joined(tiles.reshape(-1), layout)
    planes = np.unpackbits(tiles.reshape(-1, 8, 8, 1), axis=3, count=layout.bits, bitorder="little")
    data = np.zeros((len(planes), 8 * layout.bits), np.uint8)
    data[:, _plane_rows(layout)] = np.packbits(planes, axis=2)[:, :, 0]
    return (data.reshape(len(data), layout.bits, 8).swapaxes(0, 1) if layout.whole_planes else data).tobytes()


def to_values(data: Pixels, layout: Layout) -> Values:
    """The number that each pixel of a layout without planes holds."""
    if layout.bits <= 8:
        return _split(data, layout).astype(np.int64)
    return np.asarray(data.reshape(-1, layout.bits // 8) @ (1 << _byte_shifts(layout)), np.int64)


def from_values(values: Values, layout: Layout) -> bytes:
    if layout.bits <= 8:
        return _joined(values.astype(np.uint8), layout)
    return bytes((values[:, None] >> _byte_shifts(layout)).astype(np.uint8).tobytes())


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


def from_sheet(sheet: NDArray[Item], tile: tuple[int, int]) -> NDArray[Item]:
    width, height = tile
    rgb = sheet.shape[2:]
    cells = sheet.reshape(sheet.shape[0] // height, height, sheet.shape[1] // width, width, *rgb)
    return cells.swapaxes(1, 2).reshape(-1, height, width, *rgb)


def _plane_rows(layout: Layout) -> Values:
    """For each row and plane, which byte of a tile holds it."""
    return np.array([[first + step * row for first, step in layout.planes] for row in range(8)])


def _sprite_order(layout: Layout) -> Values:
    """For each pixel of a frame, in reading order, its place among the pixels of the frame's tiles."""
    across, down = layout.tile[0] // 8, layout.tile[1] // 8
    places = np.arange(across * down * 64)
    if layout.by_columns:
        return places.reshape(across, down, 8, 8).transpose(1, 2, 0, 3).reshape(-1)
    return places.reshape(down, across, 8, 8).swapaxes(1, 2).reshape(-1)


def _byte_shifts(layout: Layout) -> Values:
    return np.arange(0, layout.bits, 8, dtype=np.int64)[:: -1 if layout.big_endian else 1]


def _pixel_shifts(layout: Layout) -> list[int]:
    return sorted(range(0, 8, layout.bits), reverse=layout.big_endian)


def _split(data: Pixels, layout: Layout) -> Pixels:
    pixels = np.stack([data >> shift & (1 << layout.bits) - 1 for shift in _pixel_shifts(layout)], axis=1)
    return np.asarray(pixels, np.uint8).reshape(-1)


def _joined(pixels: Pixels, layout: Layout) -> bytes:
    shifts = _pixel_shifts(layout)
    data = np.zeros(-(-len(pixels) // len(shifts)), np.uint8)
    for k, shift in enumerate(shifts):
        some = pixels[k :: len(shifts)]
        data[: len(some)] |= some << shift
    return data.tobytes()
