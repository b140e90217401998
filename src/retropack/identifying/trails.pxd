cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.core cimport words

cdef int MOST_LITERALS, MOST_TRIES, MOST_COPIES, SLACK, MISS


@cython.final
cdef class Trails:
    cdef const uint8_t[::1] image, costs
    cdef int[::1] places, values, copies, extras, pairs
    cdef int count, spacing
    cdef int64_t reached

    @cython.locals(pos=Py_ssize_t, copies=int, extras=int)
    cdef int _predict(self, const uint8_t[::1] dump, const int[::1] longest, int shortest) except -1
    @cython.locals(
        tries=int[::1], at=int64_t, passed=int64_t, window=uint64_t, two=uint64_t, bit=int, pair=int, flags=int, other=int
    )
    cpdef list find(self, const uint8_t[::1] image, int spacing, const uint8_t[::1] costs, int least)
    @cython.locals(score=int, best=int, k=int, step=int, code=int, low=int64_t, high=int64_t, at=int64_t, doubt=int)
    cdef int _follow(self, int64_t bit, int last, int flags, list trail) except -1
