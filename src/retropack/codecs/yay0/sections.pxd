cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport words
from retropack.core.trace cimport Trace

@cython.locals(
    size=Py_ssize_t, mio0=bint, flags_at=Py_ssize_t, links_at=Py_ssize_t, first_link=Py_ssize_t, bytes_at=Py_ssize_t,
    first_byte=Py_ssize_t, out=uint8_t[::1], pos=Py_ssize_t, copies=uint64_t, flags_left=int, length=Py_ssize_t,
    link=int, distance=Py_ssize_t,
)
cpdef tuple decode(bytes magic, const uint8_t[::1] src, Py_ssize_t offset, Trace trace)
@cython.locals(
    mio0=bint, count=Py_ssize_t, tokens=int[::1], flags=uint8_t[::1], links=uint8_t[::1], single=uint8_t[::1],
    pos=Py_ssize_t, links_size=Py_ssize_t, single_size=Py_ssize_t, link=int,
)
cpdef bytes encode(bytes magic, const uint8_t[::1] raw, goal)
