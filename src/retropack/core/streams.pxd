cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words


@cython.final
cdef class Reader:
    cdef const uint8_t[::1] src
    cdef readonly Py_ssize_t at
    cdef Py_ssize_t done
    cdef int held, left

    cdef Py_ssize_t take(self, Py_ssize_t count) except -1 nogil
    cdef int byte(self) except -1 nogil
    cdef int word(self) except -1 nogil
    cdef int bits(self, int count) except -1 nogil


@cython.final
cdef class Writer:
    cdef uint8_t[::1] out
    cdef Py_ssize_t expected, at, holder
    cdef int free

    cdef int byte(self, int value) except -1 nogil
    cdef int word(self, int value) except -1 nogil
    cdef int bits(self, int value, int count) except -1 nogil
    cdef int block(self, const uint8_t[::1] src, Py_ssize_t at, Py_ssize_t length) except -1 nogil
    cpdef bytes finish(self)
