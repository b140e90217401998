cimport cython
from libc.stdint cimport uint8_t

cdef int NO_PATH

@cython.locals(
    count=Py_ssize_t, kind=Py_ssize_t, landings=int[::1], landing_costs=int[::1], at=Py_ssize_t, first=Py_ssize_t,
    last=Py_ssize_t, step=Py_ssize_t, landing=Py_ssize_t, known=Py_ssize_t, low=Py_ssize_t, price=Py_ssize_t,
    other=Py_ssize_t,
)
cdef _search(
    Py_ssize_t size, rules, const int[::1] reach, whole, Py_ssize_t width, int[::1] cost, uint8_t[::1] kinds,
    int[::1] lengths,
)
cdef Py_ssize_t _cell(Py_ssize_t pos, Py_ssize_t group, Py_ssize_t turn, Py_ssize_t width) noexcept nogil
@cython.locals(
    fixed=int[::1], each=int[::1], path_kinds=uint8_t[::1], path_lengths=int[::1], pos=Py_ssize_t, kind=Py_ssize_t,
    length=Py_ssize_t,
)
cdef tuple _follow(
    Py_ssize_t size, whole, Py_ssize_t width, Py_ssize_t remainder, const uint8_t[::1] kinds, const int[::1] lengths
)
