"""Draws a scene: a map, perhaps of blocks, with its tiles and palettes."""

from collections.abc import Callable, Mapping

import numpy as np

from retropack.core.errors import DataError
from retropack.graphics import palettes, png, tilemaps, tiles
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.layouts import entries_of, layout_named
from retropack.records.assets import Scene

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
    """A scene with its data. `raws` has the bytes of each asset, and `colours_of` gives a palette part's colours."""

    def __init__(self, scene: Scene, raws: Mapping[str, bytes], colours_of: Callable[[str], Pixels]) -> None:
        self.scene = scene
        self.raws = raws
        self.layout = layout_named(scene.layout, scene.tile)
        self.entries = entries_of(self.layout, scene.entries)
        self.tiles = self._bank()
        self.palette = self._palette(colours_of)

    def draw(self) -> bytes:
        return png.write(self.pixels(), self.palette)

    def pixels(self) -> Pixels:
        words = self.words()
        png.check_size(words.shape[1] * self.layout.tile[0], words.shape[0] * self.layout.tile[1])
        flat = words.reshape(-1)
        cells = tilemaps.draw(np.maximum(flat, 0), self.tiles, self.entries, self.layout.bits)
        cells[flat == NOTHING] = 0
        return tiles.to_sheet(cells, words.shape[1])

    def places(self) -> Values:
        """For each cell of the map, which of the map's entries it shows, or NOTHING."""
        scene = self.scene
        left = -(-len(self.raws[scene.map]) // (1 if scene.blocks else self.entries.size)) - scene.start
        count = left if scene.cells is None else min(left, scene.cells)
        if count < 1:
            raise DataError(f"its map, {scene.map}, has no entries from number {scene.start:,} on")
        png.check_size(scene.width, -(-count // scene.width))
        grid = ARRANGEMENTS[scene.arrangement](count, scene.width)
        return np.where(grid < count, scene.start + grid, NOTHING)

    def block_numbers(self) -> Values:
        """For each cell of a map of blocks, the block's place in its asset, or NOTHING."""
        blocks = self.scene.blocks
        assert blocks is not None
        named = _pick(np.frombuffer(self.raws[self.scene.map], np.uint8), self.places())
        named = np.where(named == NOTHING, NOTHING, named & (1 << blocks.bits) - 1)
        return named if blocks.table is None else _pick(np.frombuffer(self.raws[blocks.table], np.uint8), named)

    def words(self) -> Values:
        """For each tile of the picture, its entry, or NOTHING."""
        scene, blocks = self.scene, self.scene.blocks
        if blocks is None:
            places = self.places()
        else:
            numbers = self.block_numbers()
            png.check_size(numbers.shape[1] * blocks.width, numbers.shape[0] * blocks.height)
            within = np.arange(blocks.height * blocks.width).reshape(1, blocks.height, 1, blocks.width)
            numbers = numbers[:, None, :, None]
            places = np.where(numbers == NOTHING, NOTHING, numbers * within.size + within)
            places = places.reshape(len(places) * blocks.height, -1)
        words = _pick(tilemaps.to_words(self.raws[blocks.asset if blocks else scene.map], self.entries), places)
        return np.where(words == NOTHING, NOTHING, words + scene.add & (1 << 8 * self.entries.size) - 1)

    def _bank(self) -> Pixels:
        """The tiles by the numbers that entries give them."""
        most = 1 << self.entries.tile_bits
        parts = [
            (part.first, tiles.unpack(self.raws[part.asset], self.layout)[part.start :][: part.count])
            for part in self.scene.tiles
        ]
        count = min(most, max([0, *(first + len(some) for first, some in parts)]))
        png.check_size(count * self.layout.tile[0], self.layout.tile[1])
        bank = np.zeros((count, *self.layout.tile[::-1]), np.uint8)
        for first, some in parts:
            bank[first : first + len(some)] = some[: max(0, count - first)]
        return bank

    def _palette(self, colours_of: Callable[[str], Pixels]) -> Pixels:
        """Greys stand in for the colours that no part gives."""
        bits = self.layout.bits
        colours = palettes.fitted(None, bits, self.entries.palettes << bits)
        if self.scene.palettes:
            colours[:, 1] ^= 1  # so that none equals a console colour
        for part in self.scene.palettes:
            some = colours_of(part.asset)[part.start :][: part.count][: max(0, len(colours) - part.first)]
            colours[part.first : part.first + len(some)] = some
        if self.scene.colour_0 != "own":
            colours[:: 1 << bits] = 0 if self.scene.colour_0 == "black" else colours[0]
        return colours


def _pick(values: Values | Pixels, places: Values) -> Values:
    """`values[places]`, with NOTHING where a place is NOTHING or past the end."""
    padded = np.append(values.astype(np.int64), NOTHING)
    return padded[np.where(places < len(values), places, NOTHING)]
