"""A Spectrum screen as an indexed picture that loses nothing.

A pixel's index is its cell's attribute, less the flash bit, times two, plus its own bit. So the colour that a pixel
does not show is there too, and a cell flashes if that hidden colour differs in its top left pixel.
"""

import numpy as np
from PIL import Image

from retropack.core.buffers import Bytes
from retropack.core.errors import DataError
from retropack.graphics import indexing, png, tiles, zx_screen
from retropack.graphics.colours import Pixels
from retropack.graphics.indexing import Palette

COLOURS = np.array(zx_screen.PALETTE, np.uint8)
INDICES = np.arange(256)
SHOWN = (np.where(INDICES & 1, INDICES >> 1, INDICES >> 4) & 7 | INDICES >> 4 & 8).astype(np.uint8)
PALETTE = COLOURS[SHOWN]
FLASH_MARKS = np.array([0x02, 0x10], np.uint8)  # for a paper pixel, the ink's low bit; for an ink pixel, the paper's


def to_png(screen: Bytes) -> bytes:
    return png.write(tiles.to_sheet(_cells(screen), 32), PALETTE)


def from_picture(picture: Image.Image, original: Bytes | None) -> bytes:
    """A cell whose indices do not spell an attribute is read by its colours, and the darker becomes the paper."""
    kept = indexing.kept_indices(picture, Palette(PALETTE))
    shown = tiles.from_sheet(_colours(picture), (8, 8))
    before = None if original is None else _cells(original)
    bits = np.zeros((768, 8, 8), np.uint8)
    attributes = np.zeros(768, np.uint8)
    for k, cell in enumerate([None] * 768 if kept is None else tiles.from_sheet(kept, (8, 8))):
        if (
            (cell is None or _attribute(cell) is None)
            and before is not None
            and (PALETTE[before[k]] == COLOURS[shown[k]]).all()
        ):
            cell = before[k]
        attribute = None if cell is None else _attribute(cell)
        if cell is not None and attribute is not None:
            bits[k], attributes[k] = cell & 1, attribute
            continue
        colours = sorted(set(shown[k].flat), key=lambda colour: colour & 7)
        if len(colours) > 2 or len({colour >> 3 for colour in colours if colour}) > 1:
            fault = "more than two colours" if len(colours) > 2 else "a bright and a normal colour"
            raise DataError(f"the 8x8 cell at pixel ({k % 32 * 8}, {k // 32 * 8}) has {fault}")
        bits[k] = shown[k] != colours[0]
        attributes[k] = (colours[0] & 7) << 3 | colours[-1] & 7 | (colours[-1] & 8) << 3
    return zx_screen.from_cells(np.packbits(bits, axis=2), attributes)


def _cells(screen: Bytes) -> Pixels:
    white_ink = bytes(screen[: zx_screen.BITMAP_SIZE]) + b"\x07" * (len(screen) - zx_screen.BITMAP_SIZE)
    bits = tiles.from_sheet(zx_screen.to_pixels(white_ink) & np.uint8(1), (8, 8))
    attributes = np.frombuffer(screen, np.uint8)[zx_screen.BITMAP_SIZE :]
    cells = np.asarray(attributes[:, None, None] << 1 | bits, np.uint8)
    cells[:, 0, 0] ^= FLASH_MARKS[bits[:, 0, 0]] * (attributes >> 7)
    return cells


def _attribute(cell: Pixels) -> int | None:
    first, *others = cell.reshape(-1).tolist()
    attribute: int = others[0] >> 1
    if all(index >> 1 == attribute for index in others):
        return {attribute: attribute, attribute ^ int(FLASH_MARKS[first & 1]) >> 1: attribute | 128}.get(first >> 1)
    return None


def _colours(picture: Image.Image) -> Pixels:
    """Indices into the Spectrum's own palette. Black, which it has twice, is always 0."""
    rgba = np.array(picture.convert("RGBA"))
    rgb = rgba[..., :3]
    level = rgb.max(axis=2, keepdims=True)
    pure = ((rgb == 0) | (rgb == level)).all(axis=2, keepdims=True)
    rgb[pure & np.isin(rgb, zx_screen.NORMAL_LEVELS)] = zx_screen.NORMAL
    found = indexing.indices(Image.fromarray(rgba), Palette(np.delete(COLOURS, 8, axis=0)))
    return np.asarray(found + (found >= 8), np.uint8)
