"""Turns pictures into screens, changing as little as it can from one frame to the next.

A cell is converted from its own pixels alone, and the dither pattern is fixed to the screen. A cell whose pixels
have only flickered since it was last converted is left as it is. One that looks again as it did in the first frame
gets that frame's bytes back, so that a loop does not end with a heap of invisible changes to undo.
"""

from copy import deepcopy
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from retropack.graphics.zx_screen import PALETTE, Pixels, from_cells, to_pixels

Numbers = NDArray[np.int32]

COLOURS = np.array(PALETTE, np.int32)
WEIGHTS = np.array([3, 4, 2], np.int32)  # of red, green and blue in a distance
LUMA = np.array([299, 587, 114], np.int32)
WHITE_ON_BLACK = 0x47
# The pairs that a cell can hold. Ties go to the first, so black and white pictures use one attribute throughout.
PAIRS = [(8, 15)] + [
    (bright + paper, bright + ink)
    for bright in (8, 0)
    for paper, ink in combinations(range(8), 2)
    if (bright, paper, ink) != (8, 0, 7)
]
PAPER, INK = np.array(PAIRS).T
ATTRIBUTES = ((INK & 8) << 3 | (PAPER & 7) << 3 | INK & 7).astype(np.uint8)
SPANS = (((COLOURS[INK] - COLOURS[PAPER]) ** 2) @ WEIGHTS).astype(np.int32)
# How far a pixel, and the cell's mean, may stray before the cell counts as changed.
PIXEL_NOISE, MEAN_NOISE = 24, 4


def _bayer() -> Numbers:
    """The threshold of each of a cell's 64 pixels, in 128ths."""
    matrix = np.zeros((1, 1), np.int32)
    for _ in range(3):
        matrix = np.block([[4 * matrix, 4 * matrix + 2], [4 * matrix + 3, 4 * matrix + 1]])
    # The extremes are drawn in, or nearly flat colours would be specked with stray dots.
    return np.clip(2 * matrix.reshape(64) + 1, 9, 119)


class Converter:
    """Converts the frames of one animation, in order."""

    def __init__(self, mono: bool, dither: bool, interlace: bool) -> None:
        self.fields = [_Field(mono, dither) for _ in range(2 if interlace else 1)]
        self.source = np.full((768, 64, 3), -256, np.int32)  # what each cell was last converted from
        self.opening_source = self.source.copy()
        self.opening_fields: list[_Field] = []

    def convert(self, picture: Pixels) -> tuple[bytes, ...]:
        cells = _cells(picture)
        changed = np.flatnonzero(_differ(cells, self.source))
        novel = _differ(cells[changed], self.opening_source[changed])
        moved, back = changed[novel], changed[~novel]
        self.source[moved], self.source[back] = cells[moved], self.opening_source[back]
        for field, opening in zip(self.fields, self.opening_fields, strict=False):
            field.restore(opening, back)
        screens = [self.fields[0].convert(cells, moved)]
        for field in self.fields[1:]:
            # The eye averages the fields, so the second makes up for what the first got wrong.
            screens.append(field.convert(np.clip(2 * cells - _cells(COLOURS[to_pixels(screens[0])]), 0, 255), moved))
        if not self.opening_fields:
            self.opening_source, self.opening_fields = cells, deepcopy(self.fields)
        return tuple(screens)


def _cells(picture: Pixels | Numbers) -> Numbers:
    return picture.reshape(24, 8, 32, 8, 3).swapaxes(1, 2).reshape(768, 64, 3).astype(np.int32)


def _differ(cells: Numbers, others: Numbers) -> NDArray[np.bool_]:
    change = cells - others
    jumped = np.abs(change).max(axis=(1, 2)) > PIXEL_NOISE
    drifted = np.abs(np.einsum("cpk->ck", change)).max(axis=1) > 64 * MEAN_NOISE
    return np.asarray(jumped | drifted)


class _Field:
    def __init__(self, mono: bool, dither: bool) -> None:
        self.mono = mono
        self.dither = dither
        self.thresholds = _bayer() if dither else np.full(64, 64, np.int32)
        self.lines = np.zeros((768, 8), np.uint8)
        self.attributes = np.full(768, WHITE_ON_BLACK, np.uint8)
        self.pairs = np.zeros(768, np.intp)

    def restore(self, other: "_Field", which: NDArray[np.intp]) -> None:
        self.lines[which] = other.lines[which]
        self.attributes[which] = other.attributes[which]
        self.pairs[which] = other.pairs[which]

    def convert(self, cells: Numbers, moved: NDArray[np.intp]) -> bytes:
        if self.mono:
            self.lines[moved] = np.packbits(cells[moved] @ LUMA >= 2000 * self.thresholds, axis=1)
        else:
            for at in range(0, len(moved), 32):  # a few cells at a time stay in the cache
                self._colour(cells, moved[at : at + 32])
        return from_cells(self.lines, self.attributes)

    def _colour(self, cells: Numbers, moved: NDArray[np.intp]) -> None:
        """Choose two colours for each cell. The arithmetic is on integers, so that every machine agrees."""
        rows = np.arange(len(moved))
        pixels = cells[moved]
        distances = np.zeros((len(moved), 16, 64), np.int32)
        for channel, weight in enumerate(WEIGHTS):
            distances += weight * (pixels[:, None, :, channel] - COLOURS[:, channel, None]) ** 2
        paper, ink = distances[:, PAPER], distances[:, INK]
        spans = SPANS[:, None]
        along = paper - ink + spans  # 0 at the paper's colour, twice the span at the ink's
        if self.dither:
            # The distance to the best mix of the two, plus an eighth of the graininess of that mix.
            share = np.clip(32 * along // spans, 0, 64)
            errors = paper - (share * along >> 6) + ((7 * share + 64) * share >> 3) * (spans >> 4) // 256
        else:
            errors = np.minimum(paper, ink)
        totals = errors.sum(axis=2)
        kept = totals[rows, self.pairs[moved]] == totals.min(axis=1)
        pairs = np.where(kept, self.pairs[moved], totals.argmin(axis=1))
        lines = np.packbits(64 * along[rows, pairs] >= self.thresholds * spans[pairs], axis=1)
        # Ink and paper may change places, if that leaves more of the cell's bytes alone.
        plain = ATTRIBUTES[pairs]
        swapped = plain & 0x40 | (plain & 7) << 3 | plain >> 3 & 7
        before = self.lines[moved]
        swap = np.where(kept, self.attributes[moved] == swapped, (~lines != before).sum(1) < (lines != before).sum(1))
        self.lines[moved] = np.where(swap[:, None], ~lines, lines)
        self.attributes[moved] = np.where(swap, swapped, plain)
        self.pairs[moved] = pairs
