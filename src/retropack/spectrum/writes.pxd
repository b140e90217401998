cimport cython
from libc.stdint cimport uint8_t, uint64_t

cdef int NIBBLES, BITMAP, ATTRIBUTE, BITMAP_SIZE, LIVE, PATIENCE, HEAVIEST, FLASH_ERROR


@cython.final
cdef class Chooser:
    cdef Py_ssize_t count, size
    cdef bint attributes, closed
    cdef const uint8_t[::1] wanted, ones
    cdef const int[::1] holds, distances
    cdef uint8_t[::1] shown, ideal
    cdef int[::1] weight, on_ink, on_paper, value, last, write_frame, write_value, write_before
    cdef uint64_t[::1] cost

    @cython.locals(first=Py_ssize_t, at=Py_ssize_t)
    cpdef choose(self, uint64_t alone, uint64_t beside, uint64_t between)
    @cython.locals(
        live=int, writes=int, frame=int, ideal=int, coming=int, value=int, k=int, best=int, write=int, limit=uint64_t,
        error=uint64_t, jitter=uint64_t, price=uint64_t,
    )
    cdef void _follow(self, Py_ssize_t at, int kind, uint64_t alone, uint64_t beside, uint64_t between) noexcept nogil
    @cython.locals(cell=Py_ssize_t, still=int, pair=int, wanted=int, on_ink=int, on_paper=int, line=int)
    cdef inline void _prepare(self, Py_ssize_t at, int kind) noexcept nogil
    @cython.locals(wanted=int, wrong=int)
    cdef inline int _error(self, int kind, int value, int frame, Py_ssize_t row) noexcept nogil
    cdef inline int _miss(self, int own, int other, int colour) noexcept nogil
    cdef inline int _written(self, Py_ssize_t at, int frame) noexcept nogil
    @cython.locals(k=int)
    cdef inline int _find(self, int value, int live) noexcept nogil
    cdef inline void _swap(self, int a, int b) noexcept nogil


cdef int _ink(int attribute) noexcept nogil
cdef int _paper(int attribute) noexcept nogil
