"""Checked readers and writers of streams that mix whole bytes with bits.

Bits are kept in flag words. A flag word takes its place in the stream when its first bit is needed, so the same
classes serve flags between tokens and, where a format has no whole bytes, plain strings of bits.
"""

from typing import NamedTuple

import cython

from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.errors import truncated

COMPILED: bool = cython.compiled


class Flags(NamedTuple):
    """How a format keeps its bits. The default is a byte at a time, top bit first."""

    size: int = 1  # bytes in a flag word, from 1 to 4
    low_first: bool = False  # bits are used from the lowest up, and numbers start with their lowest bit
    big_endian: bool = False
    early: bool = False  # the next word is fetched as soon as the last bit is taken, and the first one at once


BYTE_FLAGS = Flags()


class Reader:
    """Reads from `offset` on, and raises a DataError at the end of the input.

    `token` is where the current token starts, in bits, for listings and errors. It is the byte after the last token
    or flag. `done` and `size` are how many raw bytes there are so far and should be in the end, for the message when
    the input runs out. An Output keeps all three up to date.
    """

    def __init__(self, src: Bytes, offset: int, flags: Flags = BYTE_FLAGS) -> None:
        self.src = src
        self.at = offset
        self.token = 8 * self.at
        self.done = 0
        self.size = -1
        self.held = 0
        self.left = 0
        self.word_size, self.low_first, self.big_endian, self.early = flags
        self.plain = flags == BYTE_FLAGS  # the commonest kind has a quicker way
        if self.early:
            self._fetch()

    def take(self, count: int) -> int:
        """Step over `count` bytes and return where they start."""
        if not 0 <= count <= len(self.src) - self.at:
            self._run_out()
        self.at += count
        return self.at - count

    @cython.boundscheck(False)  # `take` has checked the index
    def byte(self) -> int:
        return self.src[self.take(1)]

    def word(self) -> int:
        """Two bytes, the low one first."""
        at = self.take(2)
        return self.src[at] | self.src[at + 1] << 8

    def big_word(self) -> int:
        """Two bytes, the high one first."""
        at = self.take(2)
        return self.src[at] << 8 | self.src[at + 1]

    def flag(self) -> int:
        """One bit that says what the next whole bytes are."""
        bit = self.bits(1)
        self.token = 8 * self.at
        return bit

    def bits(self, count: int) -> int:
        """Read a number of up to 24 bits."""
        if not self.plain:
            return self._any_bits(count)
        while self.left < count:
            self.held = words.shift_left(self.held, 8) | self.byte()
            self.left += 8
        self.left -= count
        return self.held >> self.left & (1 << count) - 1

    def _any_bits(self, count: int) -> int:
        while self.left < count:
            self._fetch()
        self.left -= count
        if self.low_first:
            value = self.held & (1 << count) - 1
            self.held >>= count
        else:
            value = self.held >> self.left & (1 << count) - 1
        if self.early and not self.left:
            self._fetch()
        return value

    def _fetch(self) -> int:
        at = self.take(self.word_size)
        word = self.src[at]
        for k in range(1, self.word_size):
            word = word << 8 | self.src[at + k] if self.big_endian else word | words.shift_left(self.src[at + k], 8 * k)
        if self.low_first:
            self.held |= words.shift_left(word, self.left)
        else:
            self.held = words.shift_left(self.held, 8 * self.word_size) | word
        self.left += 8 * self.word_size
        return 0

    def _run_out(self) -> int:
        raise truncated(len(self.src), self.done, None if self.size < 0 else self.size)


class Writer:
    """Writes exactly `bits` bits, the cost that the parser predicted; `finish` holds it to that."""

    def __init__(self, bits: int, flags: Flags = BYTE_FLAGS) -> None:
        self.word_size, self.low_first, self.big_endian, self.early = flags
        self.expected = bits
        self.out = bytearray((bits >> 3) + 2 * self.word_size)
        self.at = 0
        self.word_at = 0  # where the open flag word lies
        self.free = 0  # how many of its bits are not yet written
        self.held = 0
        if self.early:
            self._open()

    def byte(self, value: int) -> int:
        self.out[self.at] = value & 255
        self.at += 1
        return 0

    def word(self, value: int) -> int:
        """Two bytes, the low one first."""
        self.byte(value)
        return self.byte(value >> 8)

    def big_word(self, value: int) -> int:
        """Two bytes, the high one first."""
        self.byte(value >> 8)
        return self.byte(value)

    def bits(self, value: int, count: int) -> int:
        """Write a number of up to 24 bits."""
        while count:
            if not self.free:
                self._open()
            step = min(count, self.free)
            count -= step
            if self.low_first:
                self.held |= words.shift_left(value & (1 << step) - 1, 8 * self.word_size - self.free)
                value >>= step
            else:
                self.held |= words.shift_left(value >> count & (1 << step) - 1, self.free - step)
            self.free -= step
            if not self.free:
                self._store()
                if self.early:
                    self._open()
        return 0

    def block(self, src: Bytes, at: int, length: int) -> int:
        if at < 0 or not 0 <= length <= min(len(self.out) - self.at, len(src) - at):
            raise IndexError("block out of range")
        words.copy(self.out, self.at, src, at, length)
        self.at += length
        return 0

    def finish(self) -> bytes:
        """The stream, with zeros in the spare bits of its last flag word."""
        written = 8 * self.at - self.free
        if written != self.expected:
            raise AssertionError(f"wrote {written} bits where the parser counted {self.expected}")
        if self.free:
            self._store()
        return words.to_bytes(self.out, self.at)

    def _open(self) -> None:
        self.word_at = self.at
        self.at += self.word_size
        self.free = 8 * self.word_size
        self.held = 0

    def _store(self) -> int:
        for k in range(self.word_size):
            self.out[self.word_at + (self.word_size - 1 - k if self.big_endian else k)] = self.held >> 8 * k & 255
        return 0
