cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint64_t

from retropack.core cimport words
from retropack.core.streams cimport Writer

cdef int TILE_MASK, SINGLE, EQUAL
cdef uint64_t EACH_WORD

@cython.locals(
    cells=uint16_t[::1], anywhere=int, everywhere=int, shift=int, width=int, count=Py_ssize_t, tile_count=Py_ssize_t,
    bits=Py_ssize_t, original=bint, writer=Writer,
)
cpdef bytes encode(raw, goal)
cdef tuple _bits_set(const uint16_t[::1] cells)
cdef Py_ssize_t _used(const uint16_t[::1] cells, int mask) except -1
@cython.locals(bits=Py_ssize_t, pos=Py_ssize_t, length=Py_ssize_t, others=uint64_t, value=int)
cdef Py_ssize_t _field(Writer writer, const uint8_t[::1] raw, int shift, int width, Py_ssize_t count) except -1
@cython.locals(reach=int[::1], equal=int, rising=int, falling=int)
cdef _tile_runs(const uint16_t[::1] cells, Py_ssize_t count)
cdef _write_tiles(Writer writer, const uint16_t[::1] cells, const uint8_t[::1] kinds, const int[::1] lengths)
