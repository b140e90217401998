cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from retropack.core cimport words

cdef int RUN, COPY, FITS, UNKNOWN, WRONG, PROOF, GLANCE
cdef Py_ssize_t BEFORE, BYTES, AFTER, MASK, WANTED, KIND, SHIFT, WIDTH, SIGN, BASE, HIGH_SHIFT, HIGH_WIDTH, SHAPE
cdef Py_ssize_t CODE_SIZE, RING, SOURCE_SIGN, SOURCE_BASE, PIECES, SOURCE


@cython.final
cdef class Walker:
    cdef const uint8_t[::1] image, dump, costs, turned
    cdef const int[::1] longest, near, may
    cdef int64_t[::1] shapes, sources
    cdef int word_size, unit, left
    cdef bint low_first, big_endian, early
    cdef uint64_t held
    cdef int64_t at, code, length, shape
    cdef readonly int64_t pos, evidence, proved
    cdef int outcome
    cdef readonly bint cut

    cpdef void go(self, int64_t at, uint64_t held, int left, int64_t pos) noexcept
    cpdef tuple state(self)
    cpdef void start(self, int64_t offset, int64_t pos) noexcept
    cdef inline int _byte(self, int64_t at) noexcept
    @cython.locals(k=int, byte=int)
    cdef void _fetch(self) noexcept
    @cython.locals(value=int64_t, high=int64_t)
    cpdef int64_t bits(self, int count) noexcept
    @cython.locals(code=int64_t, _=int64_t)
    cpdef int64_t code_of(self, int before, int count, int after) noexcept
    cdef inline int64_t _read(self, Py_ssize_t shape) noexcept
    cdef inline int64_t _signed_field(self, Py_ssize_t shape, int64_t code) noexcept
    @cython.locals(shape=Py_ssize_t)
    cdef bint _token(self) noexcept
    @cython.locals(
        shape=Py_ssize_t, source=Py_ssize_t, row=Py_ssize_t, piece=Py_ssize_t, k=Py_ssize_t, pos=int64_t,
        size=int64_t, more=int64_t, value=int64_t, width=int64_t, distance=int64_t, same=int64_t
    )
    cdef int64_t _sourced(self, int64_t length) noexcept
    @cython.locals(length=int64_t, worth=int64_t, k=int64_t, byte=int64_t, is_greedy=bint)
    cdef int _step(self) noexcept
    @cython.locals(count=int64_t)
    cpdef int64_t walk(self, int64_t most) noexcept
    @cython.locals(total=int64_t, best=int64_t, worth=int64_t, passed=int64_t, place=int64_t, seed=Py_ssize_t, is_new=bint)
    cpdef int64_t score(self, const int64_t[::1] seeds, int64_t most) noexcept
    @cython.locals(entry=Py_ssize_t, k=Py_ssize_t, base=int64_t, last=int64_t, part=int64_t, wanted=int64_t, best=int64_t)
    cpdef list propose(
        self, const int64_t[::1] catalogue, const uint8_t[::1] costs, Py_ssize_t slot, int64_t least,
        const int64_t[::1] seeds, int64_t most
    )
    @cython.locals(at=int64_t, left=int, pos=int64_t, offset=int64_t, count=int64_t)
    cpdef list starts(self, int64_t reach)


@cython.locals(may=int[::1], run=Py_ssize_t, pos=Py_ssize_t)
cdef object _most_copied(const uint8_t[::1] dump, const int[::1] longest)
