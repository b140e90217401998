cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.codecs.described.decoder cimport Cursor
from retropack.core cimport words

cdef int NO, POSSIBLE, TIDY, EVIDENT, END, VALUE, RUN, DISTANCE
cdef int64_t SIGNATURE, TIDY_BITS, EVIDENT_BITS, HOPELESS_BITS, MOST_RAW, WASTE_BITS


@cython.final
cdef class _Probe:
    cdef const uint8_t[::1] data
    cdef Cursor cursor
    cdef const int64_t[::1] fixed, numbers, farthest, longest, rings
    cdef uint64_t[::1] seen
    cdef uint64_t last_four
    cdef int[::1] counted
    cdef int64_t header_size, header_bits, most_raw, reached, walked, literals, distance, length
    cdef int verdict, walks

    cdef Py_ssize_t seek(self, Py_ssize_t at, Py_ssize_t step, int least) except -1
    @cython.locals(value=int64_t, k=int64_t)
    cdef int64_t number(self, int64_t at, int name) except -2 nogil
    @cython.locals(k=Py_ssize_t, limit=int64_t, start=int64_t, is_signed=bint)
    cdef int judge(self, int64_t at) except -1 nogil
    @cython.locals(bits=int64_t, pos=int64_t, _=int64_t)
    cdef int64_t _walk(self, int64_t size, int64_t end, bint is_signed) except -2 nogil
    @cython.locals(goes_on=bint, operand=Py_ssize_t)
    cdef int _copy_bits(self, Py_ssize_t token, int64_t pos, int64_t distance, int64_t length) except -99 nogil
    @cython.locals(waste=bint, slot=Py_ssize_t)
    cdef int _literal_bits(self, int64_t pos, int64_t value) except -99 nogil
