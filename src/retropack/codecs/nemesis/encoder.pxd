cimport cython
from libc.stdint cimport uint8_t

from retropack.core.streams cimport Writer

cdef int ESCAPED, UNITS, SHORT

@cython.locals(plain=_Packer, xored=_Packer, best=_Packer)
cpdef bytes encode(raw, goal)


@cython.final
cdef class _Packer:
    cdef int header, total
    cdef int[::1] stretches, tally, long_ones, widths, counts, first_run, best_run, savings

    @cython.locals(total=int, colour=int, previous=int, pair=int, longs=int)
    cdef int _find_stretches(self, const uint8_t[::1] raw, bint xor) except -1 nogil
    cdef tuple pack_as_sega(self)
    cdef int converge(self) except -1
    @cython.locals(kept=int[::1], turn=int, last_gain=int, symbol=int)
    cdef int drop_codes(self) except -1
    @cython.locals(bits=int, codes=int, colour=int, symbol=int)
    cdef int _bits(self) except -1 nogil
    @cython.locals(
        index=int, colour=int, best=int, run=int, length=int, runs=int, row=int, longest=int, low=int, price=int
    )
    cdef int _split(self) except -1 nogil
    @cython.locals(out=Writer, values=int[::1], colour=int, symbol=int, length=int, run=int)
    cdef bytes write(self, dict codes)


@cython.locals(row=int, colour=int, symbol=int, width=int, gain=int, units=int, saved=int)
cdef void _choose_widths(const int[::1] counts, int[::1] widths, int[::1] savings) noexcept nogil
@cython.locals(units=Py_ssize_t, offer=int)
cdef void _raise_row(
    int[::1] savings, Py_ssize_t row, Py_ssize_t source, Py_ssize_t size, int gain, bint fresh
) noexcept nogil
