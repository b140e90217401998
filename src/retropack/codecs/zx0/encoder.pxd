cimport cython
from libc.stdint cimport uint8_t

from retropack.codecs.zx0 cimport search
from retropack.codecs.zx0.search cimport Search
from retropack.core cimport words
from retropack.core.streams cimport Writer

cdef _stops(Search found)
@cython.locals(pos=int, k=Py_ssize_t, length=int, low=int)
cdef _write(Writer writer, const uint8_t[::1] raw, Search found, const int[::1] stops, int invert, int backwards)
cdef int _literals(Writer writer, const uint8_t[::1] raw, int start, int end, bint chosen, int backwards) except -1 nogil
@cython.locals(digit=int)
cdef int _number(Writer writer, int value, int invert, int written, int backwards) except -1 nogil
