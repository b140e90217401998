"""How LZ10 and its relatives write their tokens.

A flag byte governs eight tokens, top bit first. A literal is a byte. A copy is a big-endian number with 12 bits of
distance, in up to three forms:

    2 bytes   4 bits of length, distance
    3 bytes   the nibble 0, 8 bits of length, distance
    4 bytes   the nibble 1, 16 bits of length, distance
"""

from typing import NamedTuple


class Spelling(NamedTuple):
    length_biases: tuple[int, ...]  # what is added to the length field, for each form that the format has
    distance_bias: int = 1
    copy_flag: int = 1
    length_last: bool = False  # in the form of 3 bytes, the distance comes before the length

    @property
    def longest(self) -> tuple[int, ...]:
        """The greatest length of each form."""
        return tuple(bias + most for bias, most in zip(self.length_biases, (0xF, 0xFF, 0xFFFF), strict=False))


LZ10 = Spelling((3,))
LZ11 = Spelling((1, 17, 273))
