"""The exact longest match at every position, for any range of distances.

Among sorted suffixes, the best match is a nearest neighbour that lies in the window. The window is a set of
ranks, kept as a two-level bitmap. A neighbour's match is at most one shorter than its predecessor's on the
same side, so comparing takes linear time in all.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints, uint64s
from retropack.core.suffixes import sort_suffixes


class Window(NamedTuple):
    """Copies of up to `longest` bytes, from `nearest` to `farthest` back."""

    nearest: int
    farthest: int
    longest: int


def find_matches(data: Bytes, windows: Sequence[Window], spare_rows: int = 0) -> tuple[Ints, Ints]:
    """Return (lengths, distances): a row of len(data) for each window, then `spare_rows` rows of zeros."""
    size = len(data)
    lengths = ints(size * (len(windows) + spare_rows))
    distances = ints(len(lengths))
    farthest = max([window.farthest for window in windows])
    # Two matches that are both twice as long as the window repeat one pattern, so they end at the same place
    # (the theorem of Fine and Wilf). Sorting deeper than that would not tell them apart.
    depths = [min(window.longest, 2 * window.farthest) for window in windows]
    depth = max(depths)
    step = max(1 << 15, 4 * (farthest + depth))  # blocks that stay in cache, with little overlap
    order = ints(min(size, farthest + step + depth))
    rank = ints(len(order))
    for begin in range(0, size, step):
        end = min(size, begin + step)
        base = max(0, begin - farthest)
        sort_suffixes(data, base, min(size, end + depth) - base, depth, order, rank)
        for row, window in enumerate(windows):
            _slide(data, base, begin, end, order, rank, window, depths[row], row * size, lengths, distances)
    return lengths, distances


@cython.boundscheck(False)  # base <= begin - farthest, and the sorted block covers base to end
def _slide(
    data: Bytes,
    base: int,
    begin: int,
    end: int,
    order: Ints,
    rank: Ints,
    window: Window,
    depth: int,
    row: int,
    lengths: Ints,
    distances: Ints,
) -> None:
    nearest, farthest, longest = window
    members = uint64s((len(order) >> 6) + 1)
    summary = uint64s((len(members) >> 6) + 1)
    with cython.nogil:
        for pos in range(max(0, begin - farthest), begin - nearest):
            _toggle(members, summary, rank[pos - base])
        length = distance = below = above = 0
        saturated = False
        for pos in range(begin, end):
            if pos >= nearest:
                _toggle(members, summary, rank[pos - nearest - base])
            limit = min(longest, len(data) - pos)
            if saturated:  # the last match was as long as the sort can tell, so first see how far it goes on
                length = words.common_length(data, pos, data, pos - distance, length - 1, limit)
                saturated = length >= min(depth, limit)
                below = above = 0
            if not saturated:
                lower = _previous(members, summary, rank[pos - base])
                upper = _next(members, summary, rank[pos - base])
                below -= below > 0
                above -= above > 0
                if lower >= 0:
                    lower = base + order[lower]
                    below = words.common_length(data, pos, data, lower, below, limit)
                if upper >= 0:
                    upper = base + order[upper]
                    above = words.common_length(data, pos, data, upper, above, limit)
                length = max(below, above)
                distance = pos - (lower if below > above else upper)
                saturated = length >= min(depth, limit)
            lengths[row + pos] = length
            distances[row + pos] = distance
            if pos >= farthest:
                _toggle(members, summary, rank[pos - farthest - base])


@cython.boundscheck(False)  # a key is a rank, and the bitmaps have a bit for every rank
def _toggle(members: Ints, summary: Ints, key: int) -> None:
    index = key >> 6
    before = members[index]
    after = before ^ words.shift_left(1, key & 63)
    members[index] = after
    summary[index >> 6] ^= words.shift_left((before == 0) | (after == 0), index & 63)


@cython.boundscheck(False)  # a key is a rank, and the search stops at the start of the summary
def _previous(members: Ints, summary: Ints, key: int) -> int:
    """The greatest member below `key`, which is no member itself, or -1."""
    near = words.shift_left(members[key >> 6], 63 - (key & 63))
    if near:
        return key - 63 + words.highest_bit(near)
    top = key >> 12
    occupied = summary[top] & (words.shift_left(1, key >> 6 & 63) - 1)
    while not occupied:
        top -= 1
        if top < 0:
            return -1
        occupied = summary[top]
    index = (top << 6) + words.highest_bit(occupied)
    return (index << 6) + words.highest_bit(members[index])


@cython.boundscheck(False)  # a key is a rank, and the search stops at the end of the summary
def _next(members: Ints, summary: Ints, key: int) -> int:
    """The least member above `key`, which is no member itself, or -1."""
    near = members[key >> 6] >> (key & 63)
    if near:
        return key + words.lowest_bit(near)
    top = key >> 12
    shift = key >> 6 & 63
    occupied = words.shift_left(summary[top] >> shift >> 1 << 1, shift)
    while not occupied:
        top += 1
        if top == len(summary):
            return -1
        occupied = summary[top]
    index = (top << 6) + words.lowest_bit(occupied)
    return (index << 6) + words.lowest_bit(members[index])
