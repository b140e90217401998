cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport words

@cython.locals(counts=int[::1], pos=Py_ssize_t)
cdef _count_bytes(const uint8_t[::1] raw)
@cython.locals(nibbles=int[::1])
cdef _count_nibbles(const int[::1] counts)
@cython.locals(pairs=uint64_t[::1])
cdef _pair_codes(const uint64_t[::1] codes)
@cython.locals(bits=uint64_t)
cdef Py_ssize_t _body_size(const int[::1] counts, const uint64_t[::1] codes) except -1
@cython.locals(out=uint8_t[::1], held=uint64_t, count=uint64_t, length=uint64_t, code=uint64_t, at=Py_ssize_t, pos=Py_ssize_t)
cdef bytes _write(const uint8_t[::1] raw, const uint64_t[::1] codes, Py_ssize_t size)
