cimport cython
from libc.stdint cimport uint8_t

from retropack.core.streams cimport Writer

@cython.locals(
    opcodes=int[::1], lengths=int[::1], distances=int[::1], kinds=uint8_t[::1], kind_of=int[::1], costs=int[::1],
    bits=Py_ssize_t, pos=Py_ssize_t, end=Py_ssize_t, run=Py_ssize_t,
)
cdef bytes _encode_original(const uint8_t[::1] raw)
@cython.locals(singles=Py_ssize_t, pos=Py_ssize_t, at=Py_ssize_t)
cdef _write(Writer writer, const uint8_t[::1] raw, const uint8_t[::1] kinds, int[::1] lengths, int[::1] distances, int[::1] opcodes, int[::1] rows)
cdef int _write_run(Writer writer, const uint8_t[::1] raw, Py_ssize_t at, int length) except -1 nogil
cdef int _write_opcode(Writer writer, int opcode, int length, int distance) except -1 nogil
