from libc.stdint cimport int64_t


cdef class Trace:
    cdef readonly object listener, counts, lengths
    cdef readonly Py_ssize_t nearest

    cdef int token(self, int64_t bit, str kind, Py_ssize_t position, Py_ssize_t length, Py_ssize_t value) except -1 with gil
    cdef int copy(self, int64_t bit, str kind, Py_ssize_t position, Py_ssize_t length, Py_ssize_t distance) except -1 with gil
    cdef int _note(self, int64_t bit, str kind, Py_ssize_t position, Py_ssize_t length, str operand, Py_ssize_t value) except -1
