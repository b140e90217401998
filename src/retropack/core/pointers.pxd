cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words

@cython.locals(target=int64_t, at=Py_ssize_t)
cpdef find_pointers(const uint8_t[::1] data, int64_t base, const uint8_t[::1] targets)
