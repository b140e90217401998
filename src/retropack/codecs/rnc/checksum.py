"""CRC-16/ARC, and the search for streams: a header whose packed bytes have the CRC that it states is a stream."""

import cython

from retropack.codecs.codec import EVIDENT, NO
from retropack.codecs.rnc.header import FLAGS, LAYOUT, MAGIC, MAX_SIZE, Header
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, uint16s

POLYNOMIAL = 0xA001
ONES = 0x0101010101010101


def _times_x(value: int) -> int:
    """A CRC is a polynomial with x to the power 0 in its top bit."""
    return value >> 1 ^ (POLYNOMIAL if value & 1 else 0)


def _make_table() -> Ints:
    """Row n holds the CRC of each byte with n zeros after it."""
    table = uint16s(8 * 256)
    for byte in range(256):
        value = byte
        for row in range(8):
            for _ in range(8):
                value = _times_x(value)
            table[256 * row + byte] = value
    return table


TABLE = _make_table()


@cython.boundscheck(False)  # the range is checked first, and the table has a row for each byte of a word
def crc(data: Bytes, start: int, end: int, value: int = 0) -> int:
    """The CRC of data[start:end], going on from that of earlier bytes."""
    if not (0 <= start <= end <= len(data) and 0 <= value <= 0xFFFF):
        raise IndexError("block out of range")
    with cython.nogil:
        while start + 8 <= end:
            rest = 0  # these six bytes need not wait for the CRC so far
            for k in range(2, 8):
                rest ^= TABLE[256 * (7 - k) + data[start + k]]
            value ^= words.load16(data, start)
            value = rest ^ TABLE[256 * 7 + (value & 255)] ^ TABLE[256 * 6 + (value >> 8)]
            start += 8
        for at in range(start, end):
            value = value >> 8 ^ TABLE[(value ^ data[at]) & 255]
    return value


def judge(data: Bytes, offset: int, key: int = 0) -> int:
    fields = _plausible_header(data, offset)
    body = offset + LAYOUT.size
    return EVIDENT if fields and crc(data, body, body + fields.body_size) == fields.body_crc else NO


def sift(data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
    """Bodies may overlap, so one pass takes a running CRC at each start and end, and a body's follows from the two."""
    bodies = {}
    at = _find_magic(data, 0)
    while at >= 0:
        if at % step == 0 and (fields := _plausible_header(data, at)):
            bodies[at] = (at + LAYOUT.size, at + LAYOUT.size + fields.body_size, fields.body_crc)
        at = _find_magic(data, at + 1)
    edges = sorted({edge for start, end, _ in bodies.values() for edge in (start, end)})
    running = dict.fromkeys(edges[:1], 0)
    for k in range(1, len(edges)):
        running[edges[k]] = crc(data, edges[k - 1], edges[k], running[edges[k - 1]])
    return [
        (offset, EVIDENT)
        for offset, (start, end, stated) in bodies.items()
        if running[end] ^ _after_zeros(running[start], end - start) == stated
    ]


def _plausible_header(data: Bytes, offset: int) -> Header | None:
    room = len(data) - offset - LAYOUT.size
    if offset < 0 or room < 0:
        return None
    fields = Header._make(LAYOUT.unpack_from(data, offset))
    fits = 0 < fields.size <= MAX_SIZE and 0 < fields.body_size <= room
    return fields if fits and fields.magic == MAGIC and fields.method in FLAGS else None


def _find_magic(data: Bytes, at: int) -> int:
    """The next `RNC` with room for a header, or -1. It looks at eight places at a time."""
    first, second, third = MAGIC
    with cython.nogil:
        while at + 18 <= len(data):
            misses = words.load64(data, at) ^ first * ONES
            misses |= words.load64(data, at + 1) ^ second * ONES
            misses |= words.load64(data, at + 2) ^ third * ONES
            hits = (misses - ONES) & ~misses & 0x80 * ONES  # its lowest bit is in the first byte that is zero
            if hits:
                return at + (words.lowest_bit(hits) >> 3)
            at += 8
    return -1


def _after_zeros(value: int, count: int) -> int:
    """What a CRC becomes over `count` zero bytes."""
    power = 0x80  # x to the power 8, which is one byte's worth
    while count:
        if count & 1:
            value = _multiply(value, power)
        power = _multiply(power, power)
        count >>= 1
    return value


def _multiply(a: int, b: int) -> int:
    product = 0
    for bit in range(16):
        product = _times_x(product) ^ (a if b >> bit & 1 else 0)
    return product
