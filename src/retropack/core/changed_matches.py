"""The exact longest match at every position, where a copy may also change its bytes or read them backwards.

The data, a translated copy and a reversed copy are sorted as one text, so one search serves all three ways of
reading. As in `core.matches`, the best match is a nearest neighbour among the ranks that are in reach.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cython

from retropack.core import matches, words
from retropack.core.buffers import Bytes, Ints, ints, uint64s
from retropack.core.suffixes import sort_suffixes

MAX_SIZE = 0x10000  # so that some pair of bytes is always missing from the data
PLAIN, TRANSLATED, BACKWARD = range(3)


class Reach(NamedTuple):
    """Copies whose first byte is read from at most `farthest` back, and from an index below `below`."""

    farthest: int
    below: int


class Found(NamedTuple):
    """For each position: the longest match, the index of the first byte that it reads, and the way that it reads."""

    lengths: Ints
    sources: Ints
    ways: bytearray


def find_sources(data: Bytes, translation: bytes, reaches: Sequence[Reach], longest: int) -> list[Found]:
    """The matches for each reach. `translation` is a table of 256 bytes. A backward copy stops at index 0."""
    if len(data) > MAX_SIZE:
        raise IndexError("the data is too long")
    plain = bytes(data)
    text = plain + plain.translate(translation) + plain[::-1] + _missing_pair(plain)
    order, rank = ints(len(text)), ints(len(text))
    sort_suffixes(text, 0, len(text), longest, order, rank)
    return [_search(text, len(plain), order, rank, reach.farthest, reach.below, longest) for reach in reaches]


def _missing_pair(data: Bytes) -> bytes:
    """Two bytes that never follow each other. After the reversed copy, they end any match within one byte."""
    table = bytearray(0x10000)
    seen = table
    for pos in range(1, len(data)):
        seen[data[pos - 1] << 8 | data[pos]] = 1
    return table.index(0).to_bytes(2, "big")


@cython.boundscheck(False)  # `order` and `rank` are permutations of the text, and positions stay below `size`
def _search(text: Bytes, size: int, order: Ints, rank: Ints, farthest: int, below: int, longest: int) -> Found:
    found = Found(ints(size), ints(size), bytearray(size))
    lengths, sources, ways = found
    members = uint64s((len(text) >> 6) + 1)
    summary = uint64s((len(members) >> 6) + 1)
    end = 3 * size
    with cython.nogil:
        best = start = 0
        for pos in range(1, size):
            if pos <= below:
                _toggle_source(members, summary, rank, size, pos - 1)
            if farthest < pos <= below + farthest:
                _toggle_source(members, summary, rank, size, pos - 1 - farthest)
            limit = min(longest, size - pos)
            # A match of full length often goes on, which spares the search in long runs.
            start += 1
            if best >= limit and start + limit <= end and _is_member(members, rank[start]):
                best = words.common_length(text, pos, text, start, best - 1, limit)
            else:
                best = 0
            for upwards in range(2):
                key = rank[pos]
                while best < limit:
                    key = _neighbour(members, summary, key, upwards)
                    if key < 0:
                        break
                    other = order[key]
                    length = words.common_length(text, pos, text, other, 0, min(limit, end + 1 - other))
                    usable = min(length, end - other)
                    start = other if usable > best else start
                    best = max(best, usable)
                    if usable == length:  # otherwise it ran past index 0, and the next neighbour may do better
                        break
            way = (start >= size) + (start >= 2 * size)
            lengths[pos] = best
            sources[pos] = end - 1 - start if way == BACKWARD else start - way * size
            ways[pos] = way
    return found


@cython.boundscheck(False)  # the index is below `size`, and the text has three times that many ranks
def _toggle_source(members: Ints, summary: Ints, rank: Ints, size: int, index: int) -> None:
    """Bring the three readings that start at one index into reach, or take them out."""
    matches._toggle(members, summary, rank[index])
    matches._toggle(members, summary, rank[size + index])
    matches._toggle(members, summary, rank[3 * size - 1 - index])


@cython.boundscheck(False)  # a key is a rank, and the bitmap has a bit for every rank
def _is_member(members: Ints, key: int) -> bool:
    return members[key >> 6] >> (key & 63) & 1 != 0


def _neighbour(members: Ints, summary: Ints, key: int, upwards: int) -> int:
    """The nearest member on one side of `key`, or -1."""
    member = _is_member(members, key)
    if member:
        matches._toggle(members, summary, key)
    nearest = matches._next(members, summary, key) if upwards else matches._previous(members, summary, key)
    if member:
        matches._toggle(members, summary, key)
    return nearest
