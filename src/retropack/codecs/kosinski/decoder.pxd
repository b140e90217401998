cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from retropack.core cimport words
from retropack.core.output cimport Output
from retropack.core.streams cimport Reader
from retropack.core.trace cimport Trace

cdef int NO, POSSIBLE, TIDY, EVIDENT, MAX_SIZE, MODULE, MISREAD_SIZE

@cython.locals(packed=Reader, out=Output)
cpdef tuple decode(const uint8_t[::1] src, Py_ssize_t offset, Trace trace, bint moduled)
@cython.locals(packed=Reader, out=Output, wanted=Py_ssize_t)
cdef tuple _decode_modules(const uint8_t[::1] src, Py_ssize_t offset, Trace trace)
cdef int _declared_size(const uint8_t[::1] src, Py_ssize_t offset) except -1 nogil
@cython.locals(distance=int, length=int)
cdef int _unpack(Reader packed, Output out) except -1
@cython.locals(
    at=Py_ssize_t, pos=Py_ssize_t, last_at=Py_ssize_t, last_pos=Py_ssize_t, held=uint64_t, flags=uint64_t, left=int,
    literals=int, far=int, used=int, fetched=int, extended=int, operands=uint32_t, distance=int, length=int,
)
cdef void _hurry(Reader packed, Output out, Py_ssize_t start) noexcept nogil
@cython.locals(probe=_Probe)
cpdef int judge(const uint8_t[::1] data, Py_ssize_t offset, bint moduled=*) except -1
@cython.locals(probe=_Probe, at=Py_ssize_t, verdict=int)
cpdef list sift(const uint8_t[::1] data, int step, int least)


@cython.final
cdef class _Probe:
    cdef const uint8_t[::1] data
    cdef bint hasty
    cdef Py_ssize_t at, size
    cdef int64_t walked

    cdef int plain(self, Py_ssize_t at) noexcept nogil
    @cython.locals(size=int, left=int, verdict=int, at=Py_ssize_t)
    cdef int modules(self, Py_ssize_t start) except -1 nogil
    @cython.locals(
        flags=uint64_t, ahead=uint64_t, both=uint64_t, previous=uint64_t, left=int, used=int, same=int,
        at=Py_ssize_t, size=Py_ssize_t, distance=int, length=int, verdict=int,
    )
    cdef int _stream(self, Py_ssize_t start) noexcept nogil
