cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words

cdef int LITERALS, FILL, ALTERNATE, RISE, COPY, BACKWARD, LONG, END, MAX_SIZE, CONVINCING, HOPELESS, SHORTEST, WASTE, MARGIN

@cython.locals(walk=_Walk, score=int)
cpdef judge(str member, const uint8_t[::1] data, Py_ssize_t offset, bint little_endian=*)
@cython.locals(walk=_Walk, at=Py_ssize_t, end=Py_ssize_t, best=int, score=int, reading=int)
cpdef list sift(const uint8_t[::1] data, int step, int least)


@cython.final
cdef class _Walk:
    cdef const uint8_t[::1] data
    cdef Py_ssize_t end
    cdef int size
    cdef bint misspelt, lost
    cdef int64_t tokens

    cdef int merit(self) noexcept nogil
    @cython.locals(
        token=int64_t, plain=int64_t, previous=int64_t, command=int, count=int, head=int, operands=int, length=int,
        pos=int, score=int, literals=int, source=int, high=int, low=int, size=int, known=bint, at=Py_ssize_t,
    )
    cdef int score(self, Py_ssize_t offset, bint lz3, bint hal, bint little_endian) noexcept nogil


cdef int _roundness(int size) noexcept nogil
