cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words
from retropack.core.output cimport Output
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

@cython.locals(packed=Reader, out=Output, length=int, place=int)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace)
cdef int _distance(Reader packed, int command, int length) except -1 nogil
