"""Packs ZX0 streams: sets how widely to search, and writes the chains that the search chose."""

import cython

from retropack.codecs.zx0 import history, search
from retropack.codecs.zx0.search import Search
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.errors import DataError
from retropack.core.matches import Window, find_matches
from retropack.core.streams import Writer

END_BITS = 18
# A narrow search tries only the nearest earlier places. It is also given the longest match in each of these windows.
HINTS = (Window(1, 896, 64), Window(1, 32640, 64))


def encode(raw: Bytes, goal: str, version: int, backwards: bool, prefix: Bytes | None) -> bytes:
    size = len(raw)
    if not size:
        raise DataError("the input is empty, and a stream holds at least one byte")
    known = history(prefix, backwards)
    data = known + (bytes(raw)[::-1] if backwards else raw)
    # A screen is searched in full; longer inputs more narrowly, so that the time stays in step with the size.
    hasty = goal == "fast"
    width = 12 if hasty else max(128, min(len(data), (1 << 40) // size // size))
    slack = 8 if hasty else 16
    near = 2 if hasty else 128
    hints = find_matches(data, HINTS)[1] if width < len(data) else ints(0)
    found = Search(data, len(known), width, slack, near, hasty, hints)
    writer = Writer(found.run() + END_BITS)
    _write(writer, data, found, _stops(found), 0 if backwards else version - 1, backwards)
    return writer.finish()[::-1] if backwards else writer.finish()


def _stops(found: Search) -> Ints:
    """Where each chain of the parse ends, from the last to the first."""
    stops = ints(0)
    pos = found.size
    while pos > found.begin:
        if found.literals_from[pos] >= 0:
            pos = found.literals_from[pos]
        if pos > found.begin:
            stops.append(pos)
            pos = found.copy_origin[pos]
    return stops


def _write(writer: Writer, raw: Bytes, found: Search, stops: Ints, invert: int, backwards: int) -> None:
    pos = begin = found.begin
    with cython.nogil:
        for k in range(len(stops) - 1, -1, -1):
            stop = stops[k]
            distance = found.copy_distance[stop]
            origin = found.copy_origin[stop]
            if origin > begin:
                _literals(writer, raw, pos, origin, pos > begin, backwards)
                length = words.common_length(raw, origin, raw, origin - distance, 0, stop - origin)
                writer.bits(1, 1)
                _number(writer, (distance + 127) >> 7, invert, 0, backwards)
                low = (distance - 1 if backwards else -distance) & 127
                writer.byte(low << 1 | (1 if length == 2 else 0) ^ backwards)
                _number(writer, length - 1, 0, 1, backwards)
                pos = origin + length
            while pos < stop:
                start = search.next_match(raw, pos + 1, stop, distance)
                _literals(writer, raw, pos, start, pos > begin, backwards)
                length = words.common_length(raw, start, raw, start - distance, 0, stop - start)
                writer.bits(0, 1)
                _number(writer, length, 0, 0, backwards)
                pos = start + length
        _literals(writer, raw, pos, len(raw), pos > begin, backwards)
        writer.bits(1, 1)
        _number(writer, 256, invert, 0, backwards)


def _literals(writer: Writer, raw: Bytes, start: int, end: int, chosen: bool, backwards: int) -> int:
    """Every run of literals but the first is `chosen` by a control bit."""
    if start < end:
        writer.bits(0, 1 if chosen else 0)
        _number(writer, end - start, 0, 0, backwards)
        writer.block(raw, start, end - start)
    return 0


def _number(writer: Writer, value: int, invert: int, written: int, backwards: int) -> int:
    """`written` is 1 where the first bit has gone into a distance's byte."""
    for digit in range(words.highest_bit(value) - 1, -1, -1):
        writer.bits(backwards << 1 | (value >> digit & 1) ^ invert, 2 - written)
        written = 0
    return writer.bits(1 - backwards, 1 - written)
