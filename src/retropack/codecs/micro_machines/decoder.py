"""Unpacks Micro Machines streams."""

from retropack.codecs.codec import Decoded
from retropack.core import cython, words
from retropack.core.buffers import Bytes
from retropack.core.errors import before_start, damaged, overflow, truncated
from retropack.core.trace import Trace
from retropack.core.words import SLACK

MAX_SIZE = 0x10000  # addresses are 16 bits


@cython.boundscheck(False)  # each token is checked against both ends before it is carried out
def decode(src: Bytes, offset: int, trace: Trace | None, dialect: str) -> Decoded:
    limit = MAX_SIZE
    count_bias = 17 if dialect == "game" else 2
    out = bytearray(MAX_SIZE + SLACK)
    end = len(src)
    at = offset
    pos = 0
    flags = flags_left = 0
    chained = False  # after a literal run, an opcode follows without a flag
    run_of_eight = -1
    with cython.nogil:
        while True:
            if not chained and not flags_left and at < end:
                flags = src[at]
                flags_left = 8
                at += 1
            if at >= end:
                raise truncated(end, pos)
            start = at
            ahead = words.peek64(src, at)
            v = ahead & 255
            a = ahead >> 8 & 255
            at += 1
            if not chained:
                flags_left -= 1
                if not flags >> flags_left & 1:
                    if pos == limit:
                        raise overflow(start, limit)
                    if trace is not None:
                        trace.token(8 * start, "literal", pos, 1, v)
                    out[pos] = v
                    pos += 1
                    continue
            chained = v < 0x10

            distance = 1
            if v >= 0x80:
                if v == 0xFF:
                    break
                length = (v >> 5 & 3) + 2
                distance = (v & 31) + length
            elif 0x20 <= v < 0x50:
                length = (v & 15) + 3
                distance = ((v >> 4) - 2) * 256 + a + 2
                at += 1
            elif 0x50 <= v < 0x5F:
                length = (ahead >> 16 & 255) + 4
                distance = (v & 15) * 256 + a + 1
                at += 2
            elif v == 0x5F:
                length = (ahead >> 24 & 255) + 4
                distance = a * 256 + (ahead >> 16 & 255) + 1
                at += 3
            elif 0x60 <= v < 0x70:
                length = (v & 15) + 3
                distance = a + length  # of the last byte read
                at += 1
            elif chained:
                length = v + 8 if v < 15 else a + 30 if a < 255 else ahead >> 16 & 0xFFFF
                at += length + (0 if v < 15 else 1 if a < 255 else 3)
                distance = 0
            elif v & 15 < 15:
                length = (v & 15) + 2
            else:
                length = a + 17 if v == 0x1F else ((a + count_bias - 1) & 255) + 1
                at += 1

            if at > end:
                raise truncated(end, pos)
            if distance > pos:
                raise before_start(start, distance, pos)
            if length > limit - pos:
                raise overflow(start, limit)

            if chained:
                # The game moves 8 bytes before it looks at a 16-bit count.
                if length < 8:
                    raise damaged(start, f"a 16-bit literal run of {length} bytes would overrun the game's memory")
                if v == 15 and length == 8:
                    run_of_eight = start
                words.copy(out, pos, src, at - length, length)
            elif v >> 4 == 6:
                for k in range(length):
                    out[pos + k] = out[pos - a - 1 - k]
            elif v >> 4 == 7:
                for k in range(length):
                    out[pos + k] = (out[pos - 1] + k + 1) & 255
            else:
                words.copy_back(out, pos, distance, length)
            if trace is not None:
                _note(trace, 8 * start, v, pos, length, distance)
            pos += length
    if trace is not None:
        trace.token(8 * start, "end", pos, 0, -1)
    warning = f"the 16-bit literal run of 8 at 0x{run_of_eight:X} works on DOS but overruns on the Master System"
    return words.to_bytes(out, pos), at, (warning,) if run_of_eight >= 0 else ()


def _note(trace: Trace, bit: int, v: int, pos: int, length: int, distance: int) -> int:
    if v < 0x10:
        return trace.token(bit, "literal run", pos, length, -1)
    if v < 0x20:
        return trace.token(bit, "repeat", pos, length, -1)
    if v < 0x60:
        return trace.copy(bit, "copy", pos, length, distance)
    if v < 0x70:
        return trace.copy(bit, "reversed copy", pos, length, distance - length + 1)
    if v < 0x80:
        return trace.token(bit, "counting run", pos, length, -1)
    return trace.copy(bit, "short copy", pos, length, distance)
