cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from retropack.core cimport words

cdef int NO, POSSIBLE, TIDY, EVIDENT, SAMPLE
cdef Py_ssize_t MOST_RAW

@cython.locals(probe=_Probe)
cpdef list sift(const uint8_t[::1] data, int step, int least)
cpdef int judge(const uint8_t[::1] data, Py_ssize_t offset) except -1
@cython.locals(header=int64_t)
cdef int64_t _next_header(const uint8_t[::1] data, int64_t at, int step, const int[::1] most) noexcept nogil


@cython.final
cdef class _Probe:
    cdef const uint8_t[::1] data
    cdef uint8_t[::1] sample
    cdef int[::1] seen
    cdef int least, verdict
    cdef int64_t reached, walked

    @cython.locals(most=int[::1])
    cdef int64_t seek(self, int64_t at, int step) except -1
    @cython.locals(kind=int, size=int)
    cdef int judge(self, Py_ssize_t at) except -1 nogil
    @cython.locals(
        pos=int, literals=int, in_a_row=int, filled=int, wasted=int, blank=int, eight=uint64_t, flags=int, flags_left=int, distances=uint64_t,
        token=uint32_t, extra=int, length=int, distance=int, three=uint64_t, shrinks=bint,
    )
    cdef int _lz(self, Py_ssize_t at, int size, bint lz11) except -1 nogil
    @cython.locals(pos=int, blocks=int, runs=int, wasted=int, last_value=int, last_length=int, older_length=int)
    cdef int _rle(self, Py_ssize_t at, int size) except -1 nogil
    @cython.locals(repeats=int, tight=bint, symbol=int)
    cdef int _huffman(self, Py_ssize_t table, int width) except -1 nogil
    @cython.locals(total=int, step=int, steps=int, sums=int, k=int)
    cdef int _filter(self, Py_ssize_t at, int size, int unit) except -1 nogil
    cdef bint _is_a_row(self, Py_ssize_t at) noexcept nogil
    cdef int _by_format(self, Py_ssize_t at, int kind, int size) except -1 nogil
