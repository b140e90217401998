"""Unpacks ZX0 streams: one pass to check and measure, since there is no header, and one to write."""

import cython

from retropack.codecs.codec import Decoded, Facts, Stream
from retropack.codecs.zx0 import MAX_SIZE
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.errors import before_start, damaged, overflow
from retropack.core.streams import Reader
from retropack.core.trace import Trace
from retropack.core.words import SLACK

LIMIT = MAX_SIZE  # as a C number


def decode(src: Bytes, offset: int, trace: Trace | None, version: int) -> Decoded:
    reader = Reader(src, offset)
    _walk(reader, bytearray(), trace, version - 1)
    out = bytearray(reader.done + SLACK)
    _walk(Reader(src, offset), out, None, version - 1)
    return words.to_bytes(out, reader.done), reader.at, ()


def describe(src: Bytes, offset: int, stream: Stream, trace: Trace, version: int) -> Facts:
    """The T-states of players/zx0.asm, from its first instruction to the end of its RET, without contention."""
    time = _walk(Reader(src, offset), bytearray(), None, version - 1)
    control_bytes = stream.packed_size - trace.lengths["literals"] - trace.counts["copy"]
    return {"t_states": time + 12 * control_bytes}


def _walk(reader: Reader, out: bytearray, trace: Trace | None, invert: int) -> int:
    """Read to the end mark, writing only if `out` has room. Returns the T-states, but for fetching control bytes.

    A token's offset is that of the first byte that has not been read when it starts.
    """
    writing = len(out) > 0
    distance = 1
    new = after_literals = False
    time = 54
    start = reader.at
    with cython.nogil:
        while True:
            pos = reader.done
            if new:
                high = _number(reader, reader.bits(1), invert)
                time += 39 + (40 + 4 * invert) * words.highest_bit(high)
                if high >= 256:
                    break
                low = reader.byte()
                distance = 128 * high - (low >> 1)
                length = _number(reader, low & 1, 0) + 1
                time += 186 if low & 1 else 176 + 48 * words.highest_bit(length - 1)
            else:
                length = _number(reader, reader.bits(1), 0)
                time += (102 if after_literals else 45) + 48 * words.highest_bit(length)
            if length > LIMIT - pos:
                raise overflow(start, LIMIT)
            after_literals = not new and not after_literals
            if after_literals:
                at = reader.take(length)
                if writing:
                    words.copy(out, pos, reader.src, at, length)
                if trace is not None:
                    trace.token(8 * start, "literals", pos, length, -1)
            else:
                if distance > pos:
                    raise before_start(start, distance, pos)
                if writing:
                    words.copy_back(out, pos, distance, length)
                if trace is not None and new:
                    trace.copy(8 * start, "copy", pos, length, distance)
                elif trace is not None:
                    trace.copy(8 * start, "repeat", pos, length, distance)
            reader.done += length
            start = reader.at
            new = reader.bits(1) == 1
            time += 21 * length + (5 if new == after_literals else 0)
    if high > 256:
        raise damaged(start, "a distance is over 32,640, as happens when the version is the wrong one")
    if trace is not None:
        trace.token(8 * start, "end", pos, 0, -1)
    return time


def _number(reader: Reader, stop: int, invert: int) -> int:
    """A number whose first bit, `stop`, has been read. It is cut off once it passes the limit."""
    value = 1
    while not stop and value <= LIMIT:
        value = value << 1 | (reader.bits(1) ^ invert)
        stop = reader.bits(1)
    return value
