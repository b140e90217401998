cimport cython
from libc.stdint cimport uint8_t

from retropack.core.streams cimport Writer

cdef int LITERALS, FILL, ALTERNATE, RISE, COPY, LONG, NEAR_COPY, SHORT, LONGEST

@cython.locals(path=_Path)
cpdef bytes encode(str member, const uint8_t[::1] raw, goal, bint little_endian=*)
cdef _to_indices(int[::1] distances)


@cython.final
cdef class _Path:
    cdef const uint8_t[::1] raw
    cdef bint lz3, hal
    cdef int[::1] cost, landings
    cdef uint8_t[::1] commands
    cdef Py_ssize_t best, command, landing

    @cython.locals(
        raw="const uint8_t[::1]", cost=int[::1], literal_cost=int[::1], links=int[::1], literal_links=int[::1],
        pair_links=int[::1], size=Py_ssize_t, byte=int, following=int, same=int, rising=int, turns=int, one=int,
        two=int, command=int,
    )
    cdef search(self, const int[::1] far, const int[::1] near)
    @cython.locals(price=Py_ssize_t)
    cdef void _offer(
        self, int command, Py_ssize_t operands, int[::1] cost, int[::1] links, Py_ssize_t pos, int unit, Py_ssize_t reach
    ) noexcept nogil
    @cython.locals(
        far_sources=int[::1], near_sources=int[::1], far_ways=uint8_t[::1], near_ways=uint8_t[::1], writer=Writer,
        pos=Py_ssize_t, command=int, length=int,
    )
    cdef bytes write(self, far, near, bint little_endian)


cdef void _link(int[::1] cost, int[::1] links, Py_ssize_t pos, int unit) noexcept nogil
cdef int _write_command(Writer writer, int command, int count) except -1 nogil
