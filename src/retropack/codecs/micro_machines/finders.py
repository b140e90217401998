"""Finds the tokens that are peculiar to Micro Machines. Each fills rows of the reach table, from index `row`."""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints, uint64s


@cython.boundscheck(False)  # sources lie before pos, and lengths are clipped to both ends
def find_reversed(raw: Bytes, row: int, reach: Ints, distances: Ints) -> None:
    """Reversed copies, where one is longer than the near copy in row 0, which costs the same."""
    size = len(raw)
    latest = ints(4096)  # by a hash of three bytes read backwards; 0 is none
    earlier = ints(512)
    with cython.nogil:
        for pos in range(3, size - 2):
            key = _hash(raw[pos - 1], raw[pos - 2], raw[pos - 3])
            earlier[(pos - 1) & 511] = latest[key]
            latest[key] = pos - 1
            best = max(2, reach[pos])
            limit = min(18, size - pos)
            if best >= limit:
                continue
            # Look up the three bytes that end where the near copy fails, which are rarer than the first three.
            lead = best - 2
            found = latest[_hash(raw[pos + lead], raw[pos + lead + 1], raw[pos + lead + 2])]
            while best < limit and found and found + lead >= pos - 256:
                source = found + lead
                found = earlier[found & 511]
                if best <= source < pos and raw[source - best] == raw[pos + best]:
                    length = 0
                    while length < min(limit, source + 1) and raw[source - length] == raw[pos + length]:
                        length += 1
                    if length > best:
                        best = length
                        reach[row + pos] = length
                        distances[row + pos] = pos - source


def _hash(first: int, second: int, third: int) -> int:
    return (first * 1171 + second * 53 + third) & 4095


def find_steps(raw: Bytes, step: int, row: int, reach: Ints) -> None:
    """Runs in which each byte is the one before plus `step`."""
    length = 0
    with cython.nogil:
        for pos in range(len(raw) - 1, 0, -1):
            length = length + 1 if raw[pos] == (raw[pos - 1] + step) & 255 else 0
            reach[row + pos] = length


def find_short(raw: Bytes, row: int, reach: Ints, distances: Ints) -> None:
    """Short copies: a row for each length from 2 to 5, since the window moves with the length."""
    size = len(raw)
    echoes = uint64s(size + 4)  # bit d is set where a byte equals the one d back
    latest = ints(256)
    with cython.nogil:
        for pos in range(size):
            distance = pos + 1 - latest[raw[pos]]
            if distance <= min(pos, 35):
                echoes[pos] = words.shift_left(echoes[pos - distance] | 1, distance)
            latest[raw[pos]] = pos + 1
        for pos in range(size):
            common = echoes[pos]
            for length in range(2, 6):
                common &= echoes[pos + length - 1]
                # Length 5 stops a distance short: from 36 back it would spell FF, the end mark.
                usable = common >> length & (words.shift_left(1, 31 if length == 5 else 32) - 1)
                if usable:
                    reach[row + (length - 2) * size + pos] = length
                    distances[row + (length - 2) * size + pos] = length + words.lowest_bit(usable)
