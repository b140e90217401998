"""Changes the colours of cells that cannot fit, as little as possible. The measure is the squared distance in RGB."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retropack.core.buffers import ints
from retropack.graphics.colours import Values, to_numbers
from retropack.graphics.converting import loops
from retropack.graphics.converting.cells import Cells, to_ints
from retropack.graphics.converting.packing import Colours, Packer
from retropack.graphics.converting.rgb import CLEAR, rounded, to_parts
from retropack.graphics.converting.settings import Settings

ROUNDS = 12  # of fitting the palettes to the cells
SAMPLE = 1 << 14  # about so many pixels are shown to Pillow's quantisers
PIXEL_ART = 512  # a picture with more colours is not worth packing before it is reduced


def to_colours(cells: Cells, count: int, settings: Settings) -> Values:
    """The cells' pixels in `count` colours, beside transparency."""
    quantiser = _Quantiser(cells, None, settings)
    return quantiser.pixels([quantiser.best_palette(np.ones(len(cells.pixels), bool), count)])


def to_nearest(cells: Cells, palettes: Sequence[Colours]) -> Values:
    """Each cell in the palette that suits it best."""
    solid = [np.array(sorted(palette - {CLEAR}), np.int64) for palette in palettes]
    return _Matcher(cells).pixels(solid) if any(map(len, solid)) else cells.pixels


def to_palettes(cells: Cells, zero: int | None, settings: Settings) -> tuple[Values, list[Colours]]:
    """Pixels that fit the palettes that there are, and each palette's colours other than `zero`."""
    quantiser = _Quantiser(cells, None if zero == CLEAR else zero, settings)
    size, count = settings.row - (zero == CLEAR), settings.max_palettes
    starts = [quantiser.start_by_average(count, size)]
    if count > 1 and len(quantiser.colours) <= PIXEL_ART:
        starts.append(quantiser.start_by_packing(count, size))
    ends = [quantiser.improved(start, count, size) for start in starts]
    palettes = min(ends, key=lambda end: int(quantiser.errors(end).min(axis=0) @ cells.counts))
    pixels, rows = quantiser.pixels(palettes), quantiser.errors(palettes).argmin(axis=0)
    return pixels, [frozenset(np.unique(pixels[rows == row]).tolist()) - {zero} for row in np.unique(rows)]


def _rgb(colours: Values) -> Values:
    return to_parts(colours)[..., :3].astype(np.int64)


def _nearest(colours: Values, palette: Values) -> tuple[Values, Values]:
    """For each colour, the place of the nearest in the palette, and the squared distance to it."""
    ours, theirs = to_ints(np.maximum(colours, 0)), to_ints(np.maximum(palette, 0))
    places, distances = ints(len(ours)), ints(len(ours))
    loops.nearest(ours, theirs, places, distances)
    return np.array(places, np.int64), np.array(distances, np.int64)


