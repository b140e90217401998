cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

@cython.locals(reader=Reader, out=uint8_t[::1], limit=Py_ssize_t, pos=Py_ssize_t, bit=int64_t, length=int, place=int)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace)
cdef int _distance(Reader reader, int command, int length) except -1 nogil
