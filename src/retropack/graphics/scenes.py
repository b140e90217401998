"""Draws a scene: a map, perhaps of blocks, with its tiles and palettes."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from retropack.core.errors import DataError
from retropack.graphics import palettes, png, tilemaps, tiles
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.layouts import entries_of, layout_named
from retropack.records.assets import Part, Scene

Mask = NDArray[np.bool_]

NOTHING = -1  # in a grid, a cell for which there is no entry


def _in_groups(count: int, width: int, group_width: int, group_height: int) -> Values:
    """Entries fill one group of cells after another, and the groups lie in rows."""
    across = -(-width // group_width)
    down = -(-count // (across * group_width * group_height))
    places = np.arange(down * across * group_height * group_width).reshape(down, across, group_height, group_width)
    return places.swapaxes(1, 2).reshape(down * group_height, -1)[:, :width]


# For a count of entries and a width: which entry each cell shows.
ARRANGEMENTS: dict[str, Callable[[int, int], Values]] = {
    "rows": lambda count, width: _in_groups(count, width, width, 1),
    "columns": lambda count, width: _in_groups(count, width, 1, -(-count // width)),
    "screens": lambda count, width: _in_groups(count, width, 32, 32),
    "strips": lambda count, width: _in_groups(count, width, 32, -(-count // width)),
    "blocks": lambda count, width: _in_groups(count, width, 4, 4),
}


class Stage:
    """A scene with its data. `raws` has the bytes of each asset, and `colours_of` gives a palette part's colours.

    A grid has a value for each cell of the picture, and a cell shows one tile. A map of blocks has larger squares.
    """

    def __init__(self, scene: Scene, raws: Mapping[str, bytes], colours_of: Callable[[str], Pixels]) -> None:
        self.scene = scene
        self.raws = raws
        self.colours_of = colours_of
        self.layout = layout_named(scene.layout, scene.tile)
        self.entries = entries_of(self.layout, scene.entries)
        self.entry_asset = scene.blocks.asset if scene.blocks else scene.map

    def draw(self) -> bytes:
        return png.write(self.pixels(), self.palette)

    def pixels(self) -> Pixels:
        words = self.words()
        png.check_size(words.shape[1] * self.layout.tile[0], words.shape[0] * self.layout.tile[1])
        return tiles.to_sheet(self.cells(words.reshape(-1)), words.shape[1])

    def cells(self, words: Values) -> Pixels:
        """What each of a list of entries draws."""
        cells = tilemaps.draw(np.maximum(words, 0), self.tiles, self.entries, self.layout.bits)
        cells[words == NOTHING] = 0
        return cells

    def places(self) -> Values:
        """For each square of the map, which of the map's entries it shows, or NOTHING."""
        scene = self.scene
        left = -(-len(self.raws[scene.map]) // (1 if scene.blocks else self.entries.size)) - scene.start
        count = left if scene.cells is None else min(left, scene.cells)
        if count < 1:
            raise DataError(f"its map, {scene.map}, has no entries from number {scene.start:,} on")
        png.check_size(scene.width, -(-count // scene.width))
        grid = ARRANGEMENTS[scene.arrangement](count, scene.width)
        return np.where(grid < count, scene.start + grid, NOTHING)

    def block_names(self) -> Values:
        """For each square of a map of blocks, the number by which it names its block, or NOTHING."""
        assert self.scene.blocks
        named = pick(np.frombuffer(self.raws[self.scene.map], np.uint8), self.places())
        return np.where(named == NOTHING, NOTHING, named & (1 << self.scene.blocks.bits) - 1)

    def block_table(self) -> Values:
        """For each number that a map may hold, the block's place in its asset, or NOTHING."""
        blocks = self.scene.blocks
        assert blocks
        names = np.arange(1 << blocks.bits, dtype=np.int64)
        return names if blocks.table is None else pick(np.frombuffer(self.raws[blocks.table], np.uint8), names)

    def block_numbers(self) -> Values:
        """For each square of a map of blocks, the block's place in its asset, or NOTHING."""
        return pick(self.block_table(), self.block_names())

    def block_entries(self, numbers: Values) -> Values:
        """For each cell of a grid of blocks, its entry's place in `entry_asset`, or NOTHING."""
        blocks = self.scene.blocks
        assert blocks
        png.check_size(numbers.shape[1] * blocks.width, numbers.shape[0] * blocks.height)
        within = np.arange(blocks.height * blocks.width).reshape(1, blocks.height, 1, blocks.width)
        numbers = numbers[:, None, :, None]
        places = np.where(numbers == NOTHING, NOTHING, numbers * within.size + within)
        return places.reshape(len(places) * blocks.height, -1)

    def entry_places(self) -> Values:
        """For each cell, its entry's place in `entry_asset`, or NOTHING."""
        return self.block_entries(self.block_numbers()) if self.scene.blocks else self.places()

    def all_words(self) -> Values:
        """Every entry of `entry_asset`, as the game loads it."""
        return self._wrapped(tilemaps.to_words(self.raws[self.entry_asset], self.entries) + self.scene.add)

    def words(self) -> Values:
        """For each cell, its entry, or NOTHING."""
        return pick(self.all_words(), self.entry_places())

    def stored(self, words: Values) -> bytes:
        """The reverse of `all_words`."""
        raw = tilemaps.from_words(self._wrapped(words - self.scene.add), self.entries)
        return raw[: len(self.raws[self.entry_asset])]

    def tile_count(self, asset: str) -> int:
        return -(-len(self.raws[asset]) // tiles.tile_bytes(self.layout))

    def numbers_of(self, part: Part) -> range:
        """The tile numbers that a part supplies, unless a later part takes them."""
        count = len(range(self.tile_count(part.asset))[part.start :][: part.count])
        return range(part.first, min(part.first + count, self.entries.most_tiles))

    @cached_property
    def tiles(self) -> Pixels:
        """The tiles by the numbers that entries give them."""
        supplied = [(part, numbers) for part in self.scene.tiles if (numbers := self.numbers_of(part))]
        count = max([0, *(numbers.stop for _, numbers in supplied)])
        png.check_size(count * self.layout.tile[0], self.layout.tile[1])
        bank = np.zeros((count, *self.layout.tile[::-1]), np.uint8)
        for part, numbers in supplied:
            some = tiles.unpack(self.raws[part.asset], self.layout)
            bank[numbers.start : numbers.stop] = some[part.start :][: len(numbers)]
        return bank

    @property
    def palette(self) -> Pixels:
        """Greys stand in for the colours that no part gives."""
        return self._colours[0]

    @property
    def given(self) -> Mask:
        """Which colours of `palette` are not stand-ins."""
        return self._colours[1]

    @cached_property
    def _colours(self) -> tuple[Pixels, Mask]:
        bits = self.layout.bits
        colours = palettes.fitted(None, bits, self.entries.palettes << bits)
        given = np.zeros(len(colours), bool)
        if self.scene.palettes:
            colours[:, 1] ^= 1  # so that none equals a console colour
        elif self.scene.guess and bits == 8:
            colours = colours[_spread(np.union1d(self.tiles, [0]))]
        for part in self.scene.palettes:
            some = self.colours_of(part.asset)[part.start :][: part.count][: max(0, len(colours) - part.first)]
            colours[part.first : part.first + len(some)] = some
            given[part.first : part.first + len(some)] = True
        if self.scene.colour_0 != "own":
            colours[:: 1 << bits] = 0 if self.scene.colour_0 == "black" else colours[0]
            given[:: 1 << bits] = given[0] or (self.scene.colour_0 == "black" and given.any())
        return colours, given

    def _wrapped(self, words: Values) -> Values:
        return words & (1 << 8 * self.entries.size) - 1


def _spread(used: Values) -> Values:
    """A grey for each of 256 indices, no two alike. Those in use span the whole range, or they would be hard to see."""
    greys = np.full(256, NOTHING, np.int64)
    greys[used] = np.linspace(0, 255, len(used)).astype(np.int64)
    greys[greys == NOTHING] = np.setdiff1d(np.arange(256), greys[used])
    return greys


def pick(values: Values | Pixels, places: Values) -> Values:
    """`values[places]`, with NOTHING where a place is NOTHING or past the end."""
    padded = np.append(values.astype(np.int64), NOTHING)
    return padded[np.where(places < len(values), places, NOTHING)]