class _Matcher:
    """Draws cells in palettes, which are arrays of colours. Transparent pixels stay as they are."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.colours, where = np.unique(cells.pixels.ravel(), return_inverse=True)
        self.where = where.reshape(len(cells.pixels), -1)
        self.solid = self.colours != CLEAR

    def errors(self, palettes: Sequence[Values]) -> Values:
        """For each palette, the error of each cell that is drawn in it."""
        far = np.full(len(self.colours), 1 << 20)
        distances = [_nearest(self.colours, palette)[1] if len(palette) else far for palette in palettes]
        return np.array([(distance * self.solid)[self.where].sum(axis=1) for distance in distances])

    def pixels(self, palettes: Sequence[Values]) -> Values:
        palettes = [palette for palette in palettes if len(palette)]
        table = np.array([palette[_nearest(self.colours, palette)[0]] for palette in palettes])
        table[:, ~self.solid] = CLEAR
        rows = self.errors(palettes).argmin(axis=0)
        return np.asarray(table[rows[:, None], self.where]).reshape(self.cells.pixels.shape)


class _Quantiser(_Matcher):
    """Makes palettes too. Each begins with the colour `backdrop`, if there is one."""

    def __init__(self, cells: Cells, backdrop: int | None, settings: Settings) -> None:
        super().__init__(cells)
        self.fixed = np.array([] if backdrop is None else [backdrop], np.int64)
        self.kind = settings.colours
        self.counts = cells.counts
        # Once the number of colours is within its limit, no new one may be mixed.
        self.closed = settings.max_colours is not None and self.solid.sum() <= settings.max_colours

    def best_palette(self, members: NDArray[np.bool_], size: int) -> Values:
        """For some of the cells. One of Pillow's quantisers suits photographs, and the other keeps rare colours."""
        colours, counts = self._histogram(members)
        if not len(colours):
            return self.fixed
        repeats = -(-counts * min(SAMPLE, counts.sum()) // counts.sum())
        sample = Image.fromarray(to_parts(colours)[:, :3].repeat(repeats, axis=0)[None])
        palettes = []
        for method in (Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE):
            found = sample.quantize(min(256, size - len(self.fixed)), method).getpalette() or []
            palette = np.append(self.fixed, self._allowed(to_numbers(np.array(found, np.uint8).reshape(-1, 3))))[:size]
            for _ in range(ROUNDS // 2):
                palette = self._refined(palette, colours, counts, size)
            palettes.append(palette)
        return min(palettes, key=lambda palette: int(_nearest(colours, palette)[1] @ counts))

    def start_by_average(self, count: int, size: int) -> list[Values]:
        """A palette for each group of cells with a similar average colour."""
        groups = np.zeros(len(self.where), np.uint8)
        if count > 1:
            totals = _rgb(self.colours)[self.where].sum(axis=1)
            averages = totals // np.maximum(1, self.solid[self.where].sum(axis=1, keepdims=True))
            groups = np.asarray(Image.fromarray(averages.astype(np.uint8)[None]).quantize(count))[0]
        return [self.best_palette(groups == group, size) for group in np.unique(groups)]

    def start_by_packing(self, count: int, size: int) -> list[Values]:
        """The most used palettes of an exact packing, which leave most of a picture that nearly fits unchanged."""
        room = size - len(self.fixed)
        sets = [frozenset(cell) - {CLEAR, *self.fixed.tolist()} for cell in self.colours[self.where].tolist()]
        packer = Packer([frozenset(), *(colours for colours in sets if len(colours) <= room)], room)
        if len(packer) <= 2 * count:
            packer.search(10, count)
        users = {
            palette: int(self.counts[[colours <= palette for colours in sets]].sum()) for palette in packer.palettes
        }
        kept = sorted(users, key=lambda palette: -users[palette])[:count]
        return [np.append(self.fixed, np.array(sorted(palette), np.int64)) for palette in kept]

    def improved(self, palettes: list[Values], count: int, size: int) -> list[Values]:
        """By turns, each cell takes its best palette, and each palette is fitted to its cells."""
        for _ in range(ROUNDS if count > 1 else 0):
            errors = self.errors(palettes)
            while len(palettes) < count and (worst := errors.min(axis=0) * self.counts).any():
                palettes = [*palettes, self.best_palette(np.arange(len(worst)) == worst.argmax(), size)]
                errors = np.concatenate([errors, self.errors(palettes[-1:])])
            rows = errors.argmin(axis=0)
            palettes = [self._refined(palettes[row], *self._histogram(rows == row), size) for row in np.unique(rows)]
        return palettes

    def _histogram(self, members: NDArray[np.bool_]) -> tuple[Values, Values]:
        weights = self.counts[members].repeat(self.where.shape[1])
        counts = np.bincount(self.where[members].ravel(), weights, len(self.colours)).astype(np.int64) * self.solid
        return self.colours[counts > 0], counts[counts > 0]

    def _allowed(self, colours: Values) -> Values:
        if self.closed:
            return np.asarray(self.colours[self.solid][_nearest(colours, self.colours[self.solid])[0]])
        return rounded(colours, self.kind)

    def _refined(self, palette: Values, colours: Values, counts: Values, size: int) -> Values:
        """Each entry moves to the middle of the pixels that it stands for. Free places go to the worst colours."""
        if not len(colours):
            return palette
        palette = palette if len(palette) else colours[:1]
        places = _nearest(colours, palette)[0]
        weights = np.bincount(places, counts, len(palette))
        sums = np.stack([np.bincount(places, counts * part, len(palette)) for part in _rgb(colours).T], axis=1)
        moving = (weights > 0) & (np.arange(len(palette)) >= len(self.fixed))
        middles = to_numbers(np.rint(sums[moving] / weights[moving, None]).astype(np.uint8))
        moved = np.setdiff1d(self._allowed(middles), self.fixed) if len(middles) else middles
        palette = np.append(self.fixed, moved)
        distances = _nearest(colours, palette)[1]
        while len(palette) < size and distances.any():
            palette = np.append(palette, colours[(distances * counts).argmax()])
            distances = np.minimum(distances, _nearest(colours, palette[-1:])[1])
        return palette
