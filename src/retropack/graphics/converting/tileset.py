"""Stores equal and flipped tiles once, in an order that packs small, and writes the maps that name them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retropack.codecs.api import pack
from retropack.core.buffers import Ints
from retropack.graphics import tilemaps
from retropack.graphics import tiles as sheets
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.converting import loops
from retropack.graphics.converting.cells import to_ints
from retropack.graphics.converting.settings import Settings
from retropack.graphics.layouts import Entries

# Orders are judged by one typical LZ format, so that the result does not depend on how it is packed afterwards.
JUDGE = "lz10"
WINDOW = 4096
SHORTEST_COPY = 3  # bytes; tiles are compared by their pieces of this length


class TileSet(NamedTuple):
    tiles: Pixels
    numbers: Values  # each cell's tile
    flips: Values  # and the bits of its entry that flip it


def merged(cells: Pixels, entries: Entries) -> TileSet:
    """The tiles are in the order in which they first appear."""
    ways = tilemaps.flipped(cells, entries)
    known: dict[bytes, tuple[int, int]] = {}
    firsts: list[int] = []
    for number, cell in enumerate(cells):
        if cell.tobytes() not in known:
            for way, bits in ways:
                known.setdefault(way[number].tobytes(), (len(firsts), bits))
            firsts.append(number)
    numbers, flips = np.array([known[cell.tobytes()] for cell in cells]).T
    return TileSet(cells[firsts], numbers, flips)


def ordered(found: TileSet, rows: Values, grids: Sequence[Values], settings: Settings) -> TileSet:
    """Whichever order packs smallest. A blank tile comes first, so that a map of zeros shows nothing."""
    blank = found.tiles.any(axis=(1, 2)).argsort(kind="stable")
    orders = [[(int(number), 0) for number in blank], _by_likeness(found.tiles, int(blank[0]), settings)]

    def size(trial: TileSet) -> int:
        parts = [sheets.pack(trial.tiles, settings.layout), *(map_of(trial, rows, grid, settings) for grid in grids)]
        return sum(len(pack(part, JUDGE, "smallest", {})[0]) for part in parts)

    return min((_rearranged(found, order, settings.entries) for order in orders), key=size)


def map_of(found: TileSet, rows: Values, grid: Values, settings: Settings) -> bytes:
    entries = settings.entries
    numbers = np.array([tilemaps.tile_field(tile + settings.first_tile, entries) for tile in found.numbers.tolist()])
    words = (numbers | found.flips | rows + settings.first_palette << entries.palette)[grid]
    if settings.screen_blocks and entries.block:
        across, down = entries.block
        filler = numbers[found.numbers.argmin()] | settings.first_palette << entries.palette
        words = np.pad(words, ((0, -len(words) % down), (0, -words.shape[1] % across)), constant_values=filler)
        words = words.reshape(len(words) // down, down, -1, across).swapaxes(1, 2)
    return tilemaps.from_words(words, entries)


def _rearranged(found: TileSet, order: list[tuple[int, int]], entries: Entries) -> TileSet:
    """`order` lists the tiles' old numbers, each with the bits of the flip in which it is now stored."""
    ways = {bits: way for way, bits in tilemaps.flipped(found.tiles, entries)}
    old, flips = np.array(order).T
    numbers = old.argsort()[found.numbers]
    return TileSet(np.array([ways[bits][number] for number, bits in order]), numbers, found.flips ^ flips[numbers])


def _by_likeness(tiles: Pixels, first: int, settings: Settings) -> list[tuple[int, int]]:
    """Always takes next the tile, flipped in any way, of which most can be copied from the window behind it."""
    ways = tilemaps.flipped(tiles, settings.entries)
    layout = settings.layout._replace(whole_planes=False)
    packed = sheets.pack(np.stack([way for way, _ in ways], axis=1).reshape(-1, 8, 8), layout)
    data = np.frombuffer(packed, np.uint8).reshape(len(tiles) * len(ways), -1).astype(np.int64)
    size = data.shape[1]
    runs = sum(data[:, at : size - SHORTEST_COPY + 1 + at] << 8 * at for at in range(SHORTEST_COPY))
    pieces = np.unique(runs, return_inverse=True)[1].reshape(len(data), -1)
    # Each pair of a candidate and one of its pieces, once.
    candidates, own = np.divmod(np.unique(np.arange(len(data))[:, None] * pieces.size + pieces), pieces.size)
    order = loops.chain(
        *_lists(candidates, own), *_lists(own, candidates), len(ways), WINDOW // size, first * len(ways)
    )
    return [(candidate // len(ways), ways[candidate % len(ways)][1]) for candidate in order]


def _lists(keys: Values, items: Values) -> tuple[Ints, Ints]:
    """Where each key's items start, and the items in the order of their keys."""
    return to_ints(np.append(0, np.bincount(keys).cumsum())), to_ints(items[keys.argsort(kind="stable")])
