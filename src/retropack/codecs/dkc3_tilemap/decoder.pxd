cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t

from retropack.core cimport words
from retropack.core.trace cimport Trace

cdef int MAX_WORDS, PRESET_FLAGS, PALETTE, PRIORITY, HORIZONTAL_FLIP, VERTICAL_FLIP, SINGLE, EQUAL, RISING

@cython.locals(decoder=_Decoder, out=uint16_t[::1], header=int, size=Py_ssize_t)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace)


@cython.final
cdef class _Decoder:
    cdef const uint8_t[::1] src
    cdef int64_t bit, last_bit
    cdef Py_ssize_t size, furthest
    cdef Trace trace

    @cython.locals(token=int, value=int, count_mask=int, value_mask=int, scale=int, count=int, pos=Py_ssize_t)
    cdef int field(self, uint16_t[::1] out, str name, int shift, int width) except -1 nogil
    @cython.locals(token=int, command=int, tile=int, count=int, pos=Py_ssize_t)
    cdef int tiles(self, uint16_t[::1] out) except -1 nogil
    cdef int close(self, int64_t start, int64_t bit, Py_ssize_t pos) except -1 nogil
    cdef int refuse(self, str name, int64_t start, int64_t bit) except -1 with gil


@cython.locals(k=Py_ssize_t)
cdef void _add_run(uint16_t[::1] out, Py_ssize_t pos, Py_ssize_t count, int value, int step) noexcept nogil
