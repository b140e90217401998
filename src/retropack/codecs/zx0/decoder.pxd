cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words
from retropack.core.output cimport Output
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

cdef int LIMIT

@cython.locals(packed=Reader)
cpdef tuple decode(src, Py_ssize_t offset, Trace trace, int version, bint backwards, prefix)
@cython.locals(out=Output, new=bint, after_literals=bint, distance=Py_ssize_t, length=Py_ssize_t, high=int)
cdef bytes _unpack(Reader packed, const uint8_t[::1] known, Trace trace, int invert, int stop)
@cython.locals(value=int)
cdef int _number(Reader packed, int control, int invert, int stop) except -1 nogil
