"""Unpacks RLE streams, and packs them exactly minimal."""

from retropack.codecs import nintendo
from retropack.codecs.codec import Decoded
from retropack.core import cython, words
from retropack.core.buffers import Bytes, ints
from retropack.core.errors import truncated
from retropack.core.parser import Rule, cheapest_path
from retropack.core.streams import Writer
from retropack.core.trace import Trace

CONTROL = 8
RULES = (Rule(1, 128, CONTROL, bits_each=8), Rule(3, 130, CONTROL + 8, row=0))


def decode(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    _, size, at = nintendo.read_header(src, offset, (0x30,))
    end = len(src)
    out = bytearray(min(size, 65 * min(size, end - at)) + 130)  # two bytes give 130 at most
    pos = 0
    with cython.nogil:
        while pos < size:
            if end - at < 2:
                raise truncated(end, pos, size)
            control = src[at]
            if control < 128:
                length = control + 1
                if length > end - at - 1:
                    raise truncated(end, pos, size)
                words.copy(out, pos, src, at + 1, length)
                if trace is not None:
                    trace.token(8 * at, "literal run", pos, length, -1)
                at += 1 + length
            else:
                length = control - 125
                words.fill(out, pos, src[at + 1], length)
                if trace is not None:
                    trace.token(8 * at, "repeat", pos, length, src[at + 1])
                at += 2
            pos += length
    return words.to_bytes(out, size), at, nintendo.overrun(pos - size)


def encode(raw: Bytes, goal: str) -> bytes:
    size = len(raw)
    reach = ints(size)
    with cython.nogil:
        for pos in range(size - 1, -1, -1):
            reach[pos] = reach[pos + 1] + 1 if pos + 1 < size and raw[pos] == raw[pos + 1] else 1
    bits, repeats, lengths = cheapest_path(size, RULES, reach)
    writer = Writer(bits)
    pos = 0
    with cython.nogil:
        while pos < size:
            writer.byte(lengths[pos] + (125 if repeats[pos] else -1))
            writer.block(raw, pos, 1 if repeats[pos] else lengths[pos])
            pos += lengths[pos]
    return nintendo.stream(0x30, size, writer.finish())
