cimport cython
from libc.stdint cimport uint8_t

from retropack.codecs.rnc cimport codes
from retropack.core cimport words

cdef int SYMBOLS, RUNS, DISTANCES, LENGTHS, NEVER, EVERY_LENGTH, LONGEST_RUN, MOST_RUNS, LONG
cdef const uint8_t[::1] FIXED_BITS

@cython.locals(
    reach=int[::1], found=int[::1], lengths=int[::1], distances=int[::1], cost=int[::1], links=int[::1],
    size=Py_ssize_t, pos=Py_ssize_t, landing=Py_ssize_t, best=int, best_length=int, best_row=int, row=int, price=int,
    length=int, block=int, nearer=int,
)
cpdef parse_fixed(const uint8_t[::1] raw)
@cython.locals(pos=Py_ssize_t, step=int)
cdef int _clear_blocks(int[::1] cost, int[::1] lengths) except -1 nogil
cdef void _link(int[::1] cost, int[::1] links, Py_ssize_t pos) noexcept nogil
@cython.locals(search=_Search)
cpdef parse_huffman(const uint8_t[::1] raw, bint thorough)
cdef bint _fits_a_chunk(int[::1] lengths, Py_ssize_t pos, Py_ssize_t end) except -1


@cython.final
cdef class _Search:
    cdef Py_ssize_t size, history
    cdef int[::1] reach, found, before_run, before_copy, links, runs, copies, prices, counts, rows
    cdef int bits
    cdef tuple best

    @cython.locals(lengths=int[::1], distances=int[::1], literals=int)
    cdef refine(self, start, int rounds)
    cdef _set_prices(self, widths)
    @cython.locals(best=int, best_run=int, price=int, run=int, landing=Py_ssize_t)
    cdef void _find_path(self) noexcept nogil
    @cython.locals(best=int, choice=int, covered=int, row=int, reach=int, price=int)
    cdef int _best_copy(self, Py_ssize_t pos) noexcept nogil
    cdef int _price(self, int table, int value) noexcept nogil
    @cython.locals(pos=Py_ssize_t, length=int, row=int)
    cdef int _follow(self, int[::1] lengths, int[::1] distances) except -1 nogil
