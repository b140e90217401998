cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.core cimport words
from retropack.core.output cimport Output
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

cdef int LITERALS, TWO_LITERALS, RUN, RUN_A, RUN_B, FAVOURITE, SINGLE_C, SHORT_COPY, NEAR_COPY, MIDDLE_COPY, FAR_COPY
cdef int LAST_BYTE, LAST_PAIR, PAIR, SHORTEST, MIDDLE_START, RUNS_AT, SINGLES_AT, FAVOURITE_AT, PAIRS_AT
cdef const uint8_t[::1] NIBBLES

@cython.locals(
    packed=Reader, out=Output, bit=int64_t, first_literal=int64_t, token=int, command=int, n=int, literals=int, k=int,
    value=int, length=int, place=int,
)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace)
cdef uint64_t _bits_at(const uint8_t[::1] src, int64_t bit) noexcept nogil
@cython.locals(length=int, distance=int)
cdef int _copy(Output out, int command, int n, int following) except -1 nogil
