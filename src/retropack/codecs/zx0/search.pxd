cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport words

cdef int WINDOW, NEVER, BANDS, CUTS, HINTED, PATIENCE
cdef uint64_t ONES, HIGHS


@cython.final
cdef class Search:
    cdef const uint8_t[::1] raw
    cdef int size, begin, width, slack, near, reach, period, copy_top, literal_top
    cdef bint hasty
    cdef const int[::1] hints
    cdef int[::1] best, copy_bits, copy_distance, copy_origin, literals_from, sleepers, earlier, unlike, latest
    cdef int[::1] origin, start, end, bits, wakes, link, first, last, queued, cut_bits, cut_distance
    cdef int[::1] copy_starts, literal_starts

    @cython.locals(pos=int)
    cpdef int run(self) except -1
    @cython.locals(soonest=int, band=int)
    cdef inline void _end_copies(self, int pos) noexcept nogil
    @cython.locals(found=int, k=int)
    cdef inline int _copy_start(self, int soonest, int pos) noexcept nogil
    cdef inline void _offer(self, int pos, int bits, int distance, int origin) noexcept nogil
    cdef inline void _settle(self, int pos) noexcept nogil
    cdef inline int _lead(self, int pos) noexcept nogil
    @cython.locals(longest=int, cut=int, bits=int, distance=int, afresh=int, tolerable=int)
    cdef inline void _wake(self, int pos) noexcept nogil
    @cython.locals(pair=int, place=int)
    cdef inline void _remember(self, int pos) noexcept nogil
    @cython.locals(before=int, pair=int, place=int, oldest=int, at=Py_ssize_t)
    cdef inline void _open_chains(self, int pos) noexcept nogil
    cdef inline void _open(self, int distance, int pos) noexcept nogil
    @cython.locals(length=int)
    cdef inline int _start_run(self, int distance, int pos) noexcept nogil
    cdef inline bint _is_covered(self, int distance, int end) noexcept nogil
    @cython.locals(stop=int)
    cdef inline void _sleep_until_match(self, int distance, int pos) noexcept nogil
    cdef inline void _sleep(self, int distance, int until) noexcept nogil


@cython.locals(difference=uint64_t, zeros=uint64_t)
cdef int next_match(const uint8_t[::1] raw, int pos, int stop, int distance) noexcept nogil
cdef int gamma(int number) noexcept nogil
cdef int literal_bits(int length) noexcept nogil
cdef int band_of(int distance) noexcept nogil
