cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from retropack.core cimport words

cdef int NO, POSSIBLE, TIDY, EVIDENT, MOST_RAW, SAMPLE

@cython.locals(scratch=uint8_t[::1], seen=int[::1], at=Py_ssize_t, verdict=int, kind=int, size=int)
cpdef list find_candidates(const uint8_t[::1] data, int step, int least)
@cython.locals(target=int64_t, at=Py_ssize_t)
cpdef find_pointers(const uint8_t[::1] data, int64_t base, const uint8_t[::1] targets)
@cython.locals(
    pos=int, literals=int, in_a_row=int, filled=int, wasted=int, flags=int, flags_left=int, distances=uint64_t,
    token=uint32_t, extra=int, length=int, distance=int, three=uint64_t, shrinks=bint,
)
cdef int _lz(const uint8_t[::1] data, Py_ssize_t at, int size, bint lz11, uint8_t[::1] out, int[::1] seen) except -1 nogil
@cython.locals(pos=int, blocks=int, runs=int, wasted=int, last_value=int, last_length=int, older_length=int)
cdef int _rle(const uint8_t[::1] data, Py_ssize_t at, int size, int least) except -1 nogil
@cython.locals(repeats=int, tight=bint, symbol=int)
cdef int _huffman(const uint8_t[::1] data, Py_ssize_t table, int width, int[::1] seen) except -1 nogil
