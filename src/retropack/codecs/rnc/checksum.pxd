cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint64_t

from retropack.core cimport words

cdef int POLYNOMIAL
cdef uint64_t ONES
cdef const uint16_t[::1] TABLE

cdef int _times_x(int value) noexcept nogil
@cython.locals(byte=int, value=int, row=int)
cdef _make_table()
@cython.locals(rest=int, k=Py_ssize_t, at=Py_ssize_t)
cpdef int crc(const uint8_t[::1] data, Py_ssize_t start, Py_ssize_t end, int value=*) except -1
@cython.locals(first=uint64_t, second=uint64_t, third=uint64_t, misses=uint64_t, hits=uint64_t)
cdef Py_ssize_t _find_magic(const uint8_t[::1] data, Py_ssize_t at) except -2
@cython.locals(power=int)
cdef int _after_zeros(int value, Py_ssize_t count) noexcept nogil
@cython.locals(product=int, bit=int)
cdef int _multiply(int a, int b) noexcept nogil
