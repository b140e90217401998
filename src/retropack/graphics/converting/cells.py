"""Cuts pictures into cells, and keeps each distinct cell once.

A colour is a number 0xRRGGBB, already rounded to what the console shows, or CLEAR.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PIL import Image

from retropack.core.errors import DataError, Error
from retropack.graphics import colours, png, tiles
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.converting.settings import Settings
from retropack.graphics.indexing import first_of
from retropack.graphics.layouts import Layout

CLEAR = -1
UNUSED = -2  # a place in a palette that no cell needs


class Picture(NamedTuple):
    name: str  # for messages; empty if there is only one picture
    image: Image.Image


class Cells(NamedTuple):
    pixels: Values  # [cell, row, column], in the order in which the cells first appear
    grids: list[Values]  # for each picture, the cell at each place
    names: list[str]

    @property
    def counts(self) -> Values:
        return np.bincount(np.concatenate(self.grids, axis=None), minlength=len(self.pixels))

    def histogram(self) -> tuple[Values, Values]:
        """The colours, and how many pixels of the pictures have each."""
        found, where = np.unique(self.pixels.ravel(), return_inverse=True)
        return found, np.bincount(where, self.counts.repeat(self.pixels[0].size)).astype(np.int64)

    def place(self, cell: int, x: int = 0, y: int = 0) -> str:
        """Where a cell first appears, or its pixel (x, y)."""
        name, grid = next(pair for pair in zip(self.names, self.grids, strict=True) if (pair[1] == cell).any())
        column, row = first_of(grid == cell)
        _, height, width = self.pixels.shape
        return f"pixel ({column * width + x}, {row * height + y})" + (f" of {name}" if name else "")


class Indexed(NamedTuple):
    """The cells as the console draws them."""

    palettes: Values  # [palette, index]
    rows: Values  # each cell's palette
    pixels: Pixels  # each cell's indices

    def drawn(self, backdrop: bool) -> Values:
        shown = self.palettes[self.rows[:, None, None], self.pixels]
        return np.where(self.pixels == 0, self.palettes[0, 0], shown) if backdrop else shown


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Says in any error which picture it is about."""
    try:
        yield
    except Error as error:
        if name:
            error.args = (f"{name}: {error.args[0]}",)
        raise


def to_numbers(rgb: Pixels) -> Values:
    return np.asarray(rgb[..., :3] @ np.array([1 << 16, 1 << 8, 1]), np.int64)


def to_parts(numbers: Values) -> Pixels:
    """Red, green, blue and alpha. What is no colour is black."""
    parts = np.maximum(numbers, 0)[..., None] >> np.array([16, 8, 0, 0])
    parts[..., 3] = np.where(numbers == CLEAR, 0, 255)
    return np.asarray(parts, np.uint8)


def stored(rgba: Pixels, kind: Layout) -> Values:
    """The console's values for a list of colours."""
    return colours.without_marks(colours.from_rgb(rgba[:, : len(kind.parts)], kind), kind)


def rounded(numbers: Values, kind: Layout) -> Values:
    """A list of colours as the console shows them."""
    return np.where(numbers < 0, numbers, to_numbers(colours.to_rgb(stored(to_parts(numbers), kind), kind)))


def distinct(items: Values | Pixels) -> tuple[Values, Values]:
    """Where each distinct item first appears, in that order, and which of them each item is."""
    flat = np.ascontiguousarray(items).reshape(len(items), -1)
    if flat.shape[1] > 1:
        known: dict[bytes, int] = {}
        numbers = np.array([known.setdefault(item.tobytes(), len(known)) for item in flat])
        return np.unique(numbers, return_index=True)[1], numbers
    _, first, where = np.unique(flat[:, 0], return_index=True, return_inverse=True)
    return np.sort(first), first.argsort().argsort()[where]


def cut(sheets: Sequence[Values], names: Sequence[str], settings: Settings) -> Cells:
    """`sheets` hold a number for each pixel of each picture."""
    width, height = settings.layout.tile
    for name, sheet in zip(names, sheets, strict=True):
        with naming(name):
            check_shape(sheet.shape[1], sheet.shape[0], settings)
    pieces = [tiles.from_sheet(sheet, (width, height)) for sheet in sheets]  # type: ignore[arg-type]
    everything = np.concatenate(pieces)
    first, numbers = distinct(everything)
    parts = np.split(numbers, np.cumsum([len(piece) for piece in pieces])[:-1])
    grids = [part.reshape(len(sheet) // height, -1) for part, sheet in zip(parts, sheets, strict=True)]
    return Cells(everything[first].astype(np.int64), grids, list(names))


def check_shape(width: int, height: int, settings: Settings) -> None:
    across, down = (max(1, 8 // settings.layout.bits), 1) if settings.bitmap else settings.layout.tile
    if width % across or height % down:
        what = "bytes" if settings.bitmap else "frames" if settings.sprite else "tiles"
        raise DataError(
            f"the picture is {width}x{height}, which is not whole {what} of {across}x{down} pixels; "
            f"make it {width + -width % across}x{height + -height % down}"
        )


def read(pictures: Sequence[Picture], settings: Settings) -> tuple[Cells, list[str]]:
    """The cells in the console's colours, and warnings."""
    sheets = [png.rgba(picture.image).view(">u4")[..., 0] for picture in pictures]
    cells = cut(sheets, [picture.name for picture in pictures], settings)
    alpha = cells.pixels & 255
    if not settings.reduce and (partly := (alpha > 0) & (alpha < 255)).any():
        cell, y, x = map(int, np.argwhere(partly)[0])
        raise DataError(
            f"{cells.place(cell, x, y)} is partly transparent, which the console cannot show; "
            "make it clear or solid, or ask to reduce the picture"
        )
    found, where = np.unique(np.where(alpha < 128, CLEAR, cells.pixels >> 8).ravel(), return_inverse=True)
    found, warnings = without_key(found, settings)
    shown = rounded(found, settings.colours)
    before, after = (len(np.unique(numbers[numbers != CLEAR])) for numbers in (found, shown))
    if after < before and not settings.reduce:
        warnings.append(f"{before:,} colours become {after:,}, since the console shows some of them alike")
    pixels = shown[where].reshape(cells.pixels.shape)
    first, numbers = distinct(pixels)
    return Cells(pixels[first], [numbers[grid] for grid in cells.grids], cells.names), warnings


def without_key(numbers: Values, settings: Settings) -> tuple[Values, list[str]]:
    """Makes the transparent colour CLEAR. One that only looks like it on the console counts if none is exact."""
    if settings.key is None:
        return numbers, []
    keyed = numbers == settings.key
    if not keyed.any():
        keyed = rounded(numbers, settings.colours) == rounded(np.array([settings.key]), settings.colours)
    warnings = [] if keyed.any() else [f"no pixel has the transparent colour #{settings.key:06X}"]
    return np.where(keyed, CLEAR, numbers), warnings
