cimport cython
from libc.stdint cimport uint8_t, uint64_t

from retropack.core cimport words
from retropack.core.chains cimport Chains

cdef uint64_t ONES


@cython.final
cdef class Chooser:
    cdef const uint8_t[::1] raw
    cdef Chains near, anywhere
    cdef int saving, opcode, length, distance

    @cython.locals(pos=Py_ssize_t)
    cpdef choose_all(self, int[::1] opcodes, int[::1] lengths, int[::1] distances)
    @cython.locals(length=Py_ssize_t, distance=Py_ssize_t)
    cdef int _choose(self, Py_ssize_t pos) except -1 nogil
    @cython.locals(longest=Py_ssize_t, source=Py_ssize_t, last=Py_ssize_t, length=Py_ssize_t, wrong=uint64_t, right=uint64_t)
    cdef void _offer_reversed(self, Py_ssize_t pos) noexcept nogil
    cdef Py_ssize_t _common(self, Py_ssize_t pos, Py_ssize_t distance, Py_ssize_t limit) noexcept nogil
    cdef void _offer(self, int opcode, int length, int distance, int size) noexcept nogil
