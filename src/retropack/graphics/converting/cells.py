"""Cuts pictures into cells, and keeps each distinct cell once.

A colour is a number 0xRRGGBB, already rounded to what the console shows, or CLEAR.
"""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retropack.core.buffers import Ints
from retropack.core.errors import DataError, Error
from retropack.graphics import png, tiles
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.converting.rgb import CLEAR, rounded, without_key
from retropack.graphics.converting.settings import Settings
from retropack.graphics.indexing import first_of

OR_REDUCE = "or ask to reduce the picture"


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

    @property
    def has_clear(self) -> bool:
        return bool((self.pixels == CLEAR).any())

    def histogram(self) -> tuple[Values, Values]:
        """The colours, and how many pixels of the pictures have each."""
        found, where = np.unique(self.pixels.ravel(), return_inverse=True)
        return found, np.bincount(where, self.counts.repeat(self.pixels[0].size)).astype(np.int64)

    def commonest(self) -> list[int]:
        """The colours, beginning with that of the most pixels."""
        found, counts = self.histogram()
        return list(found[np.argsort(-counts, kind="stable")].tolist())

    def colour_sets(self) -> list[frozenset[int]]:
        return list(map(frozenset, self.pixels.reshape(len(self.pixels), -1).tolist()))

    def first(self, faulty: NDArray[np.bool_]) -> tuple[str, tuple[int, int, int]]:
        """The place of the first pixel that is marked, and its subscripts in `pixels`."""
        cell, y, x = map(int, np.argwhere(faulty)[0])
        return self.place(cell, x, y), (cell, y, x)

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

    def drawn(self, backdrop: bool, clear: bool = False) -> Values:
        """The cells' colours. Index 0 is CLEAR with `clear`, or else the first palette's colour 0 with `backdrop`."""
        shown = self.palettes[self.rows[:, None, None], self.pixels]
        if clear or backdrop:
            shown[self.pixels == 0] = CLEAR if clear else self.palettes[0, 0]
        return shown


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Says in any error which picture it is about."""
    try:
        yield
    except Error as error:
        if name:
            error.args = (f"{name}: {error.args[0]}",)
        raise


def to_ints(numbers: Values) -> Ints:
    """A list of numbers as the compiled loops take them."""
    return array("i", numbers.astype(np.intc).tobytes())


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
    pieces = [tiles.from_sheet(sheet, (width, height)) for sheet in sheets]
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


def clear_or_solid(image: Image.Image, settings: Settings) -> Pixels:
    """The picture as RGBA, with an alpha of 0 or 255."""
    rgba = png.rgba(image)
    partly = rgba[..., 3] % 255 > 0
    if not partly.any():
        return rgba
    if not settings.reduce:
        raise DataError(
            f"pixel {first_of(partly)} is partly transparent, which the console cannot show"
            f"{and_others(int(partly.sum()) - 1, 'like it')}; make it clear or solid, {OR_REDUCE}"
        )
    return np.dstack([rgba[..., :3], (rgba[..., 3] >> 7) * np.uint8(255)])


def and_others(count: int, what: str) -> str:
    """For a message that names the first of several faults."""
    return f" ({count:,} more {what})" if count else ""


def read(pictures: Sequence[Picture], settings: Settings) -> tuple[Cells, list[str]]:
    """The cells in the console's colours, and warnings."""
    sheets = []
    for name, image in pictures:
        with naming(name):
            sheets.append(clear_or_solid(image, settings).view(">u4")[..., 0])
    cells = cut(sheets, [picture.name for picture in pictures], settings)
    found, where = np.unique(np.where(cells.pixels & 255, cells.pixels >> 8, CLEAR).ravel(), return_inverse=True)
    found, warnings = without_key(found, settings)
    shown = rounded(found, settings.colours)
    before, after = (len(np.unique(numbers[numbers != CLEAR])) for numbers in (found, shown))
    if after < before and not settings.reduce:
        warnings.append(f"{before:,} colours become {after:,}, since the console shows some of them alike")
    pixels = shown[where].reshape(cells.pixels.shape)
    first, numbers = distinct(pixels)
    return Cells(pixels[first], [numbers[grid] for grid in cells.grids], cells.names), warnings
