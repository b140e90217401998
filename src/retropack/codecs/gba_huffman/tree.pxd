cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport words


@cython.final
cdef class Tree:
    cdef int[::1] children, sizes
    cdef readonly int leaves

    @cython.locals(keys=uint64_t[::1], key=uint64_t, weight=uint64_t, leaves=int, leaf=int, inner=int)
    cdef _grow(self, const int[::1] counts)
    @cython.locals(table=uint8_t[::1], waiting=int[::1], chosen=int, count=int)
    cpdef bytearray table(self)


cdef void sort_keys(uint64_t[::1] keys, int count) noexcept nogil
cpdef read_codes(const uint8_t[::1] table)
cdef int _descend(const uint8_t[::1] table, uint64_t[::1] codes, int node, uint64_t code, int length) except -1
