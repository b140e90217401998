cimport cython
from libc.stdint cimport uint8_t

from retropack.core.streams cimport Writer


@cython.final
cdef class Body:
    cdef const uint8_t[::1] raw
    cdef int[::1] reach, distances

    @cython.locals(run=Py_ssize_t, near=Py_ssize_t)
    cdef _fill_fixed_rows(self)
    @cython.locals(roles=uint8_t[::1], run=Py_ssize_t, first=Py_ssize_t, field=int)
    cpdef tuple parse(self, header, bint final)
    @cython.locals(pos=Py_ssize_t)
    cpdef list uses(self, const uint8_t[::1] kinds, const int[::1] lengths)
    @cython.locals(bits=int[::1], cost=int[::1], start=Py_ssize_t, pos=Py_ssize_t, run=int, spent=int)
    cpdef list gains(self, const uint8_t[::1] kinds, const int[::1] lengths)
    @cython.locals(writer=Writer, kinds=uint8_t[::1], lengths=int[::1], pos=Py_ssize_t, command=int, length=int)
    cpdef bytes write(self, header)
    cdef int _pair(self, Py_ssize_t pos) except -1 nogil
