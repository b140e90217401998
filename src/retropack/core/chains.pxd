cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t

from retropack.core cimport words

cdef int NO_LINK, SPARE_LINKS, STEPS_A_BYTE


@cython.final
cdef class Chains:
    cdef const uint8_t[::1] data
    cdef uint16_t[::1] links, starts
    cdef Py_ssize_t size, linked, nearest, farthest, longest, distance
    cdef int64_t steps
    cdef int tries, rows
    cdef bint far, overlap

    cdef look_in(self, window)
    @cython.locals(hash_bits=int, latest=int[::1], row=int, key=Py_ssize_t)
    cdef _link_rows(self)
    @cython.locals(side=int, key=Py_ssize_t, mask=uint64_t)
    cdef inline void _link(self, int[::1] latest, int hash_bits, int first_row) noexcept nogil
    cdef Py_ssize_t search(self, Py_ssize_t pos, Py_ssize_t best) noexcept nogil
    cdef Py_ssize_t search_up_to(self, Py_ssize_t pos, Py_ssize_t best, Py_ssize_t limit) noexcept nogil
    @cython.locals(row=int, tries=int, found=Py_ssize_t, length=Py_ssize_t, first=Py_ssize_t, second=Py_ssize_t)
    cdef inline Py_ssize_t _search(
        self, Py_ssize_t pos, Py_ssize_t best, Py_ssize_t limit, bint far, int rows
    ) noexcept nogil
    cdef inline Py_ssize_t _next(self, Py_ssize_t at, Py_ssize_t distance, bint far) noexcept nogil
    cdef inline bint _goes_on(self, Py_ssize_t distance, Py_ssize_t farthest, bint far) noexcept nogil
    cdef inline bint _may_beat(self, Py_ssize_t pos, Py_ssize_t distance, Py_ssize_t best) noexcept nogil
    cdef inline Py_ssize_t _length(self, Py_ssize_t pos, Py_ssize_t distance, Py_ssize_t limit) noexcept nogil
    @cython.locals(length=Py_ssize_t, distance=Py_ssize_t)
    cdef Py_ssize_t fill(self, Py_ssize_t begin, Py_ssize_t end, int[::1] matches, Py_ssize_t at) noexcept nogil


@cython.locals(base=Py_ssize_t, longest=Py_ssize_t, chains=Chains, lengths=int[::1], distances=int[::1])
cpdef fill_matches(const uint8_t[::1] data, window, Py_ssize_t begin, Py_ssize_t end, int[::1] matches)
cdef uint64_t _hash(uint64_t first, uint64_t second, int gram) noexcept nogil
@cython.locals(distance=Py_ssize_t)
cdef void _turn_forwards(
    uint16_t[::1] starts, uint16_t[::1] links, Py_ssize_t row_start, Py_ssize_t size, Py_ssize_t farthest
) noexcept nogil
cdef int _gram(int row) noexcept nogil
