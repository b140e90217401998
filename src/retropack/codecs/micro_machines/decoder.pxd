cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words
from retropack.core.trace cimport Trace

@cython.locals(
    out=uint8_t[::1], limit=Py_ssize_t, count_bias=int, flags=int, flags_left=int, chained=bint, v=int, a=int,
    b=int, c=int, shapes=int[::1],
    pos=Py_ssize_t, length=Py_ssize_t, distance=Py_ssize_t,
)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace, str dialect)
cdef int _note(Trace trace, int64_t bit, int v, Py_ssize_t pos, Py_ssize_t length, Py_ssize_t distance) except -1 nogil
