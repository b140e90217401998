cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.core cimport words
from retropack.core.output cimport Output
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

cdef int END, VALUE, RUN, DISTANCE, POSITION, RAN_OUT, NO_TOKEN
cdef Py_ssize_t KIND, STEPS, STEPS_END, FORMULAS, RING, EACH, EACH_CURSOR, PLACE, BEHIND, PLAIN, TOKEN
cdef Py_ssize_t CURSOR, COUNT, MASK, WANTED, DECIDED, STEP
cdef Py_ssize_t PIECES, PIECES_END, BASE, SIGN, LIST, FORMULA


@cython.final
cdef class Table:
    cdef const int64_t[::1] tokens, steps, pieces, formulas, lists
    cdef int word_size, flag_cursor, fill
    cdef int64_t unit, fill_size
    cdef bint low_first, big_endian, early, flags_lead, fill_whole, has_end

    @cython.locals(field=int64_t, piece=Py_ssize_t)
    cdef inline int64_t evaluate(self, Py_ssize_t formula, uint64_t code) noexcept nogil


@cython.final
cdef class Cursor:
    cdef Table table
    cdef const uint8_t[::1] src
    cdef int64_t[4] at, saved, stops
    cdef int64_t limit
    cdef uint64_t held, code
    cdef int left
    cdef bint open_ended

    cdef void restart(self, int64_t limit) noexcept nogil
    cpdef int64_t furthest(self) noexcept nogil
    cdef bint spent(self) noexcept nogil
    @cython.locals(byte=int, k=int)
    cdef bint fetch(self) noexcept nogil
    @cython.locals(value=int)
    cdef inline int take(self, int cursor, int count) noexcept nogil
    cdef inline bint _flags_refuse(self, Py_ssize_t step) noexcept nogil
    @cython.locals(code=uint64_t, row=Py_ssize_t, step=Py_ssize_t)
    cdef inline Py_ssize_t token(self) noexcept nogil
    cdef Py_ssize_t number(self, Py_ssize_t row) noexcept nogil
    cdef inline int kind(self, Py_ssize_t row) noexcept nogil
    cdef inline int64_t length(self, Py_ssize_t row) noexcept nogil
    cdef inline int64_t operand(self, Py_ssize_t row, int64_t written) noexcept nogil
    @cython.locals(value=int64_t, bits=int, count=int)
    cdef int64_t literal(self, Py_ssize_t row) noexcept nogil
    cdef inline int64_t place(self, Py_ssize_t row) noexcept nogil


@cython.locals(table=Table, packed=Reader, out=Output, surplus=int64_t, length=int64_t)
cpdef tuple unpack(Cursor cursor, const uint8_t[::1] src, Trace trace, int64_t size, int64_t most)
cdef int _copy_fill(Table table, Output out, Py_ssize_t distance, Py_ssize_t length) except -1 nogil
@cython.locals(is_run=bint, pos=Py_ssize_t, k=Py_ssize_t, _=int64_t)
cdef int _spell(Cursor cursor, Py_ssize_t row, Output out, int64_t value, int64_t units, Py_ssize_t length) except -1 nogil
cdef int _refuse(Cursor cursor, int outcome, Py_ssize_t done, Py_ssize_t size) except -1 with gil
cdef int _refuse_length(int64_t offset, int64_t units, Py_ssize_t size) except -1 with gil
cdef int _refuse_distance(int64_t offset, Py_ssize_t token, int64_t distance) except -1 with gil
