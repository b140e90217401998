cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words

cdef int NO, POSSIBLE, TIDY, EVIDENT, MOST_RAW, SYSTEM_RAM, FEW_ITEMS

@cython.locals(probe=_Probe)
cpdef list sift(const uint8_t[::1] data, int step, int least)


@cython.final
cdef class _Probe:
    cdef const uint8_t[::1] data, raw
    cdef int[::1] shapes
    cdef int64_t work
    cdef Py_ssize_t end
    cdef int items, literals, wasted
    cdef bint greedy

    @cython.locals(allowance=int64_t, wanted=int)
    cdef int64_t seek(self, int64_t at, int step, int least) except -1
    cpdef int judge(self, Py_ssize_t at) except -1
    @cython.locals(
        pos=int, flags=int, flags_left=int, singles=int, most_singles=int, chained=bint, v=int, a=int, b=int,
        length=int, distance=int, tidy=bint,
    )
    cdef int _walk(self, Py_ssize_t start, int least) except -1 nogil
    @cython.locals(at=Py_ssize_t)
    cdef int _check_literals(self, int pos, int length, bint after_literal) except -1 nogil
    cdef bint _pair_recurs(self, Py_ssize_t at) except -1 nogil
    @cython.locals(goes_on=bint, longest=int)
    cdef int _check_item(self, int v, int pos, int length, int distance) except -1 nogil
