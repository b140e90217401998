"""Packs the body of an LZ10 or LZ11 stream, and writes the tokens of their relatives."""

import cython

from retropack.codecs.gba_lz.spelling import Spelling
from retropack.core import lzss, words
from retropack.core.buffers import Bytes


def pack(raw: Bytes, spelling: Spelling, nearest: int, goal: str, prefer: str) -> bytes:
    grammar = lzss.Grammar(nearest, 4096, spelling.longest)
    path = lzss.greedy(raw, grammar, far=prefer == "far") if goal == "original" else lzss.parse(raw, grammar, goal)
    return write(raw, path, spelling)


@cython.boundscheck(False)  # the loop stops at the end of either buffer, and the output has 8 spare bytes
def write(raw: Bytes, path: lzss.Path, spelling: Spelling) -> bytes:
    """Unused flags are 0. Whether a token is a literal cannot be predicted, so nothing branches on it."""
    bits, count, tokens = path
    size = (bits + 7) >> 3
    out = bytearray(size + 8)
    bias_2, bias_3, bias_4 = (*spelling.length_biases, 0, 0)[:3]
    _, distance_bias, copy_flag, length_last = spelling
    at = pos = flags_at = flags = 0
    with cython.nogil:
        for k in range(min(count, len(tokens))):
            if at >= size or pos >= len(raw):
                break
            if not k & 7:
                flags_at = at
                flags = 0
                at += 1
            length = tokens[k] >> 13
            back = (tokens[k] & 0x1FFF) - distance_bias
            copy = length > 1
            if length <= bias_2 + 0xF:
                width = 1 + copy
                value = raw[pos] ^ (raw[pos] ^ ((length - bias_2 & 0xF) << 12 | back)) & -copy
            elif length <= bias_3 + 0xFF:
                width = 3
                value = back << 8 | length - bias_3 if length_last else (length - bias_3) << 12 | back
            else:
                width = 4
                value = 1 << 28 | (length - bias_4) << 12 | back
            flags |= (copy == copy_flag) << 7 - (k & 7)
            out[flags_at] = flags
            words.store64(out, at, words.swap64(words.shift_left(value, 64 - 8 * width)))
            at += width
            pos += length
    if at != size:
        raise AssertionError(f"wrote {at} bytes where the parser counted {size}")
    return words.to_bytes(out, size)
