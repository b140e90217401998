cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.core cimport words
from retropack.core.trace cimport Trace

@cython.locals(out=uint8_t[::1], word=uint64_t, source=int64_t)
cpdef bytes widen(
    const uint8_t[::1] src, int64_t at, Py_ssize_t length, int source_bits, int output_bits, int64_t addend,
    bint zeros, Trace trace,
)
@cython.locals(out=uint8_t[::1], value=int64_t, lowest=int64_t, highest=int64_t)
cpdef bytes narrow(const uint8_t[::1] raw, int source_bits, int output_bits, int64_t addend, bint zeros)
