cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport words


@cython.final
cdef class Tree:
    cdef int[::1] children, sizes, weights, waiting
    cdef int waiting_count, next_pair
    cdef readonly int leaves

    @cython.locals(keys=uint64_t[::1], key=uint64_t, weight=uint64_t, leaves=int, leaf=int, inner=int)
    cdef _grow(self, const int[::1] counts)
    @cython.locals(table=uint8_t[::1], chosen=int)
    cpdef bytearray table(self)
    @cython.locals(table=uint8_t[::1], room=int, chosen=int, others=int, second=bint)
    cpdef bytearray original_table(self, bint heavy_first)
    cdef bytearray _start_table(self)
    cdef int _size(self, Py_ssize_t k) except -1
    cdef int _age(self, Py_ssize_t k) except -1
    cdef bint _place_children(self, uint8_t[::1] table, Py_ssize_t k) except -1


cdef void sort_keys(uint64_t[::1] keys, int count) noexcept nogil
cpdef read_codes(const uint8_t[::1] table)
cdef int _descend(const uint8_t[::1] table, uint64_t[::1] codes, int node, uint64_t code, int length) except -1
