"""Keeps to the limit on tiles: by refusing, or by drawing some cells as others that look much like them."""

import numpy as np
from numpy.typing import NDArray

from retropack.core.errors import LimitError
from retropack.graphics import tilemaps
from retropack.graphics.colours import Values
from retropack.graphics.converting.cells import OR_REDUCE, Cells, Indexed
from retropack.graphics.converting.rgb import CLEAR, to_parts
from retropack.graphics.converting.settings import Settings
from retropack.graphics.converting.tileset import TileSet, merged
from retropack.graphics.layouts import Entries
from retropack.graphics.tiles import tile_bytes

AT_ONCE = 256  # cells that are compared with all the others in one product
SHARE_A_ROUND = 4  # a round drops at most one tile in so many


def within_limit(cells: Cells, indexed: Indexed, settings: Settings) -> tuple[Indexed, TileSet]:
    """The cells and their tiles, of which there are no more than are allowed."""
    found = merged(indexed.pixels, settings.entries)
    count, most = len(found.tiles), settings.max_tiles
    if most is None or count <= most:
        return indexed, found
    if not settings.reduce:
        raise LimitError(
            f"there are {count:,} different tiles, {count - most:,} more than the {most:,} allowed; the first that "
            f"does not fit is at {cells.place(int((found.numbers == most).argmax()))}; "
            f"repeat more of them, {OR_REDUCE}",
            (count - most) * tile_bytes(settings.layout),
        )
    drawn = indexed.drawn(settings.backdrop, cells.has_clear)
    sources, flips = _stand_ins(cells.pixels, drawn, cells.counts, found, most, settings.entries)
    pixels = indexed.pixels[sources]
    for way, bits in tilemaps.flipped(pixels.copy(), settings.entries):
        pixels[flips == bits] = way[flips == bits]
    return Indexed(indexed.palettes, indexed.rows[sources], pixels), merged(pixels, settings.entries)


def _stand_ins(
    wanted: Values, drawn: Values, counts: Values, found: TileSet, most: int, entries: Entries
) -> tuple[Values, Values]:
    """For each cell, the cell to draw in its place and the bits that flip it, such that `most` tiles are left.

    `wanted` and `drawn` are the cells' colours in the picture and on the console.
    """
    models = np.unique(found.numbers, return_index=True)[1]  # a cell for each tile
    weights = np.bincount(found.numbers, counts)
    alive = np.arange(len(models))
    while len(alive) > most:
        # The tiles that cost least to lose go first. One that stands in for another stays for this round.
        nearest, _, distances = _nearest(drawn[models[alive]], drawn[models[alive]], entries, others=True)
        quota = min(len(alive) - most, max(1, len(alive) // SHARE_A_ROUND))
        dropped: set[int] = set()
        needed: set[int] = set()
        for tile in np.argsort(distances * weights[alive], kind="stable")[: 2 * quota].tolist():
            if len(dropped) < quota and tile not in needed and nearest[tile] not in dropped:
                dropped.add(tile)
                needed.add(int(nearest[tile]))
                weights[alive[nearest[tile]]] += weights[alive[tile]]
        alive = np.delete(alive, sorted(dropped))
    staying = np.isin(found.numbers, alive)
    sources, flips = np.arange(len(drawn)), np.zeros(len(drawn), np.int64)
    nearest, flips[~staying], _ = _nearest(wanted[~staying], drawn[staying], entries)
    sources[~staying] = np.flatnonzero(staying)[nearest]
    return sources, flips


def _nearest(cells: Values, among: Values, entries: Entries, others: bool = False) -> tuple[Values, Values, Values]:
    """For each cell: the nearest one, the bits that flip that, and the distance. With `others`, it is not itself."""
    ways = tilemaps.flipped(among, entries)  # type: ignore[arg-type]
    clear = bool((cells == CLEAR).any() or (among == CLEAR).any())
    ours, theirs = _points(cells, clear), _points(np.concatenate([way for way, _ in ways]).astype(np.int64), clear)
    lengths = (theirs * theirs).sum(axis=1)
    best = np.zeros(len(cells), np.int64)
    for start in range(0, len(cells), AT_ONCE):
        distances = lengths - 2 * ours[start : start + AT_ONCE] @ theirs.T
        if others:
            own = np.arange(len(distances))
            distances.reshape(len(own), len(ways), -1)[own, :, start + own] = np.inf
        best[start : start + AT_ONCE] = distances.argmin(axis=1)
    way, nearest = np.divmod(best, len(among))
    return nearest, np.array([bits for _, bits in ways])[way], ((ours - theirs[best]) ** 2).sum(axis=1).astype(np.int64)


def _points(cells: Values, with_alpha: bool) -> NDArray[np.float32]:
    """Each cell as a vector. Only six bits of each part are kept, so that sums are exact, and alike on any machine."""
    return (to_parts(cells)[..., : 3 + with_alpha] >> 2).reshape(len(cells), -1).astype(np.float32)
