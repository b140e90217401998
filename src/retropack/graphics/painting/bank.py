"""Gives each painted cell a tile: an equal one, one that nothing else uses, or a new one."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from retropack.core.errors import DataError, LimitError
from retropack.graphics import tilemaps, tiles
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.painting.room import Sharing, Slot, slots_of
from retropack.graphics.painting.strokes import Reading, Stroke, corner


class Bank:
    """The tiles of a scene that is being painted. `lengths` says how long each asset may become.

    `drawn` has the assets as they were when the picture was drawn, so that tiles edited since are left alone. So are
    all those of the assets in `fixed`.
    """

    def __init__(
        self, sharing: Sharing, lengths: dict[str, int], drawn: Mapping[str, bytes], fixed: Iterable[str]
    ) -> None:
        self.sharing = sharing
        self.stage = stage = sharing.stage
        self.entries = stage.entries
        self.words = stage.words()
        self.old_numbers = tilemaps.tile_numbers(self.words, self.entries)
        self.slots = slots_of(stage, lengths)
        self.used, self.in_spare_blocks = sharing.uses(lengths)
        self.old = {part.asset: tiles.unpack(stage.raws[part.asset], stage.layout) for part in stage.scene.tiles}
        for asset in fixed:
            for place in range(len(self.old[asset])):
                self.used.setdefault((asset, place), []).append("the game's code")
        self.written: dict[Slot, Pixels] = {}
        self.made: dict[bytes, int] = {}  # the new tiles in each flip, with the bits of an entry that draw them so
        self.taken = set(self.used)
        self.overwritten: list[Slot] = []  # tiles that were art, though no known map shows them
        for asset, now in self.old.items():
            then = tiles.unpack(drawn[asset], stage.layout)
            edited = (k for k, tile in enumerate(now) if k >= len(then) or (tile != then[k]).any())
            self.taken.update((asset, k) for k in edited)
            if len(stage.raws[asset]) % tiles.tile_bytes(stage.layout):
                self.taken.add((asset, len(now) - 1))  # it is cut short

    def entries_for(self, strokes: list[Stroke]) -> Values:
        """The scene's grid of entries, with those of the painted cells drawing what was painted."""
        for stroke in strokes:
            if self.sharing.pinned[stroke.y, stroke.x]:
                self._pin(stroke)
        left = [stroke for stroke in strokes if not self.sharing.pinned[stroke.y, stroke.x]]
        freed = {self._own_slot(stroke) for stroke in left}
        left = self._without_equal_tile(left)
        left = [stroke for stroke in left if not (self._reuse(stroke) or self._redraw(stroke))]
        free = self._free_numbers(freed) if left else []
        homeless = []
        for stroke in left:
            if self._reuse(stroke):
                continue
            if not free:
                homeless.append(stroke)
            number = free.pop() if free else None
            if number is not None and self.slots[number] not in freed and self._tile(self.slots[number]).any():
                self.overwritten.append(self.slots[number])
            self._add(stroke, number, 0)
        if homeless:
            raise self._no_room(homeless)
        return self.words

    def raws(self) -> dict[str, bytes]:
        """The assets whose tiles have changed."""
        raws = {}
        for asset in dict.fromkeys(asset for asset, _ in self.written):
            new = {place: tile for (owner, place), tile in self.written.items() if owner == asset}
            growth = max(0, max(new) + 1 - len(self.old[asset]))
            sheet = np.pad(self.old[asset], ((0, growth), (0, 0), (0, 0)))
            sheet[list(new)] = list(new.values())
            raws[asset] = tiles.pack(sheet, self.stage.layout)[: None if growth else len(self.stage.raws[asset])]
        return raws

    def _pin(self, stroke: Stroke) -> None:
        """A cell whose entry must stay can change only through its own tile."""
        word, slot = int(self.words[stroke.y, stroke.x]), self._own_slot(stroke)
        row = word >> self.entries.palette & self.entries.palettes - 1
        tile = next((self._turned(reading.pixels, word) for reading in stroke.readings if reading.row == row), None)
        if tile is None or slot is None or not (self._is_free(slot) or np.array_equal(self.written.get(slot), tile)):  # type: ignore[arg-type]
            raise DataError(
                f"the cell at {corner(self.stage, stroke.y, stroke.x)} needs another entry in {self.stage.scene.map}, "
                f"which is also the map of {', '.join(self.sharing.pinned_by)}, with other tiles{self._users(stroke)}"
            )
        self.written[slot] = tile
        self.taken.add(slot)

    def _without_equal_tile(self, strokes: list[Stroke]) -> list[Stroke]:
        """Point cells at tiles that are there already. Returns the other cells."""
        numbers = sorted(number for number, (asset, place) in self.slots.items() if place < len(self.old[asset]))
        if not numbers:
            return strokes
        ways = tilemaps.flipped(np.array([self._tile(self.slots[number]) for number in numbers]), self.entries)
        lookups: dict[bytes, dict[bytes, tuple[int, int]]] = {}

        def find(pixels: Pixels, alike: Pixels) -> tuple[int, int] | None:
            if alike.tobytes() not in lookups:
                lookup = lookups[alike.tobytes()] = {}
                for bank, flips in ways:
                    for number, tile in zip(numbers, alike[bank], strict=True):
                        lookup.setdefault(tile.tobytes(), (number, flips))
            return lookups[alike.tobytes()].get(alike[pixels].tobytes())

        exact = np.arange(1 << self.stage.layout.bits, dtype=np.uint8)
        left = []
        for stroke in strokes:
            tries = ((each, find(each.pixels, alike)) for each in stroke.readings for alike in (exact, each.alike))
            reading, found = next(((each, found) for each, found in tries if found), (None, None))
            if reading and found:
                self.taken.add(self.slots[found[0]])
                self._point(stroke, reading, tilemaps.tile_field(found[0], self.entries) | found[1])
            else:
                left.append(stroke)
        return left

    def _reuse(self, stroke: Stroke) -> bool:
        """Point a cell at a tile that was made for another."""
        reading = next((reading for reading in stroke.readings if reading.pixels.tobytes() in self.made), None)
        if reading:
            self._point(stroke, reading, self.made[reading.pixels.tobytes()])
        return reading is not None

    def _redraw(self, stroke: Stroke) -> bool:
        """Paint on the cell's own tile, if nothing else needs that."""
        slot = self._own_slot(stroke)
        if slot is None or not self._is_free(slot) or self._is_background(slot):
            return False
        self._add(stroke, self._own_number(stroke), int(self.words[stroke.y, stroke.x]))
        return True

    def _add(self, stroke: Stroke, number: int | None, flips: int) -> None:
        """Without a number, the tile is only noted, so that all that lack room can be counted."""
        reading = stroke.readings[0]
        tile = self._turned(reading.pixels, flips)
        if number is not None:
            self.written[self.slots[number]] = tile
            self.taken.add(self.slots[number])
        ways = tilemaps.flipped(tile, self.entries)
        for pixels, bits in sorted(ways, key=lambda way: way[1] != flips & ways[-1][1]):  # the cell's own flips first
            self.made.setdefault(pixels.tobytes(), tilemaps.tile_field(number or 0, self.entries) | bits)
        self._reuse(stroke._replace(readings=[reading]))

    def _free_numbers(self, freed: set[Slot | None]) -> list[int]:
        """The numbers that a new tile may take, with the one that does least harm last."""
        copies = Counter(tile.tobytes() for sheet in self.old.values() for tile in sheet)

        def harm(slot: Slot) -> tuple[int, int]:
            """From the least: a painted cell's old tile, a blank or doubled one, unused art, growth, and the rest."""
            asset, place = slot
            if place >= len(self.old[asset]):
                return 3, place
            if slot in self.in_spare_blocks or self._is_background(slot):
                return 4, -place
            is_filler = not self._tile(slot).any() or copies[self._tile(slot).tobytes()] > 1
            return 0 if slot in freed else 1 if is_filler else 2, -place

        numbers = {slot: number for number, slot in self.slots.items() if self._is_free(slot)}
        return [numbers[slot] for slot in sorted(numbers, key=harm, reverse=True)]

    def _no_room(self, homeless: list[Stroke]) -> LimitError:
        first, count = homeless[0], len(homeless)
        return LimitError(
            f"it needs {count:,} more tile{'s' * (count > 1)} than there is room for in {', '.join(self.old)}; "
            f"the first cell without one is at {corner(self.stage, first.y, first.x)}{self._users(first)}",
            count * tiles.tile_bytes(self.stage.layout),
        )

    def _users(self, stroke: Stroke) -> str:
        slot = self._own_slot(stroke)
        if slot is None or slot not in self.used:
            return ""
        users = self.used[slot][:5] + [f"{len(self.used[slot]) - 5} more scenes"] * (len(self.used[slot]) > 5)
        return (
            f"; its tile, number {slot[1]} of {slot[0]}, is also used in {', '.join(users)}; "
            "to change it everywhere, paint it in the sheet"
        )

    def _point(self, stroke: Stroke, reading: Reading, tile_and_flips: int) -> None:
        kept = int(self.words[stroke.y, stroke.x]) & ~tilemaps.drawing_bits(self.entries)
        self.words[stroke.y, stroke.x] = kept | tile_and_flips | reading.row << self.entries.palette

    def _own_number(self, stroke: Stroke) -> int:
        return int(self.old_numbers[stroke.y, stroke.x])

    def _own_slot(self, stroke: Stroke) -> Slot | None:
        """None if the cell names a tile that the scene does not have."""
        slot = self.slots.get(self._own_number(stroke))
        return slot if slot and slot[1] < len(self.old[slot[0]]) else None

    def _is_free(self, slot: Slot) -> bool:
        return slot not in self.taken

    def _is_background(self, slot: Slot) -> bool:
        """Games fill their other layers with a blank first tile, without any map that could be known."""
        return slot[1] == 0 and not self._tile(slot).any()

    def _tile(self, slot: Slot) -> Pixels:
        sheet = self.old[slot[0]]
        if slot in self.written or slot[1] >= len(sheet):
            return self.written.get(slot, np.zeros(sheet.shape[1:], np.uint8))
        return np.asarray(sheet[slot[1]])

    def _turned(self, pixels: Pixels, word: int) -> Pixels:
        """The tile that an entry with these flips draws as `pixels`."""
        ways = tilemaps.flipped(pixels, self.entries)
        return next(tile for tile, flips in ways if flips == word & ways[-1][1])
