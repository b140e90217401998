"""Unpacks ZX0 streams. A backward stream is reversed, read with its own three rules, and its output reversed."""

import cython

from retropack.codecs.codec import Decoded
from retropack.codecs.zx0 import MAX_SIZE, history
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.errors import Error, before_start, damaged, overflow
from retropack.core.output import Output
from retropack.core.streams import Reader
from retropack.core.trace import Trace

LIMIT = MAX_SIZE  # as a C number


def decode(
    src: Bytes, offset: int, trace: Trace | None, version: int, backwards: bool, prefix: Bytes | None
) -> Decoded:
    known = history(prefix, backwards)
    if not backwards:
        packed = Reader(src, offset)
        return _unpack(packed, known, trace, version - 1, 1), packed.at, ()
    packed = Reader(bytes(src[offset:])[::-1], 0)
    try:
        raw = _unpack(packed, known, trace, 0, 0)[::-1]
    except Error as error:
        error.args = (f"counting back from the end of the input: {error.args[0]}",)
        raise
    unread = len(src) - offset - packed.at
    notes = (f"the stream is read from the end of the input, and starts only at 0x{offset + unread:X}",)
    return raw, offset + packed.at, notes if unread else ()


def _unpack(packed: Reader, known: Bytes, trace: Trace | None, invert: int, stop: int) -> bytes:
    """`known` is already in the output. A number ends at a control bit of `stop`, which is 0 in a backward stream.

    A token's offset is that of the first byte that has not been read when it starts.
    """
    first = len(known)
    out = Output(packed, None, first + LIMIT)
    if first:
        out.claim(first)
        words.copy(out.data, 0, known, 0, first)
    distance = 1
    new = after_literals = False
    start = packed.at
    with cython.nogil:
        while True:
            pos = out.pos - first
            if new:
                high = _number(packed, packed.bits(1), invert, stop)
                if high >= 256:
                    break
                low = packed.byte()
                distance = 128 * high - (low >> 1 if stop else 127 - (low >> 1))
                length = _number(packed, low & 1, 0, stop) + 1
            else:
                length = _number(packed, packed.bits(1), 0, stop)
            if length > LIMIT - pos:
                raise overflow(start, LIMIT)
            after_literals = not new and not after_literals
            if after_literals:
                out.literals(length)
                if trace is not None:
                    trace.token(8 * start, "literals", pos, length, -1)
            else:
                if distance > out.pos:
                    raise before_start(start, distance, out.pos)
                out.copy(distance, length)
                if trace is not None and new:
                    trace.copy(8 * start, "copy", pos, length, distance)
                elif trace is not None:
                    trace.copy(8 * start, "repeat", pos, length, distance)
            start = packed.at
            new = packed.bits(1) == 1
    if high > 256:
        raise damaged(start, "a distance is over 32,640, as happens when the version is the wrong one")
    if trace is not None:
        trace.token(8 * start, "end", pos, 0, -1)
    return out.finish()[first:]


def _number(packed: Reader, control: int, invert: int, stop: int) -> int:
    """A number whose first control bit has been read. It is cut off once it passes the limit."""
    value = 1
    while control != stop and value <= LIMIT:
        value = value << 1 | (packed.bits(1) ^ invert)
        control = packed.bits(1)
    return value
