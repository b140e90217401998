cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.codecs.gba_huffman cimport tree

@cython.locals(search=_Search, attempts=int)
cpdef shared_table(codes)


@cython.final
cdef class _Search:
    cdef uint64_t[::1] codes, queue
    cdef int[::1] unplaced, cursor, left, depths, children, flags, hits
    cdef uint8_t[::1] entries
    cdef int64_t state
    cdef int waiting, pairs

    cdef bint attempt(self) except -1 nogil
    cdef table(self)
    cdef int _random(self, int limit) except -1 nogil
    @cython.locals(length=int, worth=int)
    cdef int _shuffle(self) except -1 nogil
    cdef int _value(self, int k) except -1 nogil
    cdef int _next_symbol(self, int length) except -1 nogil
    cdef int _take_symbol(self, int symbol) except -1 nogil
    cdef int _take_node(self, int k) except -1 nogil
    cdef int _place(self, int first, int second) except -1 nogil
    cdef int _adopt(self, int depth, int flags) except -1 nogil
    @cython.locals(straight=bint)
    cdef bint _share(self) except -1 nogil
    cdef bint _pair_symbols(self) except -1 nogil
    cdef int _serve(self, int chosen) except -1 nogil
    cdef int _join(self, int depth, int i, int j) except -1 nogil
