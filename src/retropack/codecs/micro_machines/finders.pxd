cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport words

@cython.locals(latest=int[::1], earlier=int[::1])
cpdef find_reversed(const uint8_t[::1] raw, Py_ssize_t row, int[::1] reach, int[::1] distances)
cdef int _hash(int first, int second, int third) noexcept nogil
cpdef find_steps(const uint8_t[::1] raw, int step, Py_ssize_t row, int[::1] reach)
@cython.locals(echoes=uint64_t[::1], latest=int[::1], length=int)
cpdef find_short(const uint8_t[::1] raw, Py_ssize_t row, int[::1] reach, int[::1] distances)
