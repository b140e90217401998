"""Turns pictures into screens, changing as little as it can from one frame to the next.

A cell of 8x8 pixels is converted from its own pixels alone, and the dither pattern is fixed to the screen. A cell whose
pixels have only flickered since it was last converted is left as it is. One that looks again as it did in the first
frame gets that frame's bytes back, so that a loop does not end with a heap of invisible changes to undo.
"""

from itertools import combinations
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from retropack.graphics.zx_screen import HEIGHT, PALETTE, WIDTH, Pixels, from_cells
from retropack.spectrum import sam_screen
from retropack.spectrum.animation import Reading
from retropack.spectrum.colours import KEYS, SHARES, Keys, Mixer, keys_of
from retropack.spectrum.dithers import thresholds

Cells: TypeAlias = NDArray[np.int16]  # by cell, pixel and channel
Item = TypeVar("Item", bound=np.generic)

COLOURS = np.array(PALETTE, np.int16)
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
PAIR_HUES = (1 << (PAPER & 7) | 1 << (INK & 7)).astype(np.uint8)
FORBIDDEN = 1 << 28
LOYALTY = 16  # a cell keeps its pair unless another's error is lower by more than one part in this many
# How far a pixel, and the cell's mean, may stray before the cell counts as changed.
PIXEL_NOISE, MEAN_NOISE = 24, 4


class Converter:
    """Converts the frames of one animation, in order. With a `palette`, they become the SAM Coupé's screens."""

    def __init__(self, reading: Reading, palette: tuple[int, ...] = ()) -> None:
        self.painter = _Mode4(reading, palette) if palette else _Attributes(reading)
        self.source = np.full((768, 64, 3), -256, np.int16)  # what each cell was last converted from
        self.opening: tuple[Cells, Pixels] = self.source.copy(), self.painter.state.copy()
        self.first = True

    def convert(self, picture: Pixels) -> tuple[bytes, ...]:
        cells = _cells(picture).astype(np.int16)
        opening_source, opening_state = self.opening
        changed = np.flatnonzero(_differ(cells, self.source))
        novel = _differ(cells[changed], opening_source[changed])
        moved, back = changed[novel], changed[~novel]
        self.source[moved], self.source[back] = cells[moved], opening_source[back]
        self.painter.state[back] = opening_state[back]
        self.painter.paint(cells[moved], moved)
        if self.first:
            self.opening, self.first = (cells, self.painter.state.copy()), False
        return self.painter.screens()


def _cells(picture: NDArray[Item]) -> NDArray[Item]:
    return picture.reshape(24, 8, 32, -1).swapaxes(1, 2).reshape(768, 64, *picture.shape[2:])


def _differ(cells: Cells, others: Cells) -> NDArray[np.bool_]:
    change = cells - others
    jumped = np.abs(change).max(axis=(1, 2)) > PIXEL_NOISE
    calm = np.flatnonzero(~jumped & change.any(axis=(1, 2)))
    jumped[calm] = np.abs(np.einsum("cpk->ck", change[calm])).max(axis=1) > 64 * MEAN_NOISE
    return np.asarray(jumped)


class _Attributes:
    """Spectrum screens. `state` holds, by cell and field, eight lines, the attribute and the number of its pair."""

    def __init__(self, reading: Reading) -> None:
        self.mono = reading.mono
        self.thresholds = _cells(thresholds(reading.pattern))
        self.mixer = Mixer(PALETTE, PAIRS, reading.pattern is not None, True)
        self.state = np.zeros((768, 2 if reading.interlace else 1, 10), np.uint8)
        self.state[..., 8] = WHITE_ON_BLACK

    def screens(self) -> tuple[bytes, ...]:
        return tuple(from_cells(field[:, :8], field[:, 8]) for field in self.state.swapaxes(0, 1))

    def paint(self, cells: Cells, moved: Keys) -> None:
        hues = None
        for field in self.state.swapaxes(0, 1):
            if self.mono:
                field[moved, :8] = np.packbits(cells @ LUMA >= 2000 * self.thresholds[moved], axis=1)
            else:
                keys = keys_of(cells)
                self.mixer.learn(keys)
                hues = np.bitwise_or.reduce(self.mixer.hues[keys], axis=1) if hues is None else hues
                field[moved] = self._colour(keys, hues, self.thresholds[moved], field[moved])
            if self.state.shape[1] > 1:
                # The eye averages the fields, so the second makes up for what the first got wrong.
                attributes = field[moved, 8:9]
                shown = np.where(np.unpackbits(field[moved, :8], axis=1), attributes, attributes >> 3) & 7
                cells = np.clip(2 * cells - COLOURS[shown | attributes >> 3 & 8], 0, 255)

    def _colour(self, keys: Keys, hues: Pixels, thresholds: NDArray[np.int32], before: Pixels) -> Pixels:
        """Choose two colours for each cell, from the hues that its pixels have."""
        totals = np.where(PAIR_HUES & ~hues[:, None], FORBIDDEN, 0).astype(np.int32)
        for pixel in keys.T:
            totals += self.mixer.errors.take(pixel, axis=0)
        least = totals.min(axis=1)
        kept = totals[np.arange(len(keys)), before[:, 9]] <= least + least // LOYALTY
        pairs = np.where(kept, before[:, 9], totals.argmin(axis=1))
        shares = self.mixer.shares.take(keys * len(PAIRS) + pairs[:, None])
        lines = np.packbits(shares * np.uint8(128 // SHARES) >= thresholds, axis=1)
        # Ink and paper may change places, if that leaves more of the cell's bytes alone.
        plain = ATTRIBUTES[pairs]
        swapped = plain & 0x40 | (plain & 7) << 3 | plain >> 3 & 7
        fewer = (~lines != before[:, :8]).sum(axis=1) < (lines != before[:, :8]).sum(axis=1)
        swap = np.where(kept, before[:, 8] == swapped, fewer)
        after = np.where(swap[:, None], ~lines, lines), np.where(swap, swapped, plain), pairs
        return np.column_stack(after).astype(np.uint8)


class _Mode4:
    """The SAM Coupé's screens, where each pixel has its own best pair. `state` holds the pixels, by cell."""

    def __init__(self, reading: Reading, palette: tuple[int, ...]) -> None:
        distinct = sorted(map(palette.index, set(palette)))
        self.pairs = np.array([*combinations(distinct, 2)] or [(0, 0)], np.uint8)
        self.mixer = Mixer(sam_screen.COLOURS[list(palette)], self.pairs.tolist(), reading.pattern is not None, False)
        self.thresholds = _cells(thresholds(reading.pattern))
        self.best = np.zeros((KEYS, 3), np.uint8)  # by key: two colours, and the second's share in 128ths
        self.state = np.zeros((768, 64), np.uint8)

    def screens(self) -> tuple[bytes, ...]:
        return (sam_screen.from_pixels(self.state.reshape(24, 32, 8, 8).swapaxes(1, 2).reshape(HEIGHT, WIDTH)),)

    def paint(self, cells: Cells, moved: Keys) -> None:
        keys = keys_of(cells)
        new = self.mixer.learn(keys)
        pair = self.mixer.errors[new].argmin(axis=1)
        self.best[new, :2], self.best[new, 2] = self.pairs[pair], self.mixer.shares[new, pair] * (128 // SHARES)
        best = self.best.take(keys, axis=0)
        self.state[moved] = np.where(best[..., 2] >= self.thresholds[moved], best[..., 1], best[..., 0])
