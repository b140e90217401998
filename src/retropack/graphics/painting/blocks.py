"""Gives each painted square of a map of blocks a block: an equal one, or one that nothing else uses."""

from collections.abc import Mapping, Sequence

import numpy as np

from retropack.core.errors import LimitError
from retropack.graphics.colours import Values
from retropack.graphics.painting.strokes import corner
from retropack.graphics.scenes import Stage, pick

Square = tuple[int, int]  # its row and column in the map


class BlockSet:
    """The blocks of a scene whose tiles are painted already. `words` is the grid of entries that it is to show.

    `drawn` has the assets as they were when the picture was drawn, so that blocks edited since are left alone.
    """

    def __init__(self, stage: Stage, words: Values, others: Sequence[Stage], drawn: Mapping[str, bytes]) -> None:
        assert stage.scene.blocks
        self.stage = stage
        self.shape = shape = stage.scene.blocks
        self.all_words = stage.all_words()
        area = shape.width * shape.height
        size = area * stage.entries.size
        count = len(stage.raws[shape.asset]) // size
        self.blocks = self.all_words[: count * area].reshape(count, area)  # a view, so writes reach all_words
        self.numbers = stage.block_numbers()
        self.places = stage.places()
        table = stage.block_table().tolist()
        self.names = {block: name for name, block in reversed(list(enumerate(table))) if 0 <= block < count}
        self.raws = {part.asset: bytearray(stage.raws[part.asset]) for part in shape.companions}
        self.map = bytearray(stage.raws[stage.scene.map])
        self.doubts: list[str] = []

        by_square = words.reshape(len(self.numbers), shape.height, -1, shape.width).swapaxes(1, 2)
        old = pick(self.all_words, stage.entry_places()).reshape(len(self.numbers), shape.height, -1, shape.width)
        changed = (by_square != old.swapaxes(1, 2)).any(axis=(2, 3))
        self.wanted = {(y, x): by_square[y, x].ravel() for y, x in np.argwhere(changed).tolist()}
        self.used: dict[int, list[str]] = {}
        for other in (stage, *others):
            if other.scene.blocks and other.entry_asset == shape.asset:
                self._note_uses(other, self.places[changed] if other.scene.map == stage.scene.map else [])
        now, then = stage.raws[shape.asset], drawn[shape.asset]
        edited = (k for k in range(count) if now[k * size : (k + 1) * size] != then[k * size : (k + 1) * size])
        self.taken = {*self.used, *edited}

    def painted(self) -> dict[str, bytes]:
        """The map, the blocks and their companions afterwards."""
        looks: dict[bytes, list[int]] = {}
        for block in sorted(self.names):
            looks.setdefault(self.stage.cells(self.blocks[block]).tobytes(), []).append(block)
        groups: dict[tuple[bytes, ...], list[Square]] = {}
        for square, words in self.wanted.items():
            if equal := looks.get(self.stage.cells(words).tobytes()):
                self._take_equal(square, equal)
            else:
                groups.setdefault((words.tobytes(), *self._companions(int(self.numbers[square]))), []).append(square)
        left = []
        for squares in groups.values():
            own = next((int(self.numbers[each]) for each in squares if self._is_free(int(self.numbers[each]))), None)
            if own is None:
                left.append(squares)
            else:
                self._fill(own, squares)
        freed = {int(self.numbers[square]) for square in self.wanted}
        free = sorted(filter(self._is_free, self.names), key=lambda block: (block not in freed, -block))
        if len(left) > len(free):
            raise self._no_room(left[len(free)][0], len(left) - len(free))
        for block, squares in zip(free, left, strict=False):
            self._fill(block, squares)
            if block not in freed:
                self.doubts.append(f"block {block}, which no known map uses, is replaced")
        raws = {name: bytes(raw) for name, raw in self.raws.items()}
        return {**raws, self.shape.asset: self.stage.stored(self.all_words), self.stage.scene.map: bytes(self.map)}

    def _note_uses(self, stage: Stage, repainted: Values | list[int]) -> None:
        numbers = stage.block_numbers()
        squares = np.flatnonzero(~np.isin(stage.places(), repainted))
        found = np.unique(numbers.flat[squares], return_index=True, return_counts=True)
        for block, first, count in zip(*(each.tolist() for each in found), strict=True):
            where = self._corner(divmod(int(squares[first]), numbers.shape[1]))
            more = f" and {count - 1:,} more" * (count > 1)
            self.used.setdefault(block, []).append(f"{stage.scene.name} at {where}{more}")

    def _take_equal(self, square: Square, equal: list[int]) -> None:
        """Of blocks that look alike, the one that behaves as the old one did is best, and then the very entries."""
        old = self._companions(int(self.numbers[square]))
        words = self.wanted[square]
        block = min(equal, key=lambda k: (self._companions(k) != old, bool((self.blocks[k] != words).any())))
        if self._companions(block) != old:
            names = " and ".join(dict.fromkeys(part.asset for part in self.shape.companions))
            self.doubts.append(f"the square at {self._corner(square)} is now block {block}, with its share of {names}")
        self._point(square, block)

    def _fill(self, block: int, squares: list[Square]) -> None:
        self.blocks[block] = self.wanted[squares[0]]
        shares = self._companions(int(self.numbers[squares[0]]))
        for part, share in zip(self.shape.companions, shares, strict=True):
            at, raw = part.start + block * (part.count or 1), self.raws[part.asset]
            share = share[: max(0, len(raw) - at)]
            raw[at : at + len(share)] = share
        for square in squares:
            self._point(square, block)

    def _point(self, square: Square, block: int) -> None:
        self.taken.add(block)
        if block != self.numbers[square]:
            at = int(self.places[square])
            self.map[at] = self.map[at] >> self.shape.bits << self.shape.bits | self.names[block]

    def _companions(self, block: int) -> list[bytes]:
        """A block's share of each companion, before the painting."""
        return [
            self.stage.raws[part.asset][part.start + block * (part.count or 1) :][: part.count or 1]
            for part in self.shape.companions
        ]

    def _is_free(self, block: int) -> bool:
        return block in self.names and block not in self.taken

    def _corner(self, square: Square) -> str:
        return corner(self.stage, square[0] * self.shape.height, square[1] * self.shape.width)

    def _no_room(self, square: Square, count: int) -> LimitError:
        block = int(self.numbers[square])
        users = (
            f"; its block, number {block}, is also used in {', '.join(self.used[block])}" if block in self.used else ""
        )
        return LimitError(
            f"it needs {count:,} more block{'s' * (count > 1)} than {self.shape.asset} has unused; "
            f"the first square without one is at {self._corner(square)}{users}"
        )
