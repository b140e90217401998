cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words
from retropack.core.trace cimport Trace

@cython.locals(out=uint8_t[::1], pos=Py_ssize_t, total=int, step=int)
cpdef bytes sums(const uint8_t[::1] src, Py_ssize_t at, Py_ssize_t size, int unit, Trace trace)
@cython.locals(out=uint8_t[::1], pos=Py_ssize_t, previous=int, value=int)
cpdef bytes differences(const uint8_t[::1] raw, int unit)
