cimport cython
from libc.stdint cimport uint8_t

from retropack.codecs.gba_lz cimport groups
from retropack.core cimport words
from retropack.core.trace cimport Trace

@cython.locals(turned=uint8_t[::1], out=uint8_t[::1], body=Py_ssize_t, body_end=Py_ssize_t, size=Py_ssize_t)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace, packed_size)
@cython.locals(at=Py_ssize_t, pos=Py_ssize_t, flags=int, flags_left=int, length=Py_ssize_t, distance=Py_ssize_t)
cdef _unpack(
    const uint8_t[::1] body, Py_ssize_t body_end, uint8_t[::1] out, Py_ssize_t size, Py_ssize_t whole_size, Trace trace
)
cdef _turn(uint8_t[::1] out, Py_ssize_t pos, const uint8_t[::1] src, Py_ssize_t at, Py_ssize_t length)
cdef _turn_in_place(uint8_t[::1] data, Py_ssize_t size)
@cython.locals(pos=Py_ssize_t, at=Py_ssize_t, kept=Py_ssize_t, covered=Py_ssize_t)
cdef tuple _best_cut(Py_ssize_t count, int[::1] tokens)
@cython.locals(pos=Py_ssize_t, at=Py_ssize_t)
cdef tuple _original_cut(Py_ssize_t count, int[::1] tokens, Py_ssize_t saving)
cdef int _packed_length(int[::1] tokens, Py_ssize_t k) except -1 nogil
