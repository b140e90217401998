"""What a decoder saw, token by token: the source of listings and of cost models."""

from collections import Counter
from collections.abc import Callable
from typing import TypeAlias

Token: TypeAlias = dict[str, int | str]
Listener: TypeAlias = Callable[[Token], object]


class Trace:
    """Counts tokens and their output by kind, and hands each one to `listener` if there is one.

    `bit` is where a token starts in the input, in bits; `position` and `length` are its output, in bytes.
    """

    def __init__(self, listener: Listener | None = None) -> None:
        self.listener = listener
        self.counts: Counter[str] = Counter()
        self.lengths: Counter[str] = Counter()
        self.nearest = 0  # the shortest distance of any copy; 0 without copies

    def token(self, bit: int, kind: str, position: int, length: int, value: int) -> int:
        """Note a token; `value` is its operand, or -1."""
        return self._note(bit, kind, position, length, "value", value)

    def stored(self, offset: int, size: int) -> None:
        """Note data that is stored as it is. Unlike the other methods, this can be called from plain Python."""
        self.token(8 * offset, "literal run", 0, size, -1)

    def copy(self, bit: int, kind: str, position: int, length: int, distance: int) -> int:
        if distance < self.nearest or not self.nearest:
            self.nearest = distance
        return self._note(bit, kind, position, length, "distance", distance)

    def _note(self, bit: int, kind: str, position: int, length: int, operand: str, value: int) -> int:
        self.counts[kind] += 1
        self.lengths[kind] += length
        if self.listener is not None:
            token: Token = {
                "offset": bit >> 3,
                "bit": bit & 7,
                "kind": kind,
                "position": position,
                "length": length,
            }
            if value >= 0:
                token[operand] = value
            self.listener(token)
        return 0
