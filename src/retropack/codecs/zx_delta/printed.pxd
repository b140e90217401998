cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.codecs.zx_delta cimport runs
from retropack.core.streams cimport Reader, Writer
from retropack.core.trace cimport Trace

cdef int64_t RUN_COST, BYTE_COST, SKIP_COST, NEVER

@cython.locals(skipping=bint)
cpdef play(Reader reader, uint8_t[::1] frame, Trace trace)
cdef bint _closes(Py_ssize_t end) noexcept nogil
@cython.locals(
    places=int[::1], unchanged=uint8_t[::1], origin=int[::1], cost=int64_t[::1], running=int64_t[::1],
    opened=int[::1], edges=int[::1], layer=Py_ssize_t, k=Py_ssize_t,
)
cdef _cheapest_runs(const int[::1] changes, Py_ssize_t size)
cdef Py_ssize_t _list_places(const int[::1] changes, Py_ssize_t size, int[::1] places, uint8_t[::1] unchanged) except -1
@cython.locals(view=int[::1])
cdef _closing_last(edges)
@cython.locals(writer=Writer, run_first=bint, k=Py_ssize_t)
cdef bytes _write(const uint8_t[::1] raw, const int[::1] edges)
