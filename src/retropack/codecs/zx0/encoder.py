"""Packs ZX0 streams: sets how widely to search, and writes the chains that the search chose."""

import cython

from retropack.codecs.zx0 import search
from retropack.codecs.zx0.search import Search
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.errors import DataError
from retropack.core.matches import Window, find_matches
from retropack.core.streams import Writer

END_BITS = 18
# Where the nearest places are not all tried, the longest matches are.
HINTS = (Window(1, 896, 64), Window(1, 32640, 64))


def encode(raw: Bytes, goal: str, version: int) -> bytes:
    size = len(raw)
    if not size:
        raise DataError("the input is empty, and a stream holds at least one byte")
    # A screen is searched in full; longer inputs more narrowly, so that the time stays in step with the size.
    hasty = goal == "fast"
    width = 12 if hasty else max(128, min(size, (1 << 40) // size // size))
    slack = 8 if hasty else 32 if size <= 1 << 16 else 16
    near = 2 if hasty else 128
    found = Search(raw, width, slack, near, hasty, find_matches(raw, HINTS)[1] if width < size else ints(0))
    writer = Writer(found.run() + END_BITS)
    _write(writer, raw, found, _stops(found), version - 1)
    return writer.finish()


def _stops(found: Search) -> Ints:
    """Where each chain of the parse ends, from the last to the first."""
    stops = ints(0)
    pos = found.size
    while pos:
        if found.literals_from[pos] >= 0:
            pos = found.literals_from[pos]
        if pos:
            stops.append(pos)
            pos = found.copy_origin[pos]
    return stops


def _write(writer: Writer, raw: Bytes, found: Search, stops: Ints, invert: int) -> None:
    pos = 0
    with cython.nogil:
        for k in range(len(stops) - 1, -1, -1):
            stop = stops[k]
            distance = found.copy_distance[stop]
            origin = found.copy_origin[stop]
            if origin:
                _literals(writer, raw, pos, origin)
                length = words.common_length(raw, origin, raw, origin - distance, 0, stop - origin)
                writer.bits(1, 1)
                _number(writer, (distance + 127) >> 7, invert, 0)
                writer.byte((-distance & 127) << 1 | (1 if length == 2 else 0))
                _number(writer, length - 1, 0, 1)
                pos = origin + length
            while pos < stop:
                start = search.next_match(raw, pos + 1, stop, distance)
                _literals(writer, raw, pos, start)
                length = words.common_length(raw, start, raw, start - distance, 0, stop - start)
                writer.bits(0, 1)
                _number(writer, length, 0, 0)
                pos = start + length
        _literals(writer, raw, pos, len(raw))
        writer.bits(1, 1)
        _number(writer, 256, invert, 0)


def _literals(writer: Writer, raw: Bytes, start: int, end: int) -> int:
    if start < end:
        writer.bits(0, 1 if start else 0)
        _number(writer, end - start, 0, 0)
        writer.block(raw, start, end - start)
    return 0


def _number(writer: Writer, value: int, invert: int, written: int) -> int:
    """`written` is 1 where the first bit has gone into a distance's byte."""
    for digit in range(words.highest_bit(value) - 1, -1, -1):
        writer.bits((value >> digit & 1) ^ invert, 2 - written)
        written = 0
    return writer.bits(1, 1 - written)
