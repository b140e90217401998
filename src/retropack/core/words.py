"""Word-wide access to buffers. Compiled kernels get the inline twins in words.pxd instead."""

from struct import pack_into, unpack_from

from retropack.core.buffers import Bytes

# Bytes that an output needs beyond its end, because compiled copies write whole words.
SLACK = 32


def lowest_bit(value: int) -> int:
    """Index of the lowest set bit; there must be one."""
    return (value & -value).bit_length() - 1


def highest_bit(value: int) -> int:
    """Index of the highest set bit; there must be one."""
    return value.bit_length() - 1


def swap64(value: int) -> int:
    return int.from_bytes(value.to_bytes(8, "little"), "big")


def shift_left(value: int, count: int) -> int:
    """Shift within 64 bits, by 0-63."""
    return value << count & 0xFFFFFFFFFFFFFFFF


def scramble(value: int) -> int:
    """A hash of 64 bits, of which the top ones are the best mixed."""
    return value * 0x9E3779B97F4A7C15 & 0xFFFFFFFFFFFFFFFF


def load64(src: Bytes, at: int) -> int:
    return int(unpack_from("<Q", src, at)[0])


def load32(src: Bytes, at: int) -> int:
    return int(unpack_from("<I", src, at)[0])


def load16(src: Bytes, at: int) -> int:
    return src[at] | src[at + 1] << 8


def peek64(src: Bytes, at: int) -> int:
    """Like load64, with zeros for what lies past the end."""
    return int.from_bytes(src[at : at + 8], "little")


def store64(out: bytearray, at: int, value: int) -> None:
    pack_into("<Q", out, at, value)


def copy(out: bytearray, pos: int, src: Bytes, at: int, length: int) -> None:
    out[pos : pos + length] = src[at : at + length]


def fill(out: bytearray, pos: int, value: int, length: int) -> None:
    out[pos : pos + length] = bytes((value,)) * length


def copy_back(out: bytearray, pos: int, distance: int, length: int) -> None:
    """An LZ copy, which may overlap its own output. It may spoil the SLACK bytes that follow."""
    period = out[pos - distance : pos - distance + min(distance, length)]
    out[pos : pos + length] = (period * (length // distance + 1))[:length]


def common_length(a: Bytes, i: int, b: Bytes, j: int, known: int, limit: int) -> int:
    """How far a[i:] and b[j:] agree, given that they do for `known` bytes, up to `limit`."""
    while known < limit and a[i + known] == b[j + known]:
        known += 1
    return known


def common16(src: Bytes, i: int, j: int) -> int:
    """How far the 16 bytes at i and at j agree. Compiled, it has no branch."""
    return common_length(src, i, src, j, 0, 16)


def to_bytes(out: Bytes, size: int) -> bytes:
    return bytes(out[:size])
