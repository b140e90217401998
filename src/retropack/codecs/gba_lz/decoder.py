"""Unpacks the body of an LZ10, LZ11 or Yaz0 stream."""

import cython

from retropack.codecs.gba_lz import groups
from retropack.codecs.gba_lz.spelling import Spelling
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.errors import before_start, truncated
from retropack.core.trace import Trace
from retropack.core.words import SLACK


@cython.boundscheck(False)  # tokens are clipped to the size, and cannot outgrow the input's best ratio
def unpack(src: Bytes, at: int, size: int, spelling: Spelling, trace: Trace | None) -> tuple[bytes, int, int]:
    """Return the raw bytes, the offset after the last token, and how far that token runs past the size."""
    biases, _, copy_flag, length_last = spelling
    long_forms = len(biases) - 1
    bias_2, bias_3, bias_4 = (*biases, 0, 0)[:3]
    inversion = 0 if copy_flag else 255
    end = len(src)
    best_ratio = 9 if long_forms == 0 else 91 if long_forms == 1 else 16452
    out = bytearray(min(size, min(size, end - at) * best_ratio) + SLACK)
    pos = 0
    if trace is None:
        at, pos = groups.unpack_groups(src, at, out, size, spelling, False)
    flags = flags_left = 0  # the flags still to use, with 1 for a copy
    with cython.nogil:
        while pos < size:
            if not flags_left:
                if at == end:
                    raise truncated(end, pos, size)
                flags = src[at] ^ inversion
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
            if token >> 28 >= long_forms:
                token >>= 16
                length = (token >> 12) + bias_2
                at += 2
            elif token >> 28:
                length = (token >> 12 & 0xFFFF) + bias_4
                at += 4
            else:
                token >>= 8
                length = (token & 255 if length_last else token >> 12) + bias_3
                token >>= 8 * length_last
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
    return words.to_bytes(out, size), at, pos - size
