cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport words

@cython.locals(
    nearest=Py_ssize_t, farthest=Py_ssize_t, longest=Py_ssize_t, members=uint64_t[::1], summary=uint64_t[::1],
    length=Py_ssize_t, distance=Py_ssize_t, below=Py_ssize_t, above=Py_ssize_t, saturated=bint,
)
cdef _slide(
    const uint8_t[::1] data, Py_ssize_t base, Py_ssize_t begin, Py_ssize_t end, int[::1] order, int[::1] rank,
    window, Py_ssize_t depth, Py_ssize_t row, int[::1] lengths, int[::1] distances,
)
cdef void _toggle(uint64_t[::1] members, uint64_t[::1] summary, Py_ssize_t key) noexcept nogil
cdef Py_ssize_t _previous(uint64_t[::1] members, uint64_t[::1] summary, Py_ssize_t key) noexcept nogil
cdef Py_ssize_t _next(uint64_t[::1] members, uint64_t[::1] summary, Py_ssize_t key) noexcept nogil
