cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words

@cython.locals(
    bits=int64_t, count=Py_ssize_t, tokens=int[::1], size=Py_ssize_t, out=uint8_t[::1], bias_2=int, bias_3=int,
    bias_4=int, distance_bias=int, copy_flag=int, length_last=bint, at=Py_ssize_t, pos=Py_ssize_t, flags_at=Py_ssize_t,
    flags=int, length=int, back=int, copy=int, width=int, value=int,
)
cpdef bytes write(const uint8_t[::1] raw, path, spelling)
