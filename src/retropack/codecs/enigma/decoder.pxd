cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t

from retropack.core cimport words
from retropack.core.trace cimport Trace

cdef int COUNTER, COMMON, EQUAL, RISING, FALLING, VALUES, MAX_SIZE, ENDED, CUT_SHORT, TOO_LONG, WASTEFUL, MOST_WASTE

@cython.locals(decoder=_Decoder, width=int, mask=int)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace)
cpdef int judge(const uint8_t[::1] data, Py_ssize_t offset) except -1
@cython.locals(decoder=_Decoder, at=Py_ssize_t, end=Py_ssize_t, work=int64_t)
cpdef list sift(const uint8_t[::1] data, int step, int least)


@cython.final
cdef class _Decoder:
    cdef const uint8_t[::1] src
    cdef Trace trace
    cdef bint judging
    cdef uint8_t[::1] out, flags
    cdef int64_t bit, work
    cdef Py_ssize_t size
    cdef int flag_count, width, values, wasted

    @cython.locals(used=int, cover=int)
    cdef int verdict(self, Py_ssize_t at, int least) except -1
    @cython.locals(used=int, pos=Py_ssize_t)
    cdef int _bits_used(self) except -1
    cdef int _word(self, Py_ssize_t at) except -1 nogil
    @cython.locals(
        counter=int, common=int, value_bits=int, bit=int64_t, last_bit=int64_t, end=int64_t, pos=Py_ssize_t, values=int,
        wasted=int, previous=int, previous_count=int, ahead=uint64_t, kind=int, head=int, count=int, ending=bint,
        taken=int, word=int, step=int, k=Py_ssize_t,
    )
    cdef int unpack(self, int64_t at, int tolerated) except -1 nogil
    cdef uint64_t _ahead(self, int64_t bit) noexcept nogil
    @cython.locals(both=uint64_t)
    cdef int _value(self, uint64_t ahead) noexcept nogil
    @cython.locals(place=int, known=int)
    cdef int _set_flags(self, int mask) except -1 nogil
    cdef int _note(self, int64_t bit, int kind, Py_ssize_t pos, int count, int word) except -1 with gil


@cython.locals(k=Py_ssize_t)
cdef void _slope(uint8_t[::1] out, Py_ssize_t pos, uint16_t word, int step, Py_ssize_t count) noexcept nogil
@cython.locals(four=uint64_t, k=Py_ssize_t)
cdef void _repeat(uint8_t[::1] out, Py_ssize_t pos, int word) noexcept nogil
