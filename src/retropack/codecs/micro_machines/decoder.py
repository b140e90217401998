"""Unpacks Micro Machines streams."""

from array import array

import cython

from retropack.codecs.codec import Decoded
from retropack.codecs.micro_machines import MAX_SIZE
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.errors import before_start, damaged, overflow, truncated
from retropack.core.trace import Trace
from retropack.core.words import SLACK


def _shape(v: int) -> tuple[int, int, int, int, int, int, int, int]:
    """An opcode as (bytes, length and what a, b, c each add to it, distance and what a, b each add to it).

    The decoder looks this up because branching on the opcode is slow. It works out 7F and the 16-bit run itself.
    """
    low = v & 15
    if v < 0x10:
        return (1, v + 8, 0, 0, 0, 0, 0, 0) if low < 15 else (2, 30, 1, 0, 0, 0, 0, 0)
    if v >> 4 in (1, 7):
        return (1, low + 2, 0, 0, 0, 1, 0, 0) if low < 15 else (2, 17, 1, 0, 0, 1, 0, 0)
    if v < 0x50:
        return 2, low + 3, 0, 0, 0, ((v >> 4) - 2) * 256 + 2, 1, 0
    if v < 0x60:
        return (3, 4, 0, 1, 0, low * 256 + 1, 1, 0) if low < 15 else (4, 4, 0, 0, 1, 1, 256, 1)
    if v < 0x70:
        return 2, low + 3, 0, 0, 0, low + 3, 1, 0  # the distance of the last byte read
    length = (v >> 5 & 3) + 2
    return 1, length, 0, 0, 0, (v & 31) + length, 0, 0


SHAPES = array("i", [field for v in range(256) for field in _shape(v)])


@cython.boundscheck(False)  # each token is checked against both ends before it is carried out
def decode(src: Bytes, offset: int, trace: Trace | None, dialect: str) -> Decoded:
    limit = MAX_SIZE
    shapes = SHAPES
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
            if v == 0xFF:
                break
            chained = v < 0x10
            b = ahead >> 16 & 255
            c = ahead >> 24 & 255
            row = 8 * v
            at = start + shapes[row]
            length = shapes[row + 1] + a * shapes[row + 2] + b * shapes[row + 3] + c * shapes[row + 4]
            distance = shapes[row + 5] + a * shapes[row + 6] + b * shapes[row + 7]
            if chained:
                if v == 15 and a == 255:
                    length = b | c << 8
                    at += 2
                at += length
            elif v == 0x7F:
                length = ((a + count_bias - 1) & 255) + 1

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
            elif v >> 4 == 6 and pos - a >= 24:  # a reversed copy with 24 bytes behind it moves as three words
                for k in range(0, 24, 8):
                    words.store64(out, pos + k, words.swap64(words.load64(out, pos - a - 8 - k)))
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
    if run_of_eight < 0:
        return words.to_bytes(out, pos), at, ()
    warning = f"the 16-bit literal run of 8 at 0x{run_of_eight:X} works on DOS but overruns on the Master System"
    return words.to_bytes(out, pos), at, (warning,)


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
