# Word-wide access, inlined into the kernels. words.py documents each function and is what runs uncompiled.
# Nothing here checks an index: the caller proves its bounds.
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

# These are declared here because Cython would read its whole `cpython` package again for each kernel.
cdef extern from "Python.h":
    bytes PyBytes_FromStringAndSize(const char* data, Py_ssize_t size)
    void* memcpy(void* to, const void* source, size_t size) noexcept nogil
    void* memmove(void* to, const void* source, size_t size) noexcept nogil
    void* memset(void* to, int value, size_t size) noexcept nogil

cdef extern from *:
    """
    #if defined(_MSC_VER)
    #include <intrin.h>
    static __inline int rp_lowest(uint64_t x) { unsigned long n; _BitScanForward64(&n, x); return (int)n; }
    static __inline int rp_highest(uint64_t x) { unsigned long n; _BitScanReverse64(&n, x); return (int)n; }
    #define rp_swap(x) _byteswap_uint64(x)
    #else
    #define rp_lowest(x) __builtin_ctzll(x)
    #define rp_highest(x) (63 - __builtin_clzll(x))
    #define rp_swap(x) __builtin_bswap64(x)
    #endif
    #if defined(__SSE2__) || defined(_M_X64)
    #include <emmintrin.h>
    #define rp_load16(p) _mm_loadu_si128((const __m128i*)(p))
    #define rp_common16(a, b) rp_lowest(~(uint64_t)(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(rp_load16(a), rp_load16(b))))
    #else
    static CYTHON_INLINE int rp_common16(const void* a, const void* b) {
        uint64_t x[2], y[2];
        memcpy(x, a, 16);
        memcpy(y, b, 16);
        return x[0] != y[0] ? rp_lowest(x[0] ^ y[0]) >> 3 : x[1] != y[1] ? 8 + (rp_lowest(x[1] ^ y[1]) >> 3) : 16;
    }
    #endif
    #define rp_data(view) ((uint8_t*)(view).data)
    #if PY_BIG_ENDIAN
    #error "the kernels assume a little-endian machine"
    #endif
    """
    uint8_t* data "rp_data"(const uint8_t[::1] view) noexcept nogil
    int lowest_bit "rp_lowest"(uint64_t value) noexcept nogil
    int highest_bit "rp_highest"(uint64_t value) noexcept nogil
    int rp_common16(const uint8_t* a, const uint8_t* b) noexcept nogil
    uint64_t swap64 "rp_swap"(uint64_t value) noexcept nogil


cdef inline uint64_t shift_left(uint64_t value, int count) noexcept nogil:
    return value << count


cdef inline uint64_t scramble(uint64_t value) noexcept nogil:
    return value * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t load64(const uint8_t[::1] src, Py_ssize_t at) noexcept nogil:
    cdef uint64_t value
    memcpy(&value, data(src) + at, 8)
    return value


cdef inline uint32_t load32(const uint8_t[::1] src, Py_ssize_t at) noexcept nogil:
    cdef uint32_t value
    memcpy(&value, data(src) + at, 4)
    return value


cdef inline uint16_t load16(const uint8_t[::1] src, Py_ssize_t at) noexcept nogil:
    cdef uint16_t value
    memcpy(&value, data(src) + at, 2)
    return value


cdef inline uint64_t peek64(const uint8_t[::1] src, Py_ssize_t at) noexcept nogil:
    cdef uint64_t value = 0
    cdef Py_ssize_t k
    if at + 8 <= src.shape[0]:
        return load64(src, at)
    for k in range(src.shape[0] - at):
        value |= <uint64_t>data(src)[at + k] << 8 * k
    return value


cdef inline void store64(uint8_t[::1] out, Py_ssize_t at, uint64_t value) noexcept nogil:
    memcpy(data(out) + at, &value, 8)


cdef inline void copy(
    uint8_t[::1] out, Py_ssize_t pos, const uint8_t[::1] src, Py_ssize_t at, Py_ssize_t length
) noexcept nogil:
    memcpy(data(out) + pos, data(src) + at, length)


cdef inline void fill(uint8_t[::1] out, Py_ssize_t pos, int value, Py_ssize_t length) noexcept nogil:
    memset(data(out) + pos, value, length)


cdef inline void copy_back(
    uint8_t[::1] out, Py_ssize_t pos, Py_ssize_t distance, Py_ssize_t length
) noexcept nogil:
    cdef uint8_t* to = data(out) + pos
    cdef uint8_t* end = to + length
    cdef uint8_t* back = to - distance
    cdef uint64_t pattern
    cdef Py_ssize_t step
    if length <= 16 and length <= distance:
        memmove(to, back, 16)
        return
    if distance >= 16:
        while True:
            memcpy(to, back, 16)
            memcpy(to + 16, back + 16, 16)
            to += 32
            back += 32
            if to >= end:
                return
    if distance >= 8:
        while True:
            memcpy(to, back, 8)
            memcpy(to + 8, back + 8, 8)
            memcpy(to + 16, back + 16, 8)
            to += 24
            back += 24
            if to >= end:
                return
    # A short period is spread over a word, which is stored as many whole periods apart as it holds.
    memcpy(&pattern, back, 8)
    pattern &= (<uint64_t>1 << 8 * distance) - 1
    pattern |= pattern << 8 * distance
    pattern |= pattern << 8 * distance << 8 * distance
    pattern |= pattern << 8 * distance << 8 * distance << 8 * distance << 8 * distance
    step = 8 - (0x12302000 >> 4 * distance & 15)  # 8 - 8 % distance
    while True:
        memcpy(to, &pattern, 8)
        memcpy(to + step, &pattern, 8)
        memcpy(to + 2 * step, &pattern, 8)
        to += 3 * step
        if to >= end:
            return


cdef inline Py_ssize_t common_length(
    const uint8_t[::1] a, Py_ssize_t i, const uint8_t[::1] b, Py_ssize_t j, Py_ssize_t known, Py_ssize_t limit
) noexcept nogil:
    cdef uint64_t difference
    while known + 8 <= limit:
        difference = load64(a, i + known) ^ load64(b, j + known)
        if difference:
            return known + (lowest_bit(difference) >> 3)
        known += 8
    while known < limit and data(a)[i + known] == data(b)[j + known]:
        known += 1
    return known


cdef inline Py_ssize_t common16(const uint8_t[::1] src, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    return rp_common16(data(src) + i, data(src) + j)


cdef inline bytes to_bytes(const uint8_t[::1] out, Py_ssize_t size):
    return PyBytes_FromStringAndSize(<const char*>data(out), size)
