"""Places the colours within the palettes so that cells which differ only in colour can share a tile.

A cell's pattern says which of its pixels are equal. Two cells of one pattern share a tile if their palettes hold the
corresponding colours at the same indices.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, islice
from typing import NamedTuple, TypeAlias

from retropack.graphics import tilemaps
from retropack.graphics.colours import Values
from retropack.graphics.converting.packing import Colours
from retropack.graphics.layouts import Entries

Slots: TypeAlias = dict[int, int]  # a palette, as the index of each colour
Tile: TypeAlias = tuple[bytes, tuple[int, ...]]  # a pattern, and the index of each of its parts
Wish: TypeAlias = tuple[tuple[int, int], ...]  # the (colour, index) pairs that would let a cell use some tile

MOST_WISHES = 32  # tiles that one cell tries to share; a simple pattern may have hundreds
WORTH_A_PALETTE = 8  # a further palette must save one tile in so many


class Look(NamedTuple):
    """A cell, whichever way it is flipped."""

    colours: Colours
    pattern: bytes = b""
    parts: tuple[tuple[int, ...], ...] = ((),)  # the colour of each part; in several ways if the pattern is symmetric

    def tile(self, slots: Slots) -> Tile:
        return self.pattern, min(tuple(slots[colour] for colour in way) for way in self.parts)

    def wish(self, indices: tuple[int, ...]) -> Wish:
        return tuple(zip(self.parts[0], indices, strict=True))


def looks_of(pixels: Values, entries: Entries) -> list[Look]:
    ways = [way.reshape(len(way), -1).tolist() for way, _ in tilemaps.flipped(pixels, entries)]  # type: ignore[arg-type]
    looks = []
    for cell in zip(*ways, strict=True):
        patterns = defaultdict(set)
        for way in cell:
            parts = dict(zip(dict.fromkeys(way), count()))
            patterns[bytes(map(parts.__getitem__, way))].add(tuple(parts))
        pattern = min(patterns)
        looks.append(Look(frozenset(cell[0]), pattern, tuple(sorted(patterns[pattern]))))
    return looks


def arrange(
    sets: Sequence[Colours], zero: int | None, looks: Sequence[Look], commonest: Sequence[int], size: int
) -> list[Slots]:
    """Gives each colour of each set an index below `size`. The colour `zero` has index 0 in all of them."""
    start = {} if zero is None else {zero: 0}
    whole = [colours.union(start) for colours in sets]
    whole.sort(key=lambda colours: -sum(look.colours <= colours for look in looks))
    tiles: dict[bytes, dict[tuple[int, ...], None]] = defaultdict(dict)
    palettes: list[Slots] = []
    left = list(dict.fromkeys(looks))
    for colours in whole:
        members = [look for look in left if look.colours <= colours]
        left = [look for look in left if not look.colours <= colours]
        wishes = [
            look.wish(tile) for look in members if look.pattern for tile in islice(tiles[look.pattern], MOST_WISHES)
        ]
        slots = _granted(wishes, start)
        # A colour that keeps its index from palette to palette makes similar tiles pack smaller.
        wanted = [colour for colour in commonest if colour in colours]
        for earlier in palettes:
            slots = _granted([((colour, earlier[colour]),) for colour in wanted if colour in earlier], slots)
        free = sorted(set(range(size)).difference(slots.values()))
        slots |= zip([colour for colour in wanted if colour not in slots], free, strict=False)
        for look in members:
            tiles[look.pattern][look.tile(slots)[1]] = None
        palettes.append(slots)
    return palettes


def choose(looks: Sequence[Look], palettes: Sequence[Slots]) -> list[int]:
    """The palette of each cell, so that there are few tiles. Every cell must fit one."""
    choices = {
        look: [(look.tile(slots), row) for row, slots in enumerate(palettes) if look.colours <= slots.keys()]
        for look in dict.fromkeys(looks)
    }
    users = Counter(tile for options in choices.values() for tile in {tile for tile, _ in options})
    taken: set[Tile] = set()
    rows = {}

    def rank(option: tuple[Tile, int]) -> tuple[bool, int, tuple[int, ...], int]:
        """A tile that is already stored comes first, then the most widely usable. All cells break ties alike."""
        tile, row = option
        return tile not in taken, -users[tile], tile[1] if users[tile] > 1 else (), row

    for look in sorted(choices, key=lambda look: len(choices[look])):
        tile, rows[look] = min(choices[look], key=rank)
        taken.add(tile)
    return [rows[look] for look in looks]


def with_swaps(
    palettes: list[Slots], zero: int | None, looks: Sequence[Look], most_palettes: int, most_tiles: int | None
) -> list[Slots]:
    """Adds palettes that recolour tiles, where that saves many of them or is the way to fit into `most_tiles`."""
    looks = list(dict.fromkeys(looks))
    patterns = len({look.pattern for look in looks})
    price = max(1.0, patterns / WORTH_A_PALETTE)
    # Recolouring never leaves fewer tiles than patterns, so a limit below that is not worth any palettes.
    limit = most_tiles if most_tiles and patterns <= most_tiles else len(looks)
    trials = []
    while True:
        rows = choose(looks, palettes)
        tiles = [look.tile(palettes[row]) for look, row in zip(looks, rows, strict=True)]
        users = Counter(tiles)
        # Tiles of one colour all have the same pattern, but they pack so small that they are worth no palette.
        drawn = [pattern for pattern, indices in users if len(indices) > 1]
        used = [palettes[row] for row in sorted(set(rows))]
        excess = max(0, len(users) - limit)
        trials.append(((excess, len(drawn) + price * len(used), len(users)), used))
        if len(used) >= most_palettes or len(trials) > most_palettes:
            break
        if not excess and len(drawn) - len(set(drawn)) < price:
            break
        models: dict[bytes, tuple[int, ...]] = {}  # the tile that the cells of each pattern should come to share
        for pattern, indices in sorted(users, key=lambda tile: (-users[tile], tile)):
            models.setdefault(pattern, indices)
        wishes = [
            look.wish(models[pattern])
            for look, (pattern, indices) in zip(looks, tiles, strict=True)
            if indices != models[pattern]
        ]
        palettes = [*used, _granted(wishes, {} if zero is None else {zero: 0})]
    return min(trials, key=lambda trial: trial[0])[1]


def _granted(wishes: Iterable[Wish], start: Slots) -> Slots:
    """`start` with as many wishes as agree, beginning with those that most others support."""
    wishes = [wish for wish in wishes if _agrees(wish, start)]
    votes = Counter(pair for wish in wishes for pair in wish if pair[0] not in start)
    slots = dict(start)
    for wish in sorted(wishes, key=lambda wish: -sum(votes[pair] for pair in wish)):
        if _agrees(wish, slots):
            slots.update(wish)
    return slots


def _agrees(wish: Wish, slots: Slots) -> bool:
    return all(slots[colour] == index if colour in slots else index not in slots.values() for colour, index in wish)
