"""Checked readers and writers of streams that mix whole bytes with bits.

Bits go top bit first. The byte that holds them takes its place in the stream when its first bit is needed,
so these serve flag bytes between tokens and, with no whole bytes, plain bit strings.
"""

from retropack.core import cython, words
from retropack.core.buffers import Bytes
from retropack.core.errors import truncated

COMPILED = cython.compiled


class Reader:
    """The decoder keeps `done` up to date, for the message when the input runs out."""

    def __init__(self, src: Bytes, offset: int) -> None:
        self.src = src
        self.at = offset
        self.done = 0
        self.held = 0
        self.left = 0

    def take(self, count: int) -> int:
        """Step over `count` bytes and return where they start."""
        if count > len(self.src) - self.at:
            raise truncated(len(self.src), self.done)
        self.at += count
        return self.at - count

    def byte(self) -> int:
        return self.src[self.take(1)]

    def word(self) -> int:
        at = self.take(2)
        return self.src[at] | self.src[at + 1] << 8

    def bits(self, count: int) -> int:
        """Read up to 24 bits."""
        while self.left < count:
            self.held = (self.held & 0x7FFFFF) << 8 | self.byte()
            self.left += 8
        self.left -= count
        return self.held >> self.left & (1 << count) - 1


class Writer:
    """Writes exactly `bits` bits, the cost that the parser predicted; `finish` holds it to that."""

    def __init__(self, bits: int) -> None:
        self.expected = bits
        self.out = bytearray((bits + 7) >> 3)
        self.at = 0
        self.holder = 0
        self.free = 0

    def byte(self, value: int) -> int:
        self.out[self.at] = value & 255
        self.at += 1
        return 0

    def word(self, value: int) -> int:
        self.byte(value)
        return self.byte(value >> 8)

    def bits(self, value: int, count: int) -> int:
        """Write up to 24 bits."""
        while count:
            if not self.free:
                self.holder = self.at
                self.at += 1
                self.free = 8
            step = min(count, self.free)
            count -= step
            self.free -= step
            self.out[self.holder] |= (value >> count & (1 << step) - 1) << self.free
        return 0

    def block(self, src: Bytes, at: int, length: int) -> int:
        if length > len(self.out) - self.at or length > len(src) - at:
            raise IndexError("block out of range")
        words.copy(self.out, self.at, src, at, length)
        self.at += length
        return 0

    def finish(self) -> bytes:
        written = 8 * self.at - self.free
        if written != self.expected:
            raise AssertionError(f"wrote {written} bits where the parser counted {self.expected}")
        return words.to_bytes(self.out, self.at)
