"""How well a map fits some tiles, and a palette some pixels. The right ones make a smooth picture."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from retropack.graphics import tilemaps
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.layouts import Entries
from retropack.graphics.scenes import ARRANGEMENTS

MOST_SEAMS = 1024


def seams(grid: Values, tiles: Pixels, entries: Entries, down: bool) -> float:
    """How well each cell goes on into the next one across, or `down`.

    That is 0 if no better than into any cell, and 1 if as well as pixels go on within a tile.
    """
    first, second = (grid[:-1], grid[1:]) if down else (grid[:, :-1], grid[:, 1:])
    pairs = np.unique((first << 16 | second)[(first != second) & (first >= 0) & (second >= 0)])
    pairs = pairs[:: 1 + len(pairs) // MOST_SEAMS]
    if len(pairs) < 4:
        return 0
    one, other = (tilemaps.draw(words, tiles, entries, 8) for words in (pairs >> 16, pairs & 0xFFFF))
    if not down:
        one, other = one.swapaxes(1, 2), other.swapaxes(1, 2)
    chance = np.mean([(one[:, -1] == np.roll(other[:, 0], len(pairs) * k // 7 + 1, 0)).mean() for k in (2, 3, 5)])
    within = (one[:, 1:] == one[:, :-1]).mean()
    fit = ((one[:, -1] == other[:, 0]).mean() - chance) / max(0.05, within - chance)
    return float(min(1, fit)) * len(pairs) / (len(pairs) + 12)  # a few seams may fit by luck


def shapes(words: Values, likely: int, entries: Entries) -> Iterator[tuple[int, str, Values]]:
    """The widths and arrangements that a map may have, the `likely` width first, each with its grid of entries."""
    count = len(words)
    ways = [(width, "rows") for width in dict.fromkeys([likely, *range(8, min(257, count // 2))]) if count % width == 0]
    if entries.block == (32, 32) and count in (2048, 4096):
        ways.append((64, "screens"))
    for width, arrangement in ways:
        yield width, arrangement, words[ARRANGEMENTS[arrangement](count, width)]


def picture_width(tiles: Pixels) -> int | None:
    """How many tiles across make the rows of a sheet go on into each other, if the tiles are cut from a picture."""
    sheet = tiles[:MOST_SEAMS]
    widths = range(2, min(65, len(sheet) // 2 + 1))
    if len(widths) < 4:
        return None
    down, across = (_goes_on(turned, [1, *widths]) for turned in (sheet, sheet.swapaxes(1, 2)))
    cut = down[1:].max() > max(0.55, down[0] + 0.2) and across[0] > max(0.55, across[1:].max() + 0.1)
    return widths[int(down[1:].argmax())] if cut else None


def _goes_on(tiles: Pixels, distances: Sequence[int]) -> NDArray[np.float64]:
    """For each distance, how well the last row of a tile goes on into the tile so far on. The scale is as for seams."""
    last = tiles[:, -1]
    detailed = np.flatnonzero((last != last[:, :1]).any(axis=1)[: len(tiles) - 1])
    if len(detailed) < 8:
        return np.zeros(len(distances))
    following = tiles[np.minimum(detailed + np.array(distances)[:, None], len(tiles) - 1), 0]
    alike = (following == last[detailed]).mean(axis=(1, 2))
    chance, within = np.median(alike), (last == tiles[:, -2])[detailed].mean()
    return np.asarray((alike - chance) / max(0.15, within - chance))


class Neighbours:
    """Which palette indices a picture uses, and which of them touch. Pixels are [..., row, column]."""

    def __init__(self, pixels: Pixels) -> None:
        values = pixels.astype(np.uint16)
        touching = sum(
            np.bincount((one << 8 | other).reshape(-1), minlength=1 << 16).reshape(256, 256)
            for one, other in ((values[..., 1:], values[..., :-1]), (values[..., 1:, :], values[..., :-1, :]))
        )
        self.used = np.flatnonzero(np.bincount(pixels.reshape(-1)))
        # A square root keeps the commonest edges from deciding alone.
        self.touching = np.sqrt((touching + np.transpose(touching))[np.ix_(self.used, self.used)])
        np.fill_diagonal(self.touching, 0)
        shares = self.touching.sum(axis=1)
        self.by_chance = np.outer(shares, shares)
        np.fill_diagonal(self.by_chance, 0)

    def smoothness(self, colours: Pixels) -> float | None:
        """0 if the colours that touch are no nearer than any two, and up to 1. None if too many of them are equal."""
        rgb = colours[self.used].astype(np.float32)
        distinct = len({bytes(colour) for colour in colours[self.used]}) / len(self.used)
        if distinct < 0.6 or len(self.used) < 2:
            return None
        squares = (rgb * rgb).sum(axis=1)
        apart = np.sqrt(np.maximum(0, squares[:, None] + squares - 2 * rgb @ rgb.T))
        met, expected = ((apart * pairs).sum() / max(1, pairs.sum()) for pairs in (self.touching, self.by_chance))
        return float(1 - met / max(1, expected) - (1 - distinct) / 2)
