cimport cython
from libc.stdint cimport uint8_t, uint32_t

from retropack.core cimport words

@cython.locals(thirds=uint8_t[::1], at=Py_ssize_t, last=Py_ssize_t, word=uint32_t, third=uint32_t)
cpdef set magics_in(const uint8_t[::1] data, int step, magics)
