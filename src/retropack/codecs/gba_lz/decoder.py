"""Unpacks the body of an LZ10 or LZ11 stream."""

import cython

from retropack.codecs.codec import Decoded
from retropack.codecs.nintendo import overrun
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.errors import before_start, truncated
from retropack.core.trace import Trace
from retropack.core.words import SLACK


@cython.boundscheck(False)  # tokens are clipped to the size, and cannot outgrow the input's best ratio
def unpack(src: Bytes, at: int, size: int, lz11: bool, trace: Trace | None) -> Decoded:
    end = len(src)
    out = bytearray(min(size, min(size, end - at) * (16452 if lz11 else 9)) + SLACK)
    pos = 0
    flags = flags_left = 0
    with cython.nogil:
        while pos < size:
            if not flags_left:
                if at == end:
                    raise truncated(end, pos, size)
                flags = src[at]
                flags_left = 8
                at += 1
            # All the literals before the next copy move as one word.
            length = min(flags_left - words.highest_bit(2 * flags + 1), size - pos)
            if length > end - at:
                raise truncated(end, pos + end - at, size)
            words.store64(out, pos, words.peek64(src, at))
            if trace is not None:
                for k in range(length):
                    trace.token(8 * (at + k), "literal", pos + k, 1, src[at + k])
            at += length
            pos += length
            flags_left -= length
            if not flags_left or pos == size:
                continue

            flags_left -= 1
            flags ^= 1 << flags_left
            start = at
            token = words.swap64(words.peek64(src, at)) >> 32
            if not lz11 or token >> 29:
                token >>= 16
                length = (token >> 12) + (1 if lz11 else 3)
                at += 2
            elif token >> 28:
                length = (token >> 12 & 0xFFFF) + 273
                at += 4
            else:
                token >>= 8
                length = (token >> 12) + 17
                at += 3
            distance = (token & 0xFFF) + 1
            if at > end:
                raise truncated(end, pos, size)
            if distance > pos:
                raise before_start(start, distance, pos)
            if trace is not None:
                trace.copy(8 * start, "copy", pos, length, distance)
            words.copy_back(out, pos, distance, min(length, size - pos))
            pos += length
    return words.to_bytes(out, size), at, overrun(pos - size)
