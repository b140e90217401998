"""Sorts the positions of a block by the bytes that follow them, to a given depth.

Prefix doubling with counting sorts: no branch depends on the data, so runs and short periods, on which
search trees and hash chains stall, cost the same as anything else. Once few positions are still tied, those are
compared directly. The block is read as a ring.
"""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints


@cython.boundscheck(False)  # every index is a position in the block, or a byte
def sort_suffixes(data: Bytes, start: int, size: int, depth: int, order: Ints, rank: Ints) -> None:
    """Fill order[:size] with the positions of data[start : start + size], sorted, and rank with its inverse."""
    if size < 1 or start < 0 or size > min(len(data) - start, len(order), len(rank)):
        raise IndexError("block out of range")
    spare = ints(size)
    slots = ints(max(size, 256))
    # Starting from 3 or 5 bytes spares most of a doubling at the depths that formats ask for.
    span = min(size, 5 if 16 < depth <= 20 or depth > 256 else 3)
    deepest = min(size, max(depth, span))
    ring = bytearray(data[start : start + size]) + bytes(data[start : start + deepest]) + bytes(8)
    with cython.nogil:
        _sort_heads(ring, size, span, order, spare, slots)
        groups = _group_heads(ring, size, span, order, rank, slots)
        while span < depth and span < size and groups < size:
            if 4 * (size - groups) < size and _break_ties(ring, size, span, deepest, order, rank):
                break
            # Stepping back `span` from sorted positions lists them by their second halves; a stable
            # counting sort by the first half, whose groups start at `rank`, completes the order.
            for k in range(size):
                pos = order[k] - span
                pos += size if pos < 0 else 0
                spare[slots[rank[pos]]] = pos
                slots[rank[pos]] += 1
            if 2 * span >= depth:
                for k in range(size):
                    order[k] = spare[k]
                break
            groups = _regroup(size, span, order, spare, rank, slots)
            span *= 2
        for k in range(size):
            rank[order[k]] = k


@cython.boundscheck(False)  # the ring has `span` bytes beyond `size`, and there is a slot for every byte value
def _sort_heads(ring: Bytes, size: int, span: int, order: Ints, spare: Ints, slots: Ints) -> None:
    """Radix sort by the first `span` bytes. In a ring every column has the same histogram."""
    for pos in range(size):
        slots[ring[pos]] += 1
        order[pos] = pos
    total = 0
    for value in range(256):
        count = slots[value]
        slots[value] = total
        total += count
    for column in range(span - 1, -1, -1):
        for k in range(size):
            pos = order[k]
            value = ring[pos + column]
            spare[slots[value]] = pos
            slots[value] += 1
        for k in range(size):
            order[k] = spare[k]
        for value in range(255, 0, -1):  # each slot has advanced to the next one's start
            slots[value] = slots[value - 1]
        slots[0] = 0


@cython.boundscheck(False)  # the ring has 8 spare bytes, and there are no more groups than positions
def _group_heads(ring: Bytes, size: int, span: int, order: Ints, rank: Ints, slots: Ints) -> int:
    """Number the groups of equal heads in `rank`, put their starts in `slots`, and return how many."""
    previous = words.shift_left(words.load64(ring, order[size - 1]), 64 - 8 * span)
    group = size - 1
    for k in range(size - 1, -1, -1):
        head = words.shift_left(words.load64(ring, order[k]), 64 - 8 * span)
        group -= head != previous
        previous = head
        rank[order[k]] = group
        slots[group] = k
    return size - group


@cython.boundscheck(False)  # the ring has `depth` bytes beyond `size`
def _break_ties(ring: Bytes, size: int, span: int, depth: int, order: Ints, rank: Ints) -> bool:
    """Sort each group by insertion. This gives up, with the groups intact, before it costs more than a doubling."""
    work = 8 * size
    for k in range(1, size):
        pos = order[k]
        place = k
        while place and rank[order[place - 1]] == rank[pos]:
            other = order[place - 1]
            length = words.common_length(ring, pos, ring, other, span, depth)
            work -= 16 + (length >> 2)
            if work < 0:
                return False
            if length == depth or ring[other + length] < ring[pos + length]:
                break
            order[place - 1], order[place] = pos, other
            place -= 1
    return True


@cython.boundscheck(False)  # positions wrap round at `size`, and there are no more groups than positions
def _regroup(size: int, span: int, order: Ints, doubled: Ints, rank: Ints, slots: Ints) -> int:
    """The same for the order `doubled`, whose heads are two of the old ones; it becomes `order`."""
    group = size
    first = second = -1
    for k in range(size - 1, -1, -1):
        pos = doubled[k]
        half = pos + span
        half -= size if half >= size else 0
        group -= (rank[pos] != first) | (rank[half] != second)
        first = rank[pos]
        second = rank[half]
        order[k] = group
        slots[group] = k
    for k in range(size):
        rank[doubled[k]] = order[k]
        order[k] = doubled[k]
    return size - group
