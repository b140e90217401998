"""Running sums and differences of 1- or 2-byte units. A last half unit is its low byte."""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.trace import Trace


@cython.boundscheck(False)  # the caller has checked that `size` bytes follow `at`, and `out` has one more
def sums(src: Bytes, at: int, size: int, unit: int, trace: Trace | None) -> bytes:
    out = bytearray(size + 1)
    pos = total = 0
    with cython.nogil:
        while pos < size:
            step = src[at + pos] | (src[at + pos + 1] << 8 if unit == 2 and pos + 1 < size else 0)
            total = (total + step) & 0xFFFF
            out[pos] = total & 255
            out[pos + 1] = total >> 8
            if trace is not None:
                trace.token(8 * (at + pos), "add", pos, min(unit, size - pos), step)
            pos += unit
    return words.to_bytes(out, size)


def differences(raw: Bytes, unit: int) -> bytes:
    size = len(raw)
    out = bytearray(size + 1)
    pos = previous = 0
    with cython.nogil:
        while pos < size:
            value = raw[pos] | (raw[pos + 1] << 8 if unit == 2 and pos + 1 < size else 0)
            out[pos] = (value - previous) & 255
            out[pos + 1] = (value - previous) >> 8 & 255
            previous = value
            pos += unit
    return words.to_bytes(out, size)
