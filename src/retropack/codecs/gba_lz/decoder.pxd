cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from retropack.codecs.gba_lz cimport groups
from retropack.core cimport words
from retropack.core.trace cimport Trace

@cython.locals(
    long_forms=uint32_t, bias_2=int, bias_3=int, bias_4=int, inversion=int, length_last=bint, out=uint8_t[::1],
    pos=Py_ssize_t, flags=int, flags_left=int, length=Py_ssize_t, token=uint32_t, distance=Py_ssize_t,
)
cpdef tuple unpack(const uint8_t[::1] src, Py_ssize_t at, int64_t size, spelling, Trace trace)
