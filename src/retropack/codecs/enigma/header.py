"""An Enigma stream's header."""

import struct
from typing import NamedTuple

from retropack.core.buffers import Bytes

LOW = 0x7FF  # the bits of a word that the width covers; the mask covers the others


class Header(NamedTuple):
    width: int
    mask: int
    counter: int
    common: int

    @classmethod
    def covering(cls, cover: int, counter: int, common: int) -> "Header":
        """The narrowest header whose values can hold the bits of `cover`. The routine misreads a width of 0."""
        return cls(max(1, (cover & LOW).bit_length()), cover >> 11, counter, common)

    @property
    def cover(self) -> int:
        """The bits that a value can hold."""
        return self.mask << 11 | (1 << self.width) - 1

    @property
    def value_bits(self) -> int:
        return self.width + self.mask.bit_count()


def words_of(raw: Bytes) -> tuple[int, ...]:
    return struct.unpack(f">{len(raw) // 2}H", raw)
