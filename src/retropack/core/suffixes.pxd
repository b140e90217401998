cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words

@cython.locals(spare=int[::1], slots=int[::1], ring=uint8_t[::1], span=Py_ssize_t, deepest=Py_ssize_t)
cpdef sort_suffixes(const uint8_t[::1] data, Py_ssize_t start, Py_ssize_t size, Py_ssize_t depth, int[::1] order, int[::1] rank)

cdef void _sort_heads(const uint8_t[::1] ring, Py_ssize_t size, Py_ssize_t span, int[::1] order, int[::1] spare, int[::1] slots) noexcept nogil
@cython.locals(group=Py_ssize_t)
cdef Py_ssize_t _group_heads(const uint8_t[::1] ring, Py_ssize_t size, Py_ssize_t span, int[::1] order, int[::1] rank, int[::1] slots) noexcept nogil
@cython.locals(work=Py_ssize_t, place=Py_ssize_t)
cdef bint _break_ties(const uint8_t[::1] ring, Py_ssize_t size, Py_ssize_t span, Py_ssize_t depth, int[::1] order, int[::1] rank) noexcept nogil
@cython.locals(group=Py_ssize_t)
cdef Py_ssize_t _regroup(Py_ssize_t size, Py_ssize_t span, int[::1] order, int[::1] doubled, int[::1] rank, int[::1] slots) noexcept nogil
