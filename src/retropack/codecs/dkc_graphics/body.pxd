cimport cython
from libc.stdint cimport uint8_t

from retropack.codecs.dkc_graphics cimport prices
from retropack.codecs.dkc_graphics.prices cimport Prices
from retropack.core cimport words
from retropack.core.streams cimport Writer

cdef int LITERALS, TWO_LITERALS, RUN, RUN_A, FAVOURITE, SINGLE_C, SHORT_COPY, NEAR_COPY, MIDDLE_COPY, FAR_COPY, PAIR
cdef int SHORTEST, MIDDLE_START, NIBBLE


@cython.final
cdef class _Tally:
    cdef int[::1] totals, seen
    cdef Py_ssize_t count

    cdef inline int add(self, int value, int amount) except -1 nogil
    @cython.locals(kept=Py_ssize_t, at=Py_ssize_t)
    cdef take(self, Py_ssize_t most)


@cython.final
cdef class Body:
    cdef const uint8_t[::1] raw
    cdef Prices prices
    cdef uint8_t[::1] commands, lengths
    cdef bint traced
    cdef _Tally runs, singles, favourites, pairs

    cpdef int parse(self, header) except -1
    @cython.locals(pos=Py_ssize_t)
    cpdef list uses(self)
    @cython.locals(start=Py_ssize_t, before=int, rest=int)
    cpdef list gains(self, int most)
    @cython.locals(writer=Writer, pos=Py_ssize_t, command=int, length=int, k=int)
    cpdef bytes write(self, header)
    @cython.locals(pos=Py_ssize_t)
    cdef int _trace(self) except -1 nogil
    @cython.locals(same_start=bint)
    cdef Py_ssize_t _nearest(self, Py_ssize_t pos, Py_ssize_t length) except -1
    cdef list _take(self, int most)
