cimport cython
from libc.stdint cimport uint8_t, uint32_t

from retropack.core cimport words
from retropack.core.streams cimport Writer
from retropack.core.trace cimport Trace

@cython.locals(
    size=Py_ssize_t, at=Py_ssize_t, out=uint8_t[::1], pos=Py_ssize_t, copies=int, flags_left=int, length=Py_ssize_t,
    link=uint32_t, distance=Py_ssize_t,
)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace)
@cython.locals(count=Py_ssize_t, tokens=int[::1], writer=Writer, pos=Py_ssize_t)
cpdef bytes encode(const uint8_t[::1] raw, goal, alignment)
