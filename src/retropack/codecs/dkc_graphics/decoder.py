"""Unpacks Rare's general format."""

import cython

from retropack.codecs.codec import Decoded
from retropack.codecs.dkc_graphics import (
    FAR_COPY,
    FAVOURITE,
    FAVOURITE_AT,
    HEADER_SIZE,
    LAST_BYTE,
    LAST_PAIR,
    LITERALS,
    MAX_SIZE,
    MIDDLE_COPY,
    MIDDLE_START,
    NEAR_COPY,
    PAIR,
    PAIRS_AT,
    RUN,
    RUN_A,
    RUN_B,
    RUNS_AT,
    SHORT_COPY,
    SHORTEST,
    SINGLE_C,
    SINGLES_AT,
    TWO_LITERALS,
)
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.output import Output
from retropack.core.streams import Reader
from retropack.core.trace import Trace

# The nibbles of each command with its operands, apart from the bytes of commands 0 to 2.
NIBBLES = bytes([2, 1, 1, 4, 2, 2, 1, 1, 1, 2, 4, 5, 6, 1, 1, 2])


@cython.boundscheck(False)  # `claim` makes room, the header is known to be there, and a command is a nibble
def decode(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    packed = Reader(src, offset)
    out = Output(packed, trace, MAX_SIZE)
    packed.take(HEADER_SIZE)
    out.note("header", 0, -1)
    bit = 8 * packed.at
    with cython.nogil:
        while True:
            packed.token = bit
            token = _bits_at(src, bit) >> 40  # the longest has 6 nibbles
            command, n = token >> 20, token >> 16 & 15
            first_literal = bit + 4 * NIBBLES[command]
            literals = (n if command == LITERALS else command) if command <= TWO_LITERALS else 0
            bit = first_literal + 8 * literals
            if bit > 8 * len(src):
                packed.take(len(src))  # which reports the end of the input
            if SHORT_COPY <= command <= LAST_PAIR:
                _copy(out, command, n, token & 0xFFFF)
            elif command <= TWO_LITERALS:
                if not literals:
                    break
                pos = out.claim(literals)
                for k in range(0, literals, 7):  # the output has slack for the surplus
                    words.store64(out.data, pos + k, words.swap64(_bits_at(src, first_literal + 8 * k)))
                out.note("literal run", literals, -1)
            elif command <= RUN_B:
                value = token >> 8 & 255 if command == RUN else src[offset + RUNS_AT + command - RUN_A]
                out.repeat(value, n + SHORTEST)
            else:
                length, place = 1, SINGLES_AT + command - SINGLE_C
                if command in (FAVOURITE, PAIR):
                    length, place = 2, FAVOURITE_AT if command == FAVOURITE else PAIRS_AT + 2 * n
                pos = out.claim(length)
                words.copy(out.data, pos, src, offset + place, 2)  # the output has slack for a second byte
                out.note("from header byte", length, place)
    out.note("end", 0, -1)
    return out.finish(), (bit + 7) >> 3, ()


def _bits_at(src: Bytes, bit: int) -> int:
    """At least the next 60 bits, from the top down."""
    return words.shift_left(words.swap64(words.peek64(src, bit >> 3)), bit & 7)


def _copy(out: Output, command: int, n: int, following: int) -> int:
    """`following` is the 16 bits after the nibble n."""
    length, distance = n + SHORTEST, following
    distance = (following >> 8) + length if command == NEAR_COPY else distance
    distance = (following >> 4) + MIDDLE_START if command == MIDDLE_COPY else distance
    if command == SHORT_COPY:
        length, distance = 2, n + 2
    elif command > FAR_COPY:
        length = distance = 1 if command == LAST_BYTE else 2
    return out.copy(distance, length)
