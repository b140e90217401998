cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.core cimport words
from retropack.core.streams cimport Writer

cdef int RUN, DISTANCE


@cython.final
cdef class Speller:
    cdef int kind, each
    cdef Py_ssize_t row, ring, head
    cdef uint64_t bits
    cdef int64_t base, sign
    cdef bint low_first
    cdef const int64_t[::1] spans, length_pieces, operand_pieces, steps

    @cython.locals(low=Py_ssize_t, high=Py_ssize_t, middle=Py_ssize_t)
    cdef int64_t field_of(self, int64_t operand) except -2
    cdef Py_ssize_t turned(self, Py_ssize_t pos, Py_ssize_t operand) noexcept
    cpdef int write(self, list writers, int64_t length, int64_t operand) except -1
    @cython.locals(writer=Writer, value=int, count=int, k=int, step=Py_ssize_t)
    cdef int put(self, list writers, uint64_t code, Py_ssize_t first) except -1


@cython.locals(code=uint64_t, k=Py_ssize_t)
cdef uint64_t _spread(const int64_t[::1] pieces, uint64_t field) except? 1


@cython.final
cdef class Units:
    cdef const uint8_t[::1] raw
    cdef int[::1] fills
    cdef readonly Py_ssize_t size
    cdef Py_ssize_t unit, fill_size
    cdef bint fill_whole

    @cython.locals(wanted=int64_t)
    cdef _count_fills(self, int fill)
    @cython.locals(value=int64_t, at=Py_ssize_t)
    cdef int64_t value(self, Py_ssize_t pos) except -1
    @cython.locals(out=uint8_t[::1])
    cpdef marked(self)
    @cython.locals(out=int[::1])
    cpdef narrowed(self, const int[::1] table, Py_ssize_t spare_rows)
    @cython.locals(known=Py_ssize_t)
    cdef Py_ssize_t match(self, Py_ssize_t pos, Py_ssize_t distance, Py_ssize_t most) except -1
    @cython.locals(pos=Py_ssize_t, distance=Py_ssize_t)
    cpdef reach_fill(
        self, Py_ssize_t nearest, Py_ssize_t farthest, Py_ssize_t longest, Py_ssize_t start, int[::1] reach,
        int[::1] distances,
    )
    @cython.locals(chosen=Py_ssize_t, best=Py_ssize_t, span=Py_ssize_t, operand=Py_ssize_t, distance=Py_ssize_t)
    cpdef avoid_holes(self, Speller speller, Py_ssize_t start, int[::1] reach, int[::1] distances)
    @cython.locals(length=Py_ssize_t, after=int64_t)
    cpdef reach_values(self, Speller speller, Py_ssize_t start, int[::1] reach)
    cpdef stop_short(self, Py_ssize_t start, int[::1] reach)
    @cython.locals(changes=int[::1], ways=int64_t, furthest=Py_ssize_t, rule=Py_ssize_t, longest=Py_ssize_t)
    cpdef Py_ssize_t first_stuck(self, const int64_t[::1] rules, const int[::1] reach) except -1


@cython.locals(uses=int[::1], covered=int[::1], pos=Py_ssize_t)
cpdef tuple tally(const uint8_t[::1] kinds, const int[::1] lengths, Py_ssize_t count)
@cython.locals(speller=Speller, pos=Py_ssize_t, k=Py_ssize_t)
cpdef write_path(
    Units units, list spellers, const uint8_t[::1] kinds, const int[::1] lengths, const int[::1] distances,
    list writers,
)
