cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words

cdef int SYMBOLS, RUNS, DISTANCES, LENGTHS, LONG
cdef const uint8_t[::1] TOKEN_CODES, DISTANCE_CODES

cpdef int symbol_of(int value) noexcept nogil
@cython.locals(literals=int, pos=Py_ssize_t)
cdef int tally(int[::1] lengths, int[::1] distances, Py_ssize_t start, Py_ssize_t end, int[::1] counts) except -1 nogil
@cython.locals(bits=int, used=int, size=int, least=int, second=int, symbol=int, table=int, _=int)
cdef int choose_codes(int[::1] counts, uint8_t[::1] widths) except -1 nogil
@cython.locals(code=int, width=int, index=int, turned=int, k=int)
cdef bint assign_codes(const uint8_t[::1] widths, int first, int[::1] codes) except -1 nogil
@cython.locals(bits=int, pos=Py_ssize_t)
cpdef int chunk_bits(int[::1] lengths, int[::1] distances, Py_ssize_t start, Py_ssize_t end, int method) except -1
@cython.locals(bits=int)
cpdef int copy_bits(int length, int distance) except -1 nogil
cdef int run_at(int[::1] lengths, Py_ssize_t start, Py_ssize_t end) except -1 nogil
cdef int next_literals(int run) noexcept nogil
