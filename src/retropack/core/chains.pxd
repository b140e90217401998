cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words


@cython.final
cdef class Chains:
    cdef const uint8_t[::1] data
    cdef int[::1] heads, links
    cdef Py_ssize_t nearest, farthest, longest, distance
    cdef int tries
    cdef bint far, overlap

    cdef void _link(self) noexcept nogil
    cdef Py_ssize_t _hash(self, Py_ssize_t pos) noexcept nogil
    @cython.locals(source=Py_ssize_t, low=Py_ssize_t, tries=int)
    cdef Py_ssize_t search(self, Py_ssize_t pos, Py_ssize_t beat) noexcept nogil
