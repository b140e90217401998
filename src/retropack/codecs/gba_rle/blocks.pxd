cimport cython
from libc.stdint cimport uint8_t

from retropack.core.output cimport Output
from retropack.core.streams cimport Reader, Writer
from retropack.core.trace cimport Trace

@cython.locals(size=Py_ssize_t, packed=Reader, out=Output)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace)
@cython.locals(reach=int[::1], repeats=uint8_t[::1], lengths=int[::1], writer=Writer, pos=Py_ssize_t)
cpdef encode(const uint8_t[::1] raw, goal, bint pad=*)
@cython.locals(repeats=uint8_t[::1], lengths=int[::1], pos=Py_ssize_t, packed=Py_ssize_t, length=Py_ssize_t)
cdef tuple _greedy_path(int[::1] reach)
