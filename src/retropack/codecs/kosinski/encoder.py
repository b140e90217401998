"""Packs Kosinski streams: exactly minimal, or as Sega's encoder did."""

import cython

from retropack.codecs.kosinski import MISREAD_SIZE, MODULE
from retropack.codecs.kosinski.decoder import FLAGS
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.chains import Chains
from retropack.core.errors import DataError, too_large
from retropack.core.matches import Window, find_matches
from retropack.core.parser import Rule
from retropack.core.streams import Writer
from retropack.core.word_parser import Whole, smallest_path

LITERAL, SHORT, MEDIUM, LONG = range(4)
WINDOWS = (Window(1, 256, 5), Window(1, 8192, 256))
RULES = (Rule(1, 1, 9), Rule(2, 5, 12, row=0), Rule(3, 9, 18, row=1), Rule(10, 256, 26, row=1))
WHOLE = (Whole(1), Whole(1), Whole(2), Whole(3))
MARK_FLAGS, MARK_BITS = 2, 26  # the end mark, and the token that does nothing

SEGA_LONGEST, SEGA_FARTHEST = 253, 7939
SEGA_PAUSE = 0xA000  # Sega's encoder writes a token that does nothing after each multiple of this


def encode(raw: Bytes, goal: str, moduled: bool) -> bytes:
    if not moduled:
        return _pack(raw, goal)
    size = len(raw)
    if size > 0xFFFE:
        raise too_large("the input of a moduled stream", size, 0xFFFE)
    if not size or size & 1:
        raise DataError(f"the game moves a moduled stream in words, so it needs an even size from 2 up, not {size:,}")
    if size == MISREAD_SIZE:
        raise DataError(f"the game reads a moduled size of {size:,} as 32,768; add or remove some bytes")
    modules = [_pack(raw[at : at + MODULE], goal) for at in range(0, size, MODULE)]
    last = modules.pop()
    return b"".join([size.to_bytes(2, "big"), *map(_padded, modules), last])


def _padded(stream: bytes) -> bytes:
    return stream + bytes(-len(stream) % 16)


def _pack(raw: Bytes, goal: str) -> bytes:
    if goal == "original":
        bits, kinds, lengths, distances = _parse_as_sega(raw)
        return _padded(_write(raw, bits, kinds, lengths, distances, SEGA_PAUSE))
    reach, distances = find_matches(raw, WINDOWS)
    bits, kinds, lengths = smallest_path(len(raw), RULES, reach, WHOLE, FLAGS, MARK_FLAGS)
    return _write(raw, bits, kinds, lengths, distances, len(raw))


def _parse_as_sega(raw: Bytes) -> tuple[int, bytearray, Ints, Ints]:
    """Always the longest match, and the nearest of those. Returns (bits, kinds, lengths, distances)."""
    size = len(raw)
    # Sega's comparison runs past the end of the input, into what its ring buffer of 8,192 bytes still holds.
    stale = bytes(raw[size - 8192 : size - 8192 + SEGA_LONGEST]) if size > 8192 else bytes(SEGA_LONGEST)
    data = bytearray(raw) + stale
    kinds, lengths, distances = bytearray(size), ints(size), ints(2 * size)
    chains = Chains(data, Window(1, SEGA_FARTHEST, SEGA_LONGEST))
    costs = [rule.bits for rule in RULES]
    pos = bits = last_start = 0
    while pos < size:
        length = chains.search(pos, 2)
        distance = chains.distance
        if not length:  # a pair is of use only as a short copy
            for distance in range(1, min(pos, 255) + 1):
                if data[pos - distance] == data[pos] and data[pos - distance + 1] == data[pos + 1]:
                    length = 2
                    break
        length = min(length, size - pos)
        if 2 <= length <= 5 and distance <= 255:
            kind = SHORT
        else:
            kind = LONG if length > 9 else MEDIUM if length > 2 else LITERAL
        kinds[pos] = kind
        lengths[pos] = 1 if kind == LITERAL else length
        distances[pos] = distances[size + pos] = distance
        bits += costs[kind]
        last_start = pos
        pos += lengths[pos]
    return bits + last_start // SEGA_PAUSE * MARK_BITS, kinds, lengths, distances


def _write(raw: Bytes, bits: int, kinds: Bytes, lengths: Ints, distances: Ints, pause: int) -> bytes:
    """`distances` has a row for short copies and one for the others. Each `pause` bytes, a token does nothing."""
    size = len(raw)
    out = Writer(bits + MARK_BITS, FLAGS)
    pos = 0
    next_pause = pause
    with cython.nogil:
        while pos < size:
            if pos >= next_pause:
                _mark(out, 1)
                next_pause += pause
            length = lengths[pos]
            if kinds[pos] == LITERAL:
                out.bits(1, 1)
                out.byte(raw[pos])
            elif kinds[pos] == SHORT:
                out.bits(((length - 2) & 2) << 1 | (length & 1) << 3, 4)
                out.byte(-distances[pos])
            else:
                place = 8192 - distances[size + pos]
                out.bits(2, 2)
                out.byte(place)
                out.byte(place >> 8 << 3 | (length - 2 if kinds[pos] == MEDIUM else 0))
                if kinds[pos] == LONG:
                    out.byte(length - 1)
            pos += length
        _mark(out, 0)
    return out.finish()


def _mark(out: Writer, count: int) -> int:
    out.bits(2, 2)
    out.word(0xF000)
    return out.byte(count)
