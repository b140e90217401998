"""Unpacks lc-lz2, lc-lz3 and hal streams."""

import cython

from retropack.codecs.codec import Decoded
from retropack.codecs.snes_lz import ALTERNATE, BACKWARD, END, FILL, LITERALS, LONG, MAX_SIZE, MIRROR, MIRRORED, RISE
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError
from retropack.core.output import Output
from retropack.core.streams import Reader
from retropack.core.trace import Trace


def decode(member: str, src: Bytes, offset: int, trace: Trace | None, little_endian: bool = False) -> Decoded:
    lz2, lz3, hal = member == "lc-lz2", member == "lc-lz3", member == "hal"
    packed = Reader(src, offset)
    out = Output(packed, trace, MAX_SIZE)
    with cython.nogil:
        while True:
            first = packed.byte()
            if first == END:
                break
            command, length = first >> 5, (first & 31) + 1
            if command == LONG:
                command, length = first >> 2 & 7, ((first & 3) << 8 | packed.byte()) + 1
            if command == LITERALS:
                out.literals(length)
            elif command == FILL:
                out.repeat(packed.byte(), length)
            elif command == ALTERNATE:
                _alternate(out, packed.big_word(), 2 * length if hal else length)
            elif command == RISE and lz3:
                out.repeat(0, length)
            elif command == RISE:
                _rise(out, packed.byte(), length)
            else:
                source = packed.word() if little_endian else packed.byte()
                if lz3 and source >= 128:
                    source = out.pos + 127 - source
                elif not little_endian:
                    source = source << 8 | packed.byte()
                backward = command == BACKWARD and not lz2
                lowest = source - length + 1 if backward else source
                if lowest < 0 or source >= out.pos:
                    _refuse_source(out, lowest if lowest < 0 else source, lz2)
                if backward or (command == MIRRORED and not lz2):
                    _turned_copy(out, source, length, backward)
                else:  # the routines take every command that they do not know for a copy
                    out.copy(out.pos - source, length)
    out.note("end", 0, -1)
    return out.finish(), packed.at, ()


@cython.boundscheck(False)  # `claim` has made room
def _alternate(out: Output, pair: int, length: int) -> int:
    pos = out.claim(length)
    for k in range(length):
        out.data[pos + k] = pair & 255 if k & 1 else pair >> 8
    return out.note("alternating bytes", length, pair)


@cython.boundscheck(False)  # `claim` has made room
def _rise(out: Output, value: int, length: int) -> int:
    pos = out.claim(length)
    for k in range(length):
        out.data[pos + k] = (value + k) & 255
    return out.note("rising bytes", length, value)


@cython.boundscheck(False)  # `claim` has made room, and the caller has checked both ends of the source
def _turned_copy(out: Output, source: int, length: int, backward: bool) -> int:
    pos = out.claim(length)
    if backward:
        for k in range(length):
            out.data[pos + k] = out.data[source - k]
        return out.note("backward copy", length, source)
    for k in range(length):
        out.data[pos + k] = MIRROR[out.data[source + k]]
    return out.note("mirrored copy", length, source)


def _refuse_source(out: Output, index: int, two_orders: bool) -> int:
    offset = out.packed.token >> 3
    raise DataError(
        f"at 0x{offset:X}, a copy reads index {index:,} with only {out.pos:,} bytes unpacked; "
        f"check the format{', the byte order' if two_orders else ''} and the offset",
        offset,
    )
