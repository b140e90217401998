cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport matches, words

cdef int BACKWARD

@cython.locals(seen=uint8_t[::1], pos=Py_ssize_t)
cdef _missing_pair(const uint8_t[::1] data)
@cython.locals(
    lengths=int[::1], sources=int[::1], ways=uint8_t[::1], members=uint64_t[::1], summary=uint64_t[::1],
    best=Py_ssize_t, start=Py_ssize_t, key=Py_ssize_t, other=Py_ssize_t, way=int, upwards=int,
)
cdef _search(
    const uint8_t[::1] text, Py_ssize_t size, const int[::1] order, const int[::1] rank,
    Py_ssize_t farthest, Py_ssize_t below, Py_ssize_t longest,
)
cdef void _toggle_source(
    uint64_t[::1] members, uint64_t[::1] summary, const int[::1] rank, Py_ssize_t size, Py_ssize_t index
) noexcept nogil
cdef bint _is_member(uint64_t[::1] members, Py_ssize_t key) noexcept nogil
cdef Py_ssize_t _neighbour(uint64_t[::1] members, uint64_t[::1] summary, Py_ssize_t key, int upwards) noexcept nogil
