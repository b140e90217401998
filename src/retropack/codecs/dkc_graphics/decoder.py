"""Unpacks Rare's general format."""

from retropack.codecs.codec import Decoded
from retropack.codecs.dkc_graphics import MAX_SIZE
from retropack.core import cython, words
from retropack.core.buffers import Bytes
from retropack.core.errors import before_start, damaged, overflow
from retropack.core.streams import Reader
from retropack.core.trace import Trace
from retropack.core.words import SLACK


def decode(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    limit = MAX_SIZE
    reader = Reader(src, offset)
    reader.take(39)
    if trace is not None:
        trace.token(8 * offset, "header", 0, 0, -1)
    out = bytearray(MAX_SIZE + 18 + SLACK)  # a token is measured against the limit after it is written
    pos = 0
    with cython.nogil:
        while True:
            bit = 8 * reader.at - reader.left
            command = reader.bits(4)
            if 9 <= command <= 14:
                length = 2 if command == 9 else command - 12 if command >= 13 else reader.bits(4) + 3
                distance = _distance(reader, command, length)
                if not distance:
                    raise damaged(bit >> 3, "a copy has distance 0, which gives stale memory")
                if distance > pos:
                    raise before_start(bit >> 3, distance, pos)
                words.copy_back(out, pos, distance, length)
                if trace is not None:
                    trace.copy(bit, "copy", pos, length, distance)
            elif command <= 2:
                length = command or reader.bits(4)
                if not length:
                    break
                for k in range(length):
                    out[pos + k] = reader.bits(8)
                if trace is not None:
                    trace.token(bit, "literal run", pos, length, -1)
            elif command <= 5:
                length = reader.bits(4) + 3
                words.fill(out, pos, reader.bits(8) if command == 3 else src[offset + command - 3], length)
                if trace is not None:
                    trace.token(bit, "repeat", pos, length, out[pos])
            else:
                length = 1 if command == 7 or command == 8 else 2
                place = 5 if command == 6 else command - 4 if length == 1 else 7 + 2 * reader.bits(4)
                words.copy(out, pos, src, offset + place, length)
                if trace is not None:
                    trace.token(bit, "from header byte", pos, length, place)
            pos += length
            reader.done = pos
            if pos > limit:
                raise overflow(bit >> 3, limit)
    if trace is not None:
        trace.token(bit, "end", pos, 0, -1)
    return words.to_bytes(out, pos), reader.at, ()


def _distance(reader: Reader, command: int, length: int) -> int:
    if command == 9:
        return reader.bits(4) + 2
    if command == 10:
        return reader.bits(8) + length
    if command == 11:
        return reader.bits(12) + 259
    return reader.bits(16) if command == 12 else length
