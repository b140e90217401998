cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport words
from retropack.core.chains cimport Chains

cdef int HASH_BITS, RING

@cython.locals(chains=Chains)
cpdef tuple find_copies(const uint8_t[::1] raw, windows, int spare_rows)
@cython.locals(length=Py_ssize_t, distance=Py_ssize_t, limit=Py_ssize_t, pos=Py_ssize_t, most_steps=Py_ssize_t)
cdef bint _find_longer(Chains chains, int[::1] known, Py_ssize_t row, int[::1] reach, int[::1] distances) except -1
@cython.locals(
    both=uint8_t[::1], latest=int[::1], earlier=int[::1], wide=int, best=Py_ssize_t, lead=Py_ssize_t,
    found=Py_ssize_t, length=Py_ssize_t,
)
cpdef find_reversed(const uint8_t[::1] raw, Py_ssize_t row, int[::1] reach, int[::1] distances)
cdef Py_ssize_t _key(const uint8_t[::1] data, Py_ssize_t at, int wide) noexcept nogil
cpdef find_steps(const uint8_t[::1] raw, int step, Py_ssize_t row, int[::1] reach)
@cython.locals(echoes=uint64_t[::1], latest=int[::1], length=int)
cpdef find_short(const uint8_t[::1] raw, Py_ssize_t row, int[::1] reach, int[::1] distances)
