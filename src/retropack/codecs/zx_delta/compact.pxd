cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core cimport words
from retropack.core.streams cimport Reader, Writer
from retropack.core.trace cimport Trace

cdef int ONE, TWO, THREE, RUN, REPEAT, HOP, LONG_RUN, LONG_REPEAT, LONG_SKIP
cdef int T_ONE, T_TWO, T_THREE, T_RUN, T_REPEAT, T_HOP, T_LONG_RUN, T_LONG_REPEAT, T_LONG_SKIP, T_END
cdef int T_EACH, T_CARRY, T_ENTRY

@cython.locals(pos=Py_ssize_t, time=int64_t, skip=Py_ssize_t, count=Py_ssize_t, repeating=bint)
cpdef int64_t play(Reader reader, uint8_t[::1] frame, Trace trace) except -1
cpdef bytes encode_by(const uint8_t[::1] raw, const uint8_t[::1] previous, tuple rules)
@cython.locals(reach=int[::1], unchanged=int, repeated=int, row=int)
cdef _reach(const uint8_t[::1] raw, const uint8_t[::1] previous, Py_ssize_t size)
@cython.locals(writer=Writer, total=Py_ssize_t, pos=Py_ssize_t, kind=int)
cdef bytes _write(const uint8_t[::1] raw, const uint8_t[::1] kinds, const int[::1] lengths)
cdef int _data(int kind, int length) noexcept nogil
