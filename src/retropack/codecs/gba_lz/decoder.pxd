cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from retropack.core cimport words
from retropack.core.trace cimport Trace

@cython.locals(out=uint8_t[::1], pos=Py_ssize_t, flags=int, flags_left=int, length=Py_ssize_t, token=uint32_t, distance=Py_ssize_t)
cpdef tuple unpack(const uint8_t[::1] src, Py_ssize_t at, int64_t size, bint lz11, Trace trace)
