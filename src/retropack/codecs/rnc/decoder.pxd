cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.codecs.rnc cimport checksum, codes
from retropack.core cimport words
from retropack.core.output cimport Output
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

cdef int HEADER_SIZE, SYMBOLS, RUNS, DISTANCES, LENGTHS, LITERAL, BLOCK, LONG
cdef const uint8_t[::1] TOKEN_TABLE, DISTANCE_TABLE

@cython.locals(packed=Reader, out=Output, decoder=_Decoder, method=int, size=int64_t, body_size=int64_t, raw_crc=int, body_crc=int, keyed=bint, body=Py_ssize_t, end=Py_ssize_t)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace, int key)
cdef int _total_bits(int entry) noexcept nogil


@cython.final
cdef class _Decoder:
    cdef Reader packed
    cdef Output out
    cdef int key, used
    cdef uint64_t ahead
    cdef bint quick
    cdef uint8_t[::1] tables, widths
    cdef int[::1] codes

    cdef inline int literals(self, Py_ssize_t length) except -1 nogil
    cdef int _any_literals(self, Py_ssize_t length) except -1 nogil
    cdef inline int copy(self, Py_ssize_t distance, Py_ssize_t length) except -1 nogil
    cdef int huffman_chunks(self, Py_ssize_t size) except -1
    cdef int _byte(self) except -1 nogil
    cdef int _run_out(self) except -1 with gil
    cdef int _huffman_chunk(self) except -1 nogil
    @cython.locals(index=int, width=int, symbol=int)
    cdef int _read_table(self, int table) except -1 nogil
    @cython.locals(index=Py_ssize_t, entry=int, total=int, value=int)
    cdef inline int _value(self, int table) except -1 nogil
    @cython.locals(width=int, symbol=int)
    cdef int _long_code(self, int table, uint64_t ahead) except -1 nogil
    @cython.locals(value=int)
    cdef int low_bits(self, int count) except -1 nogil
    cdef inline void _look_ahead(self) noexcept nogil
    @cython.locals(fetched=int)
    cdef inline int _settle(self) except -1 nogil
    @cython.locals(length=int, high=int)
    cdef int fixed_chunk(self) except -1 nogil
    @cython.locals(ahead=int, entry=int, left=int, fetched=int)
    cdef inline int _fixed_code(self, const uint8_t[::1] table) except -1 nogil
    cdef void _mark(self) noexcept nogil
