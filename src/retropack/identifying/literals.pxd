cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.core cimport words

cdef Py_ssize_t MOST_HITS, LOOK_BACK, WIDEST_GAP


@cython.final
cdef class Triples:
    cdef int[::1] keys, places
    cdef int shift
    cdef readonly Py_ssize_t count

    @cython.locals(pos=Py_ssize_t, key=int)
    cdef void _enter(self, const uint8_t[::1] dump) noexcept
    @cython.locals(slot=Py_ssize_t)
    cdef inline Py_ssize_t slot(self, int64_t key) noexcept nogil


@cython.final
cdef class Hits:
    cdef Triples triples
    cdef int64_t[::1] bits
    cdef int[::1] counts, slots, scores, links
    cdef int spacing
    cdef Py_ssize_t most, size

    @cython.locals(at=int64_t, window=uint64_t, starts=uint64_t, three=uint64_t, bit=int)
    cdef int _find(self, const uint8_t[::1] image) except -1
    cdef inline void _note(self, int64_t bit, int64_t key) noexcept nogil
    @cython.locals(kept=Py_ssize_t, earlier=Py_ssize_t, link=Py_ssize_t, best=int, gain=int, step=int64_t)
    cdef int _link(self, int rarest) except -1
    @cython.locals(hit=Py_ssize_t, first=Py_ssize_t, last=Py_ssize_t)
    cpdef tuple take_chain(self)
