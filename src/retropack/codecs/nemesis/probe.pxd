cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words

cdef int NO, POSSIBLE, TIDY, EVIDENT, MOST_TILES, VIDEO_TILES, LONGEST_TABLE, CODES_TRIED

cpdef int judge(const uint8_t[::1] data, Py_ssize_t offset) except -1
@cython.locals(probe=_Probe, at=Py_ssize_t)
cpdef list sift(const uint8_t[::1] data, int step, int least)


@cython.final
cdef class _Probe:
    cdef const uint8_t[::1] data
    cdef int[::1] table
    cdef int codes, oddities

    @cython.locals(tiles=int, body=int64_t)
    cdef int verdict(self, Py_ssize_t at) except -1 nogil
    @cython.locals(index=int, colours=int, bare=bint, overlap=bint, first=int, width=int, code=int)
    cdef Py_ssize_t _read_table(self, Py_ssize_t start) noexcept nogil
    @cython.locals(ahead=int, entry=int, _=int)
    cdef bint _starts_well(self, int64_t bit, int pixels) except -1 nogil
