cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.core cimport words
from retropack.core.trace cimport Trace

cdef uint64_t LOW_NIBBLES, EVEN_BYTES, EVEN_HALVES


@cython.final
cdef class Walker:
    cdef const uint8_t[::1] src
    cdef readonly Py_ssize_t body, end, furthest_node
    cdef readonly int64_t bit
    cdef Py_ssize_t table, count, needed, per_word, size
    cdef bint misaligned
    cdef Trace trace

    @cython.locals(out=uint8_t[::1], lookup=uint64_t[::1], index_bits=int, pos=Py_ssize_t)
    cpdef bytes run(self, bint nibbles)
    @cython.locals(turn=int)
    cdef int _walk(self, Py_ssize_t node, Py_ssize_t pos) except -1 nogil
    cdef Py_ssize_t _children(self, Py_ssize_t node) noexcept nogil
    @cython.locals(index=Py_ssize_t, slots=Py_ssize_t, width=uint64_t, count=Py_ssize_t, k=Py_ssize_t, at=Py_ssize_t)
    cdef void _build(self, uint64_t[::1] lookup, uint64_t index_bits) noexcept nogil
    cdef void _spread(self, uint64_t[::1] lookup, int first, int slots, Py_ssize_t node, int depth) noexcept nogil
    @cython.locals(bit=int64_t, pos=Py_ssize_t, entry=uint64_t, used=uint64_t, window=uint64_t)
    cdef Py_ssize_t _look_up(self, uint8_t[::1] out, uint64_t[::1] lookup, int index_bits) except -1 nogil


cdef uint64_t _code_bits(const uint8_t[::1] src, Py_ssize_t body, int64_t bit) noexcept nogil
@cython.locals(pos=Py_ssize_t)
cdef void _pack_nibbles(uint8_t[::1] symbols, Py_ssize_t size) noexcept nogil
@cython.locals(out=uint8_t[::1], word=uint64_t)
cpdef bytes pack_words(const uint8_t[::1] symbols, int width, int per_word)
