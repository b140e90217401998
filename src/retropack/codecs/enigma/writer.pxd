cimport cython
from libc.stdint cimport uint16_t

from retropack.core.streams cimport Writer

@cython.locals(
    width=int, mask=int, value_bits=int, bits=Py_ssize_t, kind=int, length=int, out=Writer, pos=Py_ssize_t,
    at=Py_ssize_t, bit=int,
)
cpdef bytes write(const uint16_t[::1] entries, header, tokens)
