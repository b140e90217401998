cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words

cdef int LITERALS, ALTERNATE, RISE, COPY, BACKWARD, LONG, END, MAX_SIZE, CONVINCING, HOPELESS, SHORTEST, WASTE

@cython.locals(score=int)
cpdef judge(str member, const uint8_t[::1] data, Py_ssize_t offset, bint little_endian=*)
@cython.locals(
    token=int64_t, plain=int64_t, previous=int64_t, command=int, count=int, head=int, operands=int, length=int,
    pos=int, score=int, literals=int, source=int, high=int, low=int, size=int, known=bint,
)
cdef int _score(const uint8_t[::1] data, Py_ssize_t offset, bint lz3, bint hal, bint little_endian) except? -1 nogil
cdef int _roundness(int size) noexcept nogil
