cimport cython
from libc.stdint cimport uint8_t

from retropack.core.chains cimport Chains
from retropack.core.streams cimport Writer

cdef int LITERAL, SHORT, MEDIUM, LONG, SEGA_LONGEST, SEGA_FARTHEST

@cython.locals(
    size=Py_ssize_t, data=uint8_t[::1], kinds=uint8_t[::1], lengths=int[::1], distances=int[::1],
    chains=Chains, pos=Py_ssize_t, bits=Py_ssize_t, last_start=Py_ssize_t, length=Py_ssize_t,
    distance=Py_ssize_t, kind=int,
)
cdef tuple _parse_as_sega(raw)
@cython.locals(out=Writer, pos=Py_ssize_t, next_pause=Py_ssize_t)
cdef bytes _write(
    const uint8_t[::1] raw, bits, const uint8_t[::1] kinds, const int[::1] lengths, const int[::1] distances,
    Py_ssize_t pause,
)
cdef int _mark(Writer out, int count) except -1 nogil
