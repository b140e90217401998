cimport cython
from libc.stdint cimport uint8_t

from retropack.codecs.zx_delta cimport runs
from retropack.core.streams cimport Reader, Writer
from retropack.core.trace cimport Trace

@cython.locals(skipping=bint)
cpdef play(Reader reader, uint8_t[::1] frame, Trace trace)
@cython.locals(edges=int[::1], writer=Writer, original=bint, run_first=bint, skip_last=bint, k=Py_ssize_t)
cpdef bytes encode(const uint8_t[::1] raw, const uint8_t[::1] previous, str goal)
