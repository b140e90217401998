cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words
from retropack.core.streams cimport Writer
from retropack.core.trace cimport Trace

@cython.locals(size=Py_ssize_t, at=Py_ssize_t, pos=Py_ssize_t, out=uint8_t[::1])
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace)
@cython.locals(reach=int[::1], repeats=uint8_t[::1], lengths=int[::1], writer=Writer, pos=Py_ssize_t)
cpdef encode(const uint8_t[::1] raw, goal)
