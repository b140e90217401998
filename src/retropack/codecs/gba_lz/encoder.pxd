cimport cython
from libc.stdint cimport uint8_t

from retropack.core.streams cimport Writer

@cython.locals(distances=int[::1], lengths=int[::1], writer=Writer, pos=Py_ssize_t)
cpdef bytes pack(const uint8_t[::1] raw, bint lz11, int nearest)
