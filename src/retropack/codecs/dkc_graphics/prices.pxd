cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words

cdef int LITERALS, ONE_LITERAL, TWO_LITERALS, RUN, RUN_A, FAVOURITE, SINGLE_C, SHORT_COPY, NEAR_COPY, MIDDLE_COPY
cdef int FAR_COPY, LAST_BYTE, LAST_PAIR, PAIR, SHORTEST, LONGEST, MIDDLE_START
cdef int RUNS, SINGLES, FAVOURITES, NEAR_ROW, MIDDLE_ROW, FAR_ROW, NO_PAIR, NEVER
cdef const uint8_t[::1] LITERAL_PRICES, BYTE_PRICES, PAIR_PRICES


@cython.final
cdef class Prices:
    cdef const uint8_t[::1] raw
    cdef int[::1] reach, distances, pairs, near, cost
    cdef uint8_t[::1] runs, one, two, longer, low_cost, roles
    cdef object header
    cdef bint every_near
    cdef int length

    cdef allow_every_near_copy(self)
    @cython.locals(last=bint, same=bint, price=int, near=int, limit=Py_ssize_t, distance=Py_ssize_t, length=Py_ssize_t)
    cdef void _survey(self) noexcept nogil
    @cython.locals(k=int, length=int, price=int, cheap=int)
    cdef void _price_longer(self, Py_ssize_t pos) noexcept nogil
    cdef inline int _near_lengths(self, Py_ssize_t pos) noexcept nogil
    @cython.locals(field=int, value=int)
    cdef int parse(self, header) except -1
    @cython.locals(
        after_one=int, after_two=int, after_three=int, floor=int, best=int, for_one=int, for_two=int, k=Py_ssize_t,
        header_run=uint8_t, least=uint8_t, length=uint8_t, price=uint8_t, total=uint8_t,
    )
    cdef void _find_costs(self) noexcept nogil
    @cython.locals(near=int, length=int)
    cdef int token_at(self, Py_ssize_t pos) noexcept nogil
    @cython.locals(length=int)
    cdef inline bint _fits(self, Py_ssize_t pos, int shortest, int longest, int price) noexcept nogil


cdef int _lengths(int shortest, int longest) noexcept nogil
