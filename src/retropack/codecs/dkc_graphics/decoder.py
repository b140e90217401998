"""Unpacks Rare's general format."""

import cython

from retropack.codecs.codec import Decoded
from retropack.codecs.dkc_graphics import MAX_SIZE
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.output import Output
from retropack.core.streams import Reader
from retropack.core.trace import Trace


def decode(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    packed = Reader(src, offset)
    out = Output(packed, trace, MAX_SIZE)
    packed.take(39)
    out.note("header", 0, -1)
    with cython.nogil:
        while True:
            packed.start_bit_token()
            command = packed.bits(4)
            if 9 <= command <= 14:
                length = 2 if command == 9 else command - 12 if command >= 13 else packed.bits(4) + 3
                out.copy(_distance(packed, command, length), length)
            elif command <= 2:
                length = command or packed.bits(4)
                if not length:
                    break
                pos = out.claim(length)
                for k in range(length):
                    out.data[pos + k] = packed.bits(8)
                out.note("literal run", length, -1)
            elif command <= 5:
                length = packed.bits(4) + 3
                out.repeat(packed.bits(8) if command == 3 else src[offset + command - 3], length)
            else:
                length = 1 if command == 7 or command == 8 else 2
                place = 5 if command == 6 else command - 4 if length == 1 else 7 + 2 * packed.bits(4)
                pos = out.claim(length)
                words.copy(out.data, pos, src, offset + place, length)
                out.note("from header byte", length, place)
    out.note("end", 0, -1)
    return out.finish(), packed.at, ()


def _distance(packed: Reader, command: int, length: int) -> int:
    if command == 9:
        return packed.bits(4) + 2
    if command == 10:
        return packed.bits(8) + length
    if command == 11:
        return packed.bits(12) + 259
    return packed.bits(16) if command == 12 else length
