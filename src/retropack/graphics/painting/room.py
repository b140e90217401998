"""Who else shows a scene's entries and tiles, and how far a sheet of tiles may grow."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from retropack.graphics import tilemaps
from retropack.graphics.colours import Values
from retropack.graphics.painting.strokes import corner
from retropack.graphics.scenes import NOTHING, Mask, Stage
from retropack.graphics.tiles import tile_bytes

Slot = tuple[str, int]  # an asset, and the place of a tile in it


def most_bytes(asset: str, stages: Sequence[Stage]) -> int | None:
    """How long the scenes let an asset of tiles become. None if no scene shows its last tile."""
    limits = []
    for stage in stages:
        for k, part in enumerate(stage.scene.tiles):
            numbers = stage.numbers_of(part)
            if part.asset == asset and numbers and part.start + len(numbers) == stage.tile_count(asset):
                others = [stage.numbers_of(other) for j, other in enumerate(stage.scene.tiles) if j != k]
                ends = [other.start for other in others if other and other.stop > numbers.stop]
                ends.append(stage.entries.most_tiles if part.count is None else part.first + part.count)
                ends.append(stage.entries.room or stage.entries.most_tiles)
                limits.append((part.start + max(min(ends), numbers.stop) - part.first) * tile_bytes(stage.layout))
    return min(limits, default=None)


def slots_of(stage: Stage, lengths: dict[str, int]) -> dict[int, Slot]:
    """Where the tile of each number is kept, if assets grow to `lengths` bytes."""
    slots: dict[int, Slot] = {}
    for grown in (lengths, {}):  # a tile that is there hides one that may come
        for part in stage.scene.tiles:
            count = max(stage.tile_count(part.asset), grown.get(part.asset, 0) // tile_bytes(stage.layout))
            numbers = range(part.first, stage.entries.most_tiles)
            places = range(count)[part.start :][: part.count]
            slots.update((number, (part.asset, place)) for number, place in zip(numbers, places, strict=False))
    return slots


class Viewer(NamedTuple):
    """A scene, and the grid of its cells that show the very entries which are painted."""

    stage: Stage
    same: Mask


class Sharing:
    """What painting the cells `painted` of `stage` means for the `others`.

    A scene that shows the same entries with the same tiles is a twin, and changes along. Where one shows them with
    other tiles, the entries must stay as they are: those cells are `pinned`.
    """

    def __init__(self, stage: Stage, painted: Mask, others: Sequence[Stage]) -> None:
        self.stage = stage
        self.pinned = np.zeros_like(painted)
        self.pinned_by: list[str] = []
        self.twins: list[str] = []
        self.viewers = [Viewer(stage, painted)]
        for other in others:
            if stage.scene.blocks and not other.scene.blocks and other.scene.map == stage.entry_asset:
                continue  # a picture of all the blocks, which cannot but follow
            same = np.zeros(other.entry_places().shape, bool)
            if (theirs := self._origins(other)) is not None:
                ours = self._origins(stage)
                assert ours is not None
                shared = np.isin(theirs, ours[painted])
                if shared.any() and _tile_rules(other) == _tile_rules(stage):
                    same = shared
                    self.twins.append(other.scene.name)
                elif shared.any():
                    self.pinned |= painted & np.isin(ours, theirs)
                    self.pinned_by.append(other.scene.name)
            self.viewers.append(Viewer(other, same))

    def uses(self, lengths: dict[str, int]) -> tuple[dict[Slot, list[str]], set[Slot]]:
        """The tiles that unpainted cells show, each with where; and those that only unused blocks hold."""
        used: dict[Slot, list[str]] = {}
        spare: set[Slot] = set()
        for stage, same in self.viewers:
            slots, words = slots_of(stage, lengths), stage.words()
            cells = np.flatnonzero((words != NOTHING) & ~same)
            numbers = tilemaps.tile_numbers(words.flat[cells], stage.entries)
            found = np.unique(numbers, return_index=True, return_counts=True)
            for number, first, count in zip(*(each.tolist() for each in found), strict=True):
                more = f" and {count - 1:,} more" * (count > 1)
                where = f"{stage.scene.name} at {corner(stage, *divmod(int(cells[first]), words.shape[1]))}{more}"
                for slot in self._overlapped(stage, slots.get(number)):
                    used.setdefault(slot, []).append(where)
            for number in np.unique(tilemaps.tile_numbers(self._unseen(stage), stage.entries)).tolist():
                for slot in self._overlapped(stage, slots.get(number)):
                    if stage.scene.blocks:
                        spare.add(slot)
                    else:
                        used.setdefault(slot, [f"the part of {stage.scene.map} that no scene shows"])
        return used, spare

    def _origins(self, stage: Stage) -> Values | None:
        """A grid in which two cells have one value if painting either changes both. None if no cell can be such."""
        blocks = self.stage.scene.blocks
        if blocks is None:
            return stage.entry_places() if stage.entry_asset == self.stage.entry_asset else None
        if stage.scene.blocks is None or stage.scene.map != self.stage.scene.map:
            return None
        return stage.block_entries(stage.places())

    def _unseen(self, stage: Stage) -> Values:
        """The entries in a scene's asset that no scene shows."""
        words = stage.all_words()
        seen = [other.entry_places().ravel() for other, _ in self.viewers if other.entry_asset == stage.entry_asset]
        return words[~np.isin(np.arange(len(words)), np.concatenate(seen))]

    def _overlapped(self, stage: Stage, slot: Slot | None) -> Iterator[Slot]:
        """The painted scene's slots that hold bytes of another scene's, whose tiles may be of another depth."""
        if slot is None:
            return
        asset, place = slot
        theirs, ours = tile_bytes(stage.layout), tile_bytes(self.stage.layout)
        places = range(place * theirs // ours, -(-(place + 1) * theirs // ours))
        if stage.layout.whole_planes != self.stage.layout.whole_planes:
            places = range(self.stage.tile_count(asset))
        yield from ((asset, each) for each in places)


def _tile_rules(stage: Stage) -> object:
    """Equal for two scenes in which an entry means the same tile."""
    parts = [(part.asset, part.start, stage.numbers_of(part)) for part in stage.scene.tiles]
    return stage.layout, stage.entries, stage.scene.add, parts
