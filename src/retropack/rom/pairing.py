"""Finds the tiles that go with a map, and the palette that goes with a picture, whether they are packed or not.

Two things speak for a partner: that it lies near, and that the picture comes out smooth with it.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from retropack.graphics import palettes, tilemaps, tiles
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.guessing import fitting
from retropack.graphics.guessing.kinds import Console, Kind, could_be_colours, kind_of, map_layouts
from retropack.graphics.layouts import LAYOUTS, Entries, entries_of
from retropack.rom.surroundings import Surroundings

STREAMS_EACH_WAY = 4
LEAST_MAP = 128  # in bytes
GOOD_SCREEN, GOOD_PALETTE = 0.7, 0.35  # a partner that scores less is not believed


class Piece(NamedTuple):
    """Data in an image. `place` is what it takes there, and `raw` is what it holds."""

    place: range
    raw: bytes
    kind: Kind
    packed: bool = True


class Screen(NamedTuple):
    score: float
    map: Piece
    tiles: Piece
    layout: str
    first_tile: int
    width: int
    arrangement: str


class Colouring(NamedTuple):
    """The palette's colour number `start` is the picture's index `first`."""

    score: float
    palette: Piece
    first: int
    start: int


class Pairing:
    def __init__(self, streams: Sequence[Piece], surroundings: Surroundings, console: Console) -> None:
        self.around = surroundings
        self.console = console
        self.at = {piece.place.start: piece for piece in streams}
        self.offsets = {
            what: [at for at in sorted(self.at) if self.at[at].kind.what == what] for what in ("tiles", "palette")
        }

    def tiles_for(self, cells: Piece) -> Screen | None:
        entries = entries_of(LAYOUTS[cells.kind.layout])
        count = int(_numbers(cells.raw, entries).max()) + 1
        sizes = {name: count * tiles.tile_bytes(LAYOUTS[name]) for name in self.console.layouts if LAYOUTS[name].tiled}
        near = self._near([cells], "tiles", list(sizes.values()))
        options = [(self.at[at], near[at]) for at in near if at in self.at and self.at[at].kind.what == "tiles"]
        options += [
            (piece, near[at])
            for at in sorted(near, key=lambda at: -near[at])[:8]
            for name, size in sizes.items()
            if (piece := self._unpacked(at, size, Kind("tiles", name, min(16, count))))
        ]
        return self._best([self._screen(cells, sheet, nearness) for sheet, nearness in options])

    def map_for(self, sheet: Piece) -> Screen | None:
        """For tiles that no packed map uses, a map that is stored unpacked."""
        name = sheet.kind.layout
        entries, count = entries_of(LAYOUTS[name]), len(sheet.raw) // tiles.tile_bytes(LAYOUTS[name])
        across, down = (pixels // 8 for pixels in self.console.screen)
        usual = [entries.size * cells for cells in (across * down, 32 * down, 1024, 2048, 4096)]
        screens = []
        near = self.around.near(sheet.place, usual)
        # Most places are ruled out by their first entries, which are looked at all at once.
        data = self.around.image.data
        heads = b"".join(bytes(data[at : at + LEAST_MAP]).ljust(LEAST_MAP, b"\xff") for at in near)
        highest = _numbers(heads, entries).reshape(-1, LEAST_MAP // entries.size).max(axis=1)
        for at in compress(near, highest < count):
            for size in dict.fromkeys([self.around.to_next_place(at), *reversed(usual)]):
                piece = self._unpacked(at, size, Kind("map", name, 32)) if LEAST_MAP <= size <= 0x8000 else None
                numbers = _numbers(piece.raw if piece else b"", entries)
                if piece and numbers.max() < count and count * 0.9 <= np.count_nonzero(np.bincount(numbers)) + 1:
                    screens.append(self._screen(piece, sheet, near[at]))
                    break
        return self._best(screens)

    def palette_for(self, pixels: Pixels, layout: str, parts: Sequence[Piece]) -> Colouring | None:
        """`pixels` are the indices of a picture that is made of these parts."""
        name, row = LAYOUTS[layout].colours or "", 1 << LAYOUTS[layout].bits
        unit = tiles.tile_bytes(LAYOUTS[name])
        picture = fitting.Neighbours(pixels)
        needed = int(picture.used[-1]) + 1
        # A picture that uses only later rows may come with a palette of just those.
        firsts = {0, int(picture.used[picture.used > 0].min(initial=needed - 1)) // row * row}
        found = []
        for at, nearness in self._near(parts, "palette", [16 * unit, 256 * unit]).items():
            for first in firsts:
                for piece, start in self._palettes_at(at, name, needed - first, row):
                    colours = np.zeros((256, 3), np.uint8)
                    given = palettes.console_colours(piece.raw, name)[start:][: 256 - first]
                    colours[first : first + len(given)] = given
                    if (smooth := picture.smoothness(colours)) is not None:
                        # A palette that was made for the picture ends with its last colour.
                        snug = not given[needed - first :].any()
                        shifted = bool(start or (first and not snug))
                        score = smooth + nearness / 2 + 0.15 * piece.packed + 0.1 * snug - 0.15 * shifted
                        found.append(Colouring(score, piece, first, start))
        believed = sorted((each for each in found if each.score >= GOOD_PALETTE), key=lambda each: -each.score)
        return next((each for each in believed[:4] if self._is_as_taken(each.palette)), None)

    def _palettes_at(self, offset: int, name: str, needed: int, row: int) -> Iterator[tuple[Piece, int]]:
        """The palette at an offset, if there is one with enough colours, with each colour that it may be used from."""
        layout = LAYOUTS[name]
        unit = tiles.tile_bytes(layout)
        if piece := self.at.get(offset):
            if piece.kind[:2] == ("palette", name):
                starts = range(0, len(piece.raw) // unit - needed + 1, row)
                yield from ((piece, start) for start in starts[: 16 if needed <= row else 1])
            return
        whole, next_place = unit * (needed + -needed % min(16, row)), self.around.to_next_place(offset)
        size = next_place - next_place % unit if unit * needed <= next_place <= 256 * unit else whole
        piece = self._unpacked(offset, size, Kind("palette", name, tiles.full_width(size // unit, 16)))
        if piece and could_be_colours(tiles.to_values(np.frombuffer(piece.raw, np.uint8), layout), layout):
            yield piece, 0

    def _screen(self, cells: Piece, sheet: Piece, nearness: float) -> Screen | None:
        """The score counts only the seams across, which are the same for every width."""
        named = LAYOUTS[cells.kind.layout].entries
        name = next((each for each in map_layouts([sheet.kind.layout]) if LAYOUTS[each].entries == named), None)
        if name is None:
            return None
        entries, bank = entries_of(LAYOUTS[name]), tiles.unpack(sheet.raw, LAYOUTS[name])
        words = tilemaps.to_words(cells.raw, entries)
        numbers = np.unique(tilemaps.tile_numbers(words, entries))
        # Tiles may be loaded after others, and the map then counts from there.
        first = max(0, int(numbers[-1]) + 1 - len(bank))
        if first and (len(numbers) < 8 or numbers[1] < first):
            return None
        screen = Screen(nearness / 4, cells, sheet, name, first, cells.kind.width or 32, "rows")
        size = len(sheet.raw) if sheet.packed else self.around.to_next_place(sheet.place.start)
        exact = size == (numbers[-1] + 1 - first) * tiles.tile_bytes(LAYOUTS[name])
        fit = fitting.seams(words[None], _bank(screen), entries, down=False)
        return screen._replace(score=screen.score + fit / 2 + (0.2 if first else 0.4) * exact + 0.1 * sheet.packed)

    def _best(self, screens: Sequence[Screen | None]) -> Screen | None:
        """The best of them once each has its shape, if it is good enough."""
        shaped = map(_shaped, sorted(filter(None, screens), key=lambda screen: -screen.score)[:3])
        believed = sorted((each for each in shaped if each.score >= GOOD_SCREEN), key=lambda each: -each.score)
        return next((each for each in believed if self._is_as_taken(each.map) and self._is_as_taken(each.tiles)), None)

    def _near(self, parts: Sequence[Piece], what: str, sizes: Sequence[int]) -> dict[int, float]:
        """The places around the parts, and the nearest streams of one kind, however far off."""
        found: list[tuple[int, float]] = []
        for part in parts:
            found += self.around.near(part.place, sizes).items()
            offsets = self.offsets[what]
            k = bisect_left(offsets, part.place.start)
            nearest = offsets[max(0, k - STREAMS_EACH_WAY) : k + STREAMS_EACH_WAY]
            nearest.sort(key=lambda at: max(at - part.place.stop, part.place.start - self.at[at].place.stop))
            found += [(at, 0.6 / (1 + rank)) for rank, at in enumerate(nearest)]
        return dict(sorted(found, key=lambda pair: pair[1]))

    def _unpacked(self, offset: int, size: int, kind: Kind) -> Piece | None:
        if not 0 < size <= self.around.room(offset):
            return None
        return Piece(range(offset, offset + size), bytes(self.around.image.data[offset : offset + size]), kind, False)

    def _is_as_taken(self, piece: Piece) -> bool:
        """Whether unpacked data, judged by itself, looks like what it was taken for."""
        return piece.packed or kind_of(piece.raw, self.console).what == piece.kind.what


def _numbers(raw: bytes, entries: Entries) -> Values:
    return tilemaps.tile_numbers(tilemaps.to_words(raw, entries), entries)


def _bank(screen: Screen) -> Pixels:
    bank = tiles.unpack(screen.tiles.raw, LAYOUTS[screen.layout])
    return np.concatenate([np.zeros((screen.first_tile, 8, 8), np.uint8), bank])


def _shaped(screen: Screen) -> Screen:
    """The screen in the shape whose rows go on into each other best, with those seams added to its score."""
    entries, bank = entries_of(LAYOUTS[screen.layout]), _bank(screen)
    best, shaped = -1.0, screen
    for width, arrangement, grid in fitting.shapes(tilemaps.to_words(screen.map.raw, entries), screen.width, entries):
        fit = fitting.seams(grid, bank, entries, down=True)
        if arrangement == "screens":  # it has nearly the same seams as 32 across, but for those between its blocks
            fit += fitting.seams(grid[:, 31:33], bank, entries, down=False) / 5
        if fit > best + (0.03 if arrangement == "screens" else 0.1):
            best, shaped = fit, screen._replace(score=screen.score + fit / 2, width=width, arrangement=arrangement)
    return shaped
