cimport cython
from libc.stdint cimport uint8_t

from retropack.core cimport words
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

@cython.locals(edges=int[::1], count=Py_ssize_t)
cpdef changed_runs(const uint8_t[::1] raw, const uint8_t[::1] previous, Py_ssize_t gap)
cdef Py_ssize_t play_run(Reader reader, uint8_t[::1] frame, Py_ssize_t pos, Trace trace) except -1 nogil
