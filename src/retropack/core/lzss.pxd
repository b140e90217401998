cimport cython
from libc.stdint cimport int64_t, uint8_t

from retropack.core.chains cimport Chains

cdef int UNREACHED

@cython.locals(
    chains=Chains, two_bytes=int, three_bytes=int, tokens=int[::1], pos=Py_ssize_t, count=Py_ssize_t, payload=int64_t,
    length=Py_ssize_t, longer=Py_ssize_t, doubt=Py_ssize_t,
)
cpdef greedy(const uint8_t[::1] raw, grammar, bint far=*, bint look_ahead=*, bint overlap=*, int tries=*)
@cython.locals(
    matches=int[::1], begin=Py_ssize_t, end=Py_ssize_t, cost=int[::1], two_bytes=int, three_bytes=int, lanes=int, lane=int, bits=int64_t,
    pos=Py_ssize_t, count=Py_ssize_t, length=int, payload=int, after=int,
)
cpdef cheapest(const uint8_t[::1] raw, grammar, bint raw_tail=*)
@cython.locals(best=int64_t, price=int64_t, lane=int)
cdef void _weigh(
    int[::1] matches, int[::1] cost, Py_ssize_t begin, Py_ssize_t end, int lanes, int two_bytes, int three_bytes,
    bint raw_tail,
) noexcept nogil
cdef int _price(int[::1] cost, int lanes, int lane, Py_ssize_t pos, int shortest, int longest, int payload) noexcept nogil
