cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.codecs.rnc cimport codes
from retropack.core cimport words
from retropack.core.output cimport Output
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

cdef int SYMBOLS, RUNS, DISTANCES, LENGTHS, LITERAL, BLOCK, LONG
cdef const uint8_t[::1] TOKEN_TABLE, DISTANCE_TABLE

@cython.locals(packed=Reader, out=Output, decoder=_Decoder, method=int, size=int64_t, body=Py_ssize_t, end=Py_ssize_t)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace, int key)


@cython.final
cdef class _Decoder:
    cdef Reader packed
    cdef Output out
    cdef int key
    cdef uint8_t[::1] tables, widths
    cdef int[::1] codes

    cdef int literals(self, Py_ssize_t length) except -1 nogil
    cdef int huffman_chunk(self) except -1 nogil
    @cython.locals(index=int, width=int, symbol=int)
    cdef int _read_table(self, int table) except -1 nogil
    @cython.locals(entry=int, symbol=int, width=int, extra=int)
    cdef int _value(self, int table) except -1 nogil
    @cython.locals(width=int, symbol=int)
    cdef int _long_code(self, int table, uint64_t ahead) except -1 nogil
    @cython.locals(value=int)
    cdef int low_bits(self, int count) except -1 nogil
    cdef uint64_t _low_ahead(self) noexcept nogil
    @cython.locals(fetched=int)
    cdef int _low_skip(self, int count) except -1 nogil
    @cython.locals(length=int, high=int)
    cdef int fixed_chunk(self) except -1 nogil
    @cython.locals(ahead=int, entry=int, left=int, fetched=int)
    cdef int _fixed_code(self, const uint8_t[::1] table) except -1 nogil
    cdef void _mark(self) noexcept nogil
