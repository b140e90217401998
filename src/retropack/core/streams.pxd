cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.core cimport words


@cython.final
cdef class Reader:
    cdef const uint8_t[::1] src
    cdef readonly Py_ssize_t at
    cdef Py_ssize_t done, size
    cdef int64_t token
    cdef uint64_t held
    cdef int left, word_size
    cdef bint plain, low_first, big_endian, early

    cdef Py_ssize_t take(self, Py_ssize_t count) except -1 nogil
    cdef int byte(self) except -1 nogil
    cdef int word(self) except -1 nogil
    cdef int big_word(self) except -1 nogil
    cdef int flag(self) except -1 nogil
    cdef int bits(self, int count) except -1 nogil
    @cython.locals(value=int)
    cdef int _any_bits(self, int count) except -1 nogil
    @cython.locals(word=uint64_t)
    cdef int _fetch(self) except -1 nogil
    cdef int _run_out(self) except -1 with gil


@cython.final
cdef class Writer:
    cdef uint8_t[::1] out
    cdef int64_t expected
    cdef Py_ssize_t at, word_at
    cdef uint64_t held
    cdef int free, word_size
    cdef bint low_first, big_endian, early

    cdef int byte(self, int value) except -1 nogil
    cdef int word(self, int value) except -1 nogil
    cdef int big_word(self, int value) except -1 nogil
    cdef int bits(self, int value, int count) except -1 nogil
    cdef int block(self, const uint8_t[::1] src, Py_ssize_t at, Py_ssize_t length) except -1 nogil
    cpdef bytes finish(self)
    cdef void _open(self) noexcept nogil
    cdef int _store(self) except -1 nogil
