cimport cython
from libc.stdint cimport uint8_t

from retropack.codecs.rnc cimport codes
from retropack.core cimport words
from retropack.core.streams cimport Writer

cdef int SYMBOLS, RUNS, DISTANCES, LENGTHS, LITERAL, BLOCK, LONG
cdef const uint8_t[::1] TOKEN_CODES, DISTANCE_CODES

@cython.locals(body=_Body, end=Py_ssize_t)
cpdef bytes write(const uint8_t[::1] raw, parse, int method, int key, bint as_propack)


@cython.final
cdef class _Body:
    cdef const uint8_t[::1] raw
    cdef int[::1] lengths, distances, counts, codes
    cdef uint8_t[::1] widths
    cdef Writer writer
    cdef int key
    cdef bint as_propack
    cdef Py_ssize_t pos, lead

    cdef int bits(self, int value, int count) except -1 nogil
    cdef int _literals(self, Py_ssize_t start, Py_ssize_t length) except -1 nogil
    cdef void _end_copy(self, Py_ssize_t length) noexcept nogil
    @cython.locals(runs=int)
    cdef int huffman_chunk(self, Py_ssize_t end) except -1 nogil
    cdef int _table(self, int first) except -1 nogil
    cdef int _value(self, int table, int value) except -1 nogil
    @cython.locals(length=int, distance=int)
    cdef int fixed_chunk(self, Py_ssize_t end) except -1 nogil
    cdef int _code(self, int numbered) except -1 nogil
