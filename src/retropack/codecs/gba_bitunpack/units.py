"""Widens and narrows units. Both sides are filled from the low bits up."""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError
from retropack.core.trace import Trace


def widen(
    src: Bytes, at: int, length: int, source_bits: int, output_bits: int, addend: int, zeros: bool, trace: Trace | None
) -> bytes:
    count = 8 * length // source_bits
    size = count * output_bits >> 5 << 2
    out = bytearray(size + 8)
    word = 0
    with cython.nogil:
        for k in range(count):
            source = 8 * at + k * source_bits
            target = k * output_bits
            value = src[source >> 3] >> (source & 7) & (1 << source_bits) - 1
            if value or zeros:
                # Not masked: a value that is too wide spills into its neighbours, as on the console.
                word |= words.shift_left(value + addend, target & 31)
                if trace is not None:
                    trace.token(source, "unit", target >> 3, (output_bits + 7) >> 3, value)
            elif trace is not None:
                trace.token(source, "zero", target >> 3, (output_bits + 7) >> 3, -1)
            if not (target + output_bits) & 31:
                words.store64(out, target >> 5 << 2, word)
                word = 0
    return words.to_bytes(out, size)


def narrow(raw: Bytes, source_bits: int, output_bits: int, addend: int, zeros: bool) -> bytes:
    count = 8 * len(raw) // output_bits
    size = count * source_bits >> 3
    out = bytearray(size + 1)
    lowest = addend + (0 if zeros else 1)
    highest = addend + (1 << source_bits) - 1
    with cython.nogil:
        for k in range(count):
            at = k * output_bits >> 3
            value = words.peek64(raw, at) >> (k * output_bits & 7) & words.shift_left(1, output_bits) - 1
            if value or zeros:
                if not lowest <= value <= highest:
                    raise DataError(
                        f"at 0x{at:X}, a unit is {value}, and {source_bits}-bit units with addend {addend} give "
                        f"{'' if zeros else '0 or '}{lowest} to {highest}; change the source bits or the addend",
                        at,
                    )
                out[k * source_bits >> 3] |= (value - addend) << (k * source_bits & 7)
    return words.to_bytes(out, size)
