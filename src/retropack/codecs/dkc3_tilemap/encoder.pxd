cimport cython
from libc.stdint cimport uint8_t, uint16_t

from retropack.core.streams cimport Writer

cdef int TILE_MASK, SINGLE, EQUAL

cdef tuple _bits_set(const uint16_t[::1] cells)
cdef Py_ssize_t _used(const uint16_t[::1] cells, int mask) except -1
@cython.locals(bits=Py_ssize_t, pos=Py_ssize_t)
cdef Py_ssize_t _field(Writer writer, const uint16_t[::1] cells, int shift, int width, Py_ssize_t count) except -1
@cython.locals(reach=int[::1], equal=int, rising=int, falling=int)
cdef _tile_runs(const uint16_t[::1] cells, Py_ssize_t count)
cdef _write_tiles(Writer writer, const uint16_t[::1] cells, const uint8_t[::1] kinds, const int[::1] lengths)
