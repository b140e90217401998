cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t

cdef int COUNTER, COMMON, EQUAL, RISING, FALLING, VALUES, PAD, MISFIT
cdef int64_t FAR


@cython.final
cdef class Search:
    cdef readonly int64_t steps
    cdef Py_ssize_t end
    cdef int[::1] entries, equal, rising, falling, order, prices
    cdef uint8_t[::1] is_common
    cdef int64_t[::1] before, after, begun, ended, costs
    cdef int cover, value_bits
    cdef int64_t total

    @cython.locals(pos=Py_ssize_t, step=int)
    cdef _measure_runs(self, const uint16_t[::1] entries)
    @cython.locals(pos=Py_ssize_t)
    cpdef list common_tokens(self)
    @cython.locals(needed=int, used=int, reached=Py_ssize_t, pos=Py_ssize_t, word=int, strays=uint8_t[::1])
    cpdef needed_common(self, int cover)
    @cython.locals(pos=Py_ssize_t, previous=Py_ssize_t, first=Py_ssize_t)
    cpdef shortest(self, int cover, int value_bits, commons)
    @cython.locals(pos=Py_ssize_t, stop=Py_ssize_t, budget=int64_t, counter=int)
    cpdef tuple tokens(self)
    @cython.locals(length=Py_ssize_t, kind=int)
    cdef list _path(self, Py_ssize_t pos, Py_ssize_t stop)
    @cython.locals(fitting=int, value_bits=int, pos=Py_ssize_t, run=int, common=int, k=int, price=int)
    cdef void _set_prices(self) noexcept nogil
    @cython.locals(low=int64_t, length=Py_ssize_t)
    cdef int64_t _up_to(self, const int64_t[::1] costs, Py_ssize_t pos) noexcept nogil
    @cython.locals(low=int64_t, length=Py_ssize_t)
    cdef int64_t _from(self, const int64_t[::1] costs, Py_ssize_t pos) noexcept nogil
    cdef int _clear_after(self, int64_t[::1] costs, Py_ssize_t stop) except -1 nogil
    @cython.locals(
        stop=Py_ssize_t, target=Py_ssize_t, pos=Py_ssize_t, gain=int64_t, index=Py_ssize_t, source=Py_ssize_t,
        near=Py_ssize_t, lower=int,
    )
    cdef Py_ssize_t _follow_counter(self, Py_ssize_t previous, Py_ssize_t first) noexcept nogil
    @cython.locals(pos=Py_ssize_t, alike=int, cost=int64_t, same=bint)
    cdef Py_ssize_t _walk(self, Py_ssize_t source, Py_ssize_t last, int lower, int64_t gain) noexcept nogil
    @cython.locals(best=Py_ssize_t, pos=Py_ssize_t)
    cdef Py_ssize_t _counter_start(self, Py_ssize_t end) noexcept nogil
