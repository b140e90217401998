cimport cython
from libc.stdint cimport int64_t

cdef int FORGET_EVERY, NOISE

@cython.locals(homes=int[::1], weights=int[::1], wanted=int[::1], costs=int[::1], size=Py_ssize_t, missed=int, step=int, palette=int, at=Py_ssize_t)
cpdef mend(int[::1] starts, int[::1] members, int[::1] lacking, int count, int room, int steps, int64_t seed)

cdef int64_t _next(int64_t seed) noexcept nogil
@cython.locals(count=Py_ssize_t, number=Py_ssize_t, palette=Py_ssize_t, at=Py_ssize_t, first=Py_ssize_t, home=Py_ssize_t, weight=int, ties=int)
cdef int64_t _join(int[::1] starts, int[::1] members, int[::1] weights, int[::1] lacking, int[::1] costs, int[::1] homes, int[::1] wanted, int64_t seed) noexcept nogil
@cython.locals(colour=Py_ssize_t, at=Py_ssize_t, best=Py_ssize_t, most=int)
cdef int64_t _take(int[::1] wanted, int[::1] lacking, Py_ssize_t size, int count, int palette, int room, int64_t seed) noexcept nogil
@cython.locals(number=Py_ssize_t, at=Py_ssize_t, missed=int, lacks=int)
cdef int _weigh(int[::1] starts, int[::1] members, int[::1] weights, int[::1] lacking, int[::1] homes, int count) noexcept nogil

@cython.locals(at=Py_ssize_t, place=Py_ssize_t, colour=int, other=int, best=int, least=int, red=int, green=int, blue=int, distance=int)
cpdef nearest(int[::1] colours, int[::1] palette, int[::1] places, int[::1] distances)

@cython.locals(order=int[::1], known=int[::1], copies=int[::1], count=int, best=int, place=Py_ssize_t, candidate=int, at=Py_ssize_t, holder=Py_ssize_t, best_known=int, best_size=int, size=int)
cpdef chain(int[::1] starts, int[::1] pieces, int[::1] held, int[::1] holders, int ways, int window, int first)
