"""Gives each painted square of a map of blocks a block: an equal one, or one that nothing else uses."""

from collections.abc import Mapping, Sequence

import numpy as np

from retropack.core.errors import LimitError
from retropack.graphics.colours import Values
from retropack.graphics.painting.strokes import corner
from retropack.graphics.scenes import NOTHING, Stage

Square = tuple[int, int]  # its row and column in the map


class BlockSet:
    """The blocks of a scene whose tiles are painted already. `words` is the grid of entries that it is to show.

    A square holds a name, which has its share of each companion and leads through the table to a block's entries.
    `drawn` has the assets as they were when the picture was drawn, so that blocks edited since are left alone.
    """

    def __init__(self, stage: Stage, words: Values, others: Sequence[Stage], drawn: Mapping[str, bytes]) -> None:
        assert stage.scene.blocks
        self.stage = stage
        self.shape = shape = stage.scene.blocks
        self.all_words = stage.all_words()
        area = shape.width * shape.height
        size = area * stage.entries.size
        count = min(256, len(stage.raws[shape.asset]) // size)
        self.blocks = self.all_words[: count * area].reshape(count, area)  # a view, so writes reach all_words
        self.names, self.places = stage.block_names(), stage.places()
        self.table: list[int] = stage.block_table().tolist()
        self.raws = {name: bytearray(stage.raws[name]) for name in stage.scene.assets}
        self.doubts: list[str] = []

        new, old = (grid.reshape(len(self.names), shape.height, -1, shape.width) for grid in (words, stage.words()))
        changed = (new != old).any(axis=(1, 3))
        self.wanted = {(y, x): new[y, :, x].ravel() for y, x in np.argwhere(changed).tolist()}
        self.users: dict[int, list[str]] = {}  # of each block
        self.taken_names: set[int] = set()
        for other in (stage, *others):
            if other.scene.blocks and other.entry_asset == shape.asset:
                self._note_uses(other, self.places[changed] if other.scene.map == stage.scene.map else [])
        now, then = stage.raws[shape.asset], drawn[shape.asset]
        edited = (k for k in range(count) if now[k * size : (k + 1) * size] != then[k * size : (k + 1) * size])
        self.taken_blocks = {*self.users, *edited}

    def painted(self) -> dict[str, bytes]:
        """The scene's assets afterwards."""
        names = [name for name, block in enumerate(self.table) if block != NOTHING and self._has_companions(name)]
        looks: dict[bytes, list[int]] = {}
        for name in names:
            if self.table[name] < len(self.blocks):
                looks.setdefault(self.stage.cells(self.blocks[self.table[name]]).tobytes(), []).append(name)
        groups: dict[tuple[bytes, ...], list[Square]] = {}
        for square, words in self.wanted.items():
            if equal := looks.get(self.stage.cells(words).tobytes()):
                self._take_equal(square, equal)
            else:
                groups.setdefault((words.tobytes(), *self._companions(int(self.names[square]))), []).append(square)
        # Squares that can keep their own name and block go first, so that no other takes those.
        left = [squares for squares in groups.values() if not self._fill(squares, self._own_names(squares), False)]
        freed = self._own_names(list(self.wanted))
        spare = [*freed, *reversed(names)]
        left = [squares for squares in left if not self._fill(squares, spare, False)]
        if self.shape.table:
            left = [squares for squares in left if not self._fill(squares, self._own_names(squares) + spare, True)]
        if left:
            raise self._no_room(left[0][0], len(left))
        if new := sorted({self._name_at(square) for group in groups.values() for square in group} - set(freed)):
            self.doubts.append(f"new blocks replace some that no known map uses: {', '.join(map(str, new))}")
        raws = {name: bytes(raw) for name, raw in self.raws.items()}
        return {**raws, self.shape.asset: self.stage.stored(self.all_words)}

    def _note_uses(self, stage: Stage, repainted: Values | list[int]) -> None:
        numbers = stage.block_numbers()
        squares = np.flatnonzero(~np.isin(stage.places(), repainted))
        self.taken_names.update(stage.block_names().flat[squares].tolist())
        found = np.unique(numbers.flat[squares], return_index=True, return_counts=True)
        for block, first, count in zip(*(each.tolist() for each in found), strict=True):
            where = self._corner(divmod(int(squares[first]), numbers.shape[1]))
            more = f" and {count - 1:,} more" * (count > 1)
            self.users.setdefault(block, []).append(f"{stage.scene.name} at {where}{more}")

    def _take_equal(self, square: Square, equal: list[int]) -> None:
        """Of blocks that look alike, the one that behaves as the old one did is best, and then the very entries."""
        old, words = self._companions(int(self.names[square])), self.wanted[square]
        name = min(equal, key=lambda k: (self._companions(k) != old, bool((self.blocks[self.table[k]] != words).any())))
        if self._companions(name) != old:
            files = ", ".join(dict.fromkeys(part.asset for part in self.shape.companions))
            self.doubts.append(f"the square at {self._corner(square)} is now block {name}, with its share of {files}")
        self._point(square, name)

    def _fill(self, squares: list[Square], names: list[int], any_block: bool) -> bool:
        """Give equal squares the first of `names` that is free, with its own block or, through the table, with any."""
        free = [block for block in range(len(self.blocks)) if block not in self.taken_blocks]
        usable = (name for name in names if name not in self.taken_names and (any_block or self.table[name] in free))
        name = next(usable, None)
        if name is None or not free:
            return False
        if self.shape.table and self.table[name] not in free:
            self.table[name] = self.raws[self.shape.table][name] = free[-1]
        self.blocks[self.table[name]] = self.wanted[squares[0]]
        for part, share in zip(self.shape.companions, self._companions(int(self.names[squares[0]])), strict=True):
            at = part.start + name * (part.count or 1)
            self.raws[part.asset][at : at + len(share)] = share
        for square in squares:
            self._point(square, name)
        return True

    def _point(self, square: Square, name: int) -> None:
        self.taken_names.add(name)
        self.taken_blocks.add(self.table[name])
        self.raws[self.stage.scene.map][self.places[square]] ^= self._name_at(square) ^ name

    def _name_at(self, square: Square) -> int:
        return self.raws[self.stage.scene.map][int(self.places[square])] & (1 << self.shape.bits) - 1

    def _own_names(self, squares: list[Square]) -> list[int]:
        return [name for name in (int(self.names[square]) for square in squares) if self._has_companions(name)]

    def _companions(self, name: int) -> list[bytes]:
        """A name's share of each companion, before the painting."""
        return [
            self.stage.raws[part.asset][part.start + name * (part.count or 1) :][: part.count or 1]
            for part in self.shape.companions
        ]

    def _has_companions(self, name: int) -> bool:
        return [len(share) for share in self._companions(name)] == [part.count or 1 for part in self.shape.companions]

    def _corner(self, square: Square) -> str:
        return corner(self.stage, square[0] * self.shape.height, square[1] * self.shape.width)

    def _no_room(self, square: Square, count: int) -> LimitError:
        name = int(self.names[square])
        users = self.users.get(self.table[name], [])
        shared = f"; its block, number {name}, is also used in {', '.join(users)}" if users else ""
        return LimitError(
            f"it needs {count:,} more block{'s' * (count > 1)} than {self.shape.asset} has unused; "
            f"the first square without one is at {self._corner(square)}{shared}"
        )
