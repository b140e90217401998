"""What a decoder saw, token by token: the source of listings and of cost models."""

from collections import Counter
from collections.abc import Callable


class Trace:
    """Counts tokens and their output by kind, and hands each one to `listener` if there is one.

    `bit` is where a token starts in the input, in bits; `position` and `length` are its output, in bytes.
    """

    def __init__(self, listener: Callable[[dict[str, int | str]], object] | None = None) -> None:
        self.listener = listener
        self.counts: Counter[str] = Counter()
        self.lengths: Counter[str] = Counter()
        self.nearest = 0  # the shortest distance of any copy; 0 without copies

    def token(self, bit: int, kind: str, position: int, length: int, value: int) -> int:
        """Note a token; `value` is its operand, or -1."""
        return self._note(bit, kind, position, length, "value", value)

    def copy(self, bit: int, kind: str, position: int, length: int, distance: int) -> int:
        if distance < self.nearest or not self.nearest:
            self.nearest = distance
        return self._note(bit, kind, position, length, "distance", distance)

    def _note(self, bit: int, kind: str, position: int, length: int, operand: str, value: int) -> int:
        self.counts[kind] += 1
        self.lengths[kind] += length
        if self.listener is not None:
            token: dict[str, int | str] = {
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
