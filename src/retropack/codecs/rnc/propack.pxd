cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words

@cython.locals(finder=_Finder)
cpdef parse_as_propack(const uint8_t[::1] raw, int method)


@cython.final
cdef class _Finder:
    cdef const uint8_t[::1] raw
    cdef Py_ssize_t window, longest, distance
    cdef int[::1] latest, earlier, runs

    @cython.locals(limit=Py_ssize_t, pos=Py_ssize_t, length=Py_ssize_t, has_copy=bint)
    cdef Py_ssize_t chunk(self, Py_ssize_t start, int[::1] lengths, int[::1] distances) except -1
    cdef int _enter(self, Py_ssize_t start, Py_ssize_t length) except -1 nogil
    @cython.locals(best=Py_ssize_t, other=Py_ssize_t, source=Py_ssize_t, length=Py_ssize_t)
    cdef Py_ssize_t _match(self, Py_ssize_t pos) except -1 nogil
