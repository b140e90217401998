cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.core cimport words
from retropack.core.trace cimport Trace

cdef int MOST_TILES, ESCAPE
cdef uint64_t EACH_BYTE, LOW_BYTES, LOW_WORDS, LOW_HALF

@cython.locals(
    table=int[::1], pixels=uint8_t[::1], out=uint8_t[::1], header=int, tiles=int, size=Py_ssize_t, body=Py_ssize_t,
    overlap=bint, bit=int64_t, pos=Py_ssize_t,
)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace)
@cython.locals(colour=int, width=int, code=int, entry=int, index=int, overlap=bint)
cdef tuple _read_table(const uint8_t[::1] src, Py_ssize_t start, int[::1] table)
@cython.locals(
    end=Py_ssize_t, length=Py_ssize_t, ahead=uint64_t, run=uint64_t, entry=int, width=int
)
cdef Py_ssize_t _read_pixels(
    const uint8_t[::1] src, int64_t bit, const int[::1] table, uint8_t[::1] pixels, Py_ssize_t pos, Py_ssize_t count,
    Trace trace,
) except -1 nogil
@cython.locals(
    at=int64_t, pos=Py_ssize_t, end=Py_ssize_t, ahead=uint64_t, run=uint64_t, entry=uint64_t, left=int, used=int, _=int,
    last_at=int64_t, last_pos=Py_ssize_t, each_byte=uint64_t, pattern=uint64_t, byte=int,
)
cdef (int64_t, Py_ssize_t) _hurry(
    const uint8_t[::1] src, int64_t body, const int[::1] table, uint8_t[::1] pixels, Py_ssize_t count
) noexcept nogil
@cython.locals(above=uint64_t, rows=uint64_t, pos=Py_ssize_t)
cdef void _join(const uint8_t[::1] pixels, uint8_t[::1] out, int xor) noexcept nogil
cdef uint64_t _row(uint64_t pixels) noexcept nogil
