cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport words

cdef int MOST_READ, MOST_WRITTEN

@cython.locals(
    distance_bias=int, length_last=bint, bias_2=int, bias_3=int, bias_4=int, long_forms=uint64_t, inversion=int,
    last_at=Py_ssize_t, last_pos=Py_ssize_t, pos=Py_ssize_t, flags=uint64_t, left=Py_ssize_t, length=Py_ssize_t,
    token=uint64_t, distance=Py_ssize_t, k=Py_ssize_t,
)
cdef (Py_ssize_t, Py_ssize_t) unpack_groups(
    const uint8_t[::1] src, Py_ssize_t at, uint8_t[::1] out, Py_ssize_t size, spelling, bint in_place
)
