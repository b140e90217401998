cimport cython
from libc.stdint cimport uint8_t

from retropack.core.output cimport Output
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

cdef int LITERALS, FILL, ALTERNATE, RISE, MIRRORED, BACKWARD, LONG, END
cdef const uint8_t[::1] MIRROR

@cython.locals(
    packed=Reader, out=Output, lz2=bint, lz3=bint, hal=bint, backward=bint, command=int, length=int, source=Py_ssize_t
)
cpdef tuple decode(str member, const uint8_t[::1] src, Py_ssize_t offset, Trace trace, bint little_endian=*)
cdef int _alternate(Output out, int pair, int length) except -1 nogil
cdef int _rise(Output out, int value, int length) except -1 nogil
cdef int _turned_copy(Output out, Py_ssize_t source, int length, bint backward) except -1 nogil
cdef int _refuse_source(Output out, Py_ssize_t index, bint two_orders) except -1 with gil
