cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace


@cython.final
cdef class Output:
    cdef Reader packed
    cdef Trace trace
    cdef uint8_t[::1] data
    cdef readonly Py_ssize_t pos
    cdef Py_ssize_t limit, room

    cdef int literal(self, int value) except -1 nogil
    cdef int literals(self, Py_ssize_t length) except -1 nogil
    cdef int repeat(self, int value, Py_ssize_t length) except -1 nogil
    cdef int copy(self, Py_ssize_t distance, Py_ssize_t length) except -1 nogil
    cdef Py_ssize_t claim(self, Py_ssize_t length) except -1 nogil
    cdef int note(self, str kind, Py_ssize_t length, Py_ssize_t value) except -1 nogil
    cpdef bytes finish(self)
    cdef int refuse_distance(self, Py_ssize_t distance) except -1 with gil
    cdef int _end_token(self) noexcept nogil
    @cython.locals(larger=uint8_t[::1])
    cdef int _grow(self, Py_ssize_t length) except -1 with gil
