cimport cython
from libc.stdint cimport uint8_t

@cython.locals(
    kinds=uint8_t[::1], lengths=int[::1], cost=int[::1], kind=Py_ssize_t,
    best=Py_ssize_t, best_kind=Py_ssize_t, best_landing=Py_ssize_t, low=Py_ssize_t, price=Py_ssize_t,
    landing=Py_ssize_t, first=Py_ssize_t, last=Py_ssize_t, other=Py_ssize_t, most=Py_ssize_t,
)
cpdef tuple cheapest_path(Py_ssize_t size, rules, const int[::1] reach)
