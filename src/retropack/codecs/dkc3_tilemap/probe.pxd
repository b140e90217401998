cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words

@cython.locals(probe=_Probe)
cpdef list sift(const uint8_t[::1] data, int step, int least)
@cython.locals(probe=_Probe)
cpdef int judge(const uint8_t[::1] data, Py_ssize_t offset) except -1


@cython.final
cdef class _Probe:
    cdef const uint8_t[::1] data
    cdef int64_t bit, last_bit, walked, furthest
    cdef int size, tiles, covered, wasted
    cdef bint early

    cdef Py_ssize_t seek(self, Py_ssize_t at, Py_ssize_t stop) except -1
    cdef int verdict(self) except -1
    cdef bint _fields(self, int64_t at, int header) noexcept nogil
    cdef int _ahead(self, int count) noexcept nogil
    cdef bint _field(self, int width) noexcept nogil
    cdef bint _tile_field(self) noexcept nogil
    cdef bint _ends(self, int value, int pos, int last) noexcept nogil
