"""The raw bytes that a decoder makes. Every token is checked, and reported to the trace if there is one."""

import cython

from retropack.core import words
from retropack.core.errors import before_start, damaged, overflow
from retropack.core.streams import Reader
from retropack.core.trace import Trace
from retropack.core.words import SLACK

FIRST_ROOM = 1 << 16  # a header may claim any size, so memory is taken only as the output grows


class Output:
    """`pos` bytes, made from the tokens of `packed`. More than `limit` is a LimitError.

    `size` is the size that a header declares, if one does. Where the format lets the last token run past it, make
    the limit that much larger; `finish` cuts the surplus off.
    """

    def __init__(self, packed: Reader, trace: Trace | None, limit: int, size: int = -1) -> None:
        self.packed = packed
        self.trace = trace
        self.limit = limit
        self.room = min(limit, FIRST_ROOM if size < 0 else 16 * FIRST_ROOM)
        self.data = bytearray(self.room + SLACK)
        self.pos = 0
        self.packed.size = size

    @cython.boundscheck(False)  # `claim` has made room
    def literal(self, value: int) -> int:
        pos = self.claim(1)
        self.data[pos] = value & 255
        if self.trace is not None:
            self.trace.token(self.packed.token, "literal", pos, 1, value)
        return self._end_token()

    def literals(self, length: int) -> int:
        """Take `length` bytes from the input as they are."""
        at = self.packed.take(length)
        pos = self.claim(length)
        words.copy(self.data, pos, self.packed.src, at, length)
        if self.trace is not None:
            self.trace.token(self.packed.token, "literal run", pos, length, -1)
        return self._end_token()

    def repeat(self, value: int, length: int) -> int:
        pos = self.claim(length)
        words.fill(self.data, pos, value, length)
        if self.trace is not None:
            self.trace.token(self.packed.token, "repeat", pos, length, value)
        return self._end_token()

    def copy(self, distance: int, length: int) -> int:
        """Copy from `distance` back, a byte at a time, so that the copy may overlap its own output."""
        if not 0 < distance <= self.pos:
            self.refuse_distance(distance)
        pos = self.claim(length)
        words.copy_back(self.data, pos, distance, length)
        if self.trace is not None:
            self.trace.copy(self.packed.token, "copy", pos, length, distance)
        return self._end_token()

    def claim(self, length: int) -> int:
        """For a token of the format's own: add `length` bytes, and return where in `data` to write them.

        This may replace `data`, so call it in a statement of its own, before `data` is used.
        """
        if not 0 <= length <= self.room - self.pos:
            self._grow(length)
        self.pos += length
        self.packed.done = self.pos
        return self.pos - length

    def note(self, kind: str, length: int, value: int) -> int:
        """Report such a token, which made the last `length` bytes. `value` is its operand, or -1."""
        if self.trace is not None:
            self.trace.token(self.packed.token, kind, self.pos - length, length, value)
        return self._end_token()

    def finish(self) -> bytes:
        return words.to_bytes(self.data, self.pos if self.packed.size < 0 else min(self.pos, self.packed.size))

    def refuse_distance(self, distance: int) -> int:
        if distance < 1:
            raise damaged(self.packed.token >> 3, f"a copy has distance {distance}, which gives stale memory")
        raise before_start(self.packed.token >> 3, distance, self.pos)

    def _end_token(self) -> int:
        self.packed.token = 8 * self.packed.at
        return 0

    def _grow(self, length: int) -> int:
        if not 0 <= length <= self.limit - self.pos:
            raise overflow(self.packed.token >> 3, self.limit)
        self.room = min(self.limit, max(4 * self.room, self.pos + length))
        larger = bytearray(self.room + SLACK)
        words.copy(larger, 0, self.data, 0, self.pos)
        self.data = larger
        return 0
