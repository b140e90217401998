cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from retropack.core cimport words

cdef int BLOCK, ROOM

@cython.locals(k=Py_ssize_t, word=uint32_t)
cdef void _mark(
    const uint8_t[::1] data, Py_ssize_t at, Py_ssize_t length, int step, bint big_endian, uint32_t base, uint32_t most,
    uint8_t[::1] marks,
) noexcept nogil
@cython.locals(
    held=int[::1], marks=uint8_t[::1], at=Py_ssize_t, last=Py_ssize_t, count=int, length=int, group=int, k=int,
    eight=uint64_t, word=uint32_t,
)
cpdef find_pointers(
    const uint8_t[::1] data, int step, bint big_endian, int64_t base, int64_t span, int64_t mask, int64_t limit
)
@cython.locals(wanted=uint8_t[::1], at=Py_ssize_t)
cpdef list find_words(const uint8_t[::1] data, values)
cdef bint _is_run(int64_t four) noexcept
@cython.locals(likely=uint8_t[::1])
cdef dict _sites_of(const int[::1] sites, const int[::1] targets, set wanted)
cdef set _targets_at(const int[::1] targets, const uint8_t[::1] data, const uint8_t[::1] wanted)
