cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

cdef int LIMIT

@cython.locals(reader=Reader)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace, int version)
@cython.locals(
    writing=bint, new=bint, after_literals=bint, time=int64_t, distance=Py_ssize_t, length=Py_ssize_t, high=int,
)
cdef int64_t _walk(Reader reader, uint8_t[::1] out, Trace trace, int invert) except -1
@cython.locals(value=int)
cdef int _number(Reader reader, int stop, int invert) except -1 nogil
