"""Finds the tokens that are peculiar to Micro Machines. Each fills rows of the reach table, from index `row`."""

from collections.abc import Sequence

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints, uint64s
from retropack.core.chains import Chains
from retropack.core.matches import Window, find_matches

STEPS_A_BYTE = 24  # beyond this, sorting suffixes is quicker
PADDING = bytes(32)  # so that 16 bytes can be compared twice, from any place up to the end
HASH_BITS = 12
RING = 512  # of links; it is longer than a reversed copy reaches


def find_copies(raw: Bytes, windows: Sequence[Window], spare_rows: int) -> tuple[Ints, Ints]:
    """Like `find_matches`, for windows of which each holds the one before it, and costs more.

    A match of under three bytes, or one that is no longer than in a cheaper window, may be left out.
    """
    size = len(raw)
    reach = ints(size * (len(windows) + spare_rows))
    distances = ints(len(reach))
    known = ints(size)
    chains = Chains(raw, windows[len(windows) - 1])
    for row, window in enumerate(windows):
        chains.look_in(window)
        if not _find_longer(chains, known, row * size, reach, distances):
            return find_matches(raw, windows, spare_rows)
    return reach, distances


@cython.boundscheck(False)  # the tables have an entry for each position, and a distance is tested against it
def _find_longer(chains: Chains, known: Ints, row: int, reach: Ints, distances: Ints) -> bool:
    """Record the matches that are longer than `known`, and raise that. Give up if the chains prove long.

    This works backwards, since a match is at most one byte longer than the one after it.
    """
    data, size, longest = chains.data, len(known), chains.longest
    most_steps = STEPS_A_BYTE * size
    length = distance = 0  # at the position after; the distance is 0 where this window adds nothing
    with cython.nogil:
        for pos in range(size - 1, 0, -1):
            limit = min(max(3, length + 1), longest)
            if known[pos] >= limit:
                length, distance = limit, 0
                continue
            if 0 < distance <= pos and data[pos] == data[pos - distance]:
                length = limit
            else:
                if chains.steps > most_steps:
                    return False
                length = chains.search_up_to(pos, max(2, known[pos]), limit)
                if not length:
                    length, distance = known[pos], 0
                    continue
                distance = chains.distance
            known[pos] = reach[row + pos] = length
            distances[row + pos] = distance
    return True


@cython.boundscheck(False)  # sources lie before pos, keys have HASH_BITS bits, and both copies of the data are padded
def find_reversed(raw: Bytes, row: int, reach: Ints, distances: Ints) -> None:
    """Reversed copies, where one is longer than the near copy in row 0, which costs the same.

    Two sets of chains link the sources whose first 3 or 7 bytes, read backwards, have the same hash.
    """
    size = len(raw)
    both = bytearray().join((bytes(raw), PADDING, bytes(raw)[::-1], PADDING))
    mirror = 2 * size + len(PADDING) - 1  # reading forwards from mirror - p is reading backwards from p
    latest = ints(2 << HASH_BITS)  # 0 is none
    earlier = ints(2 * RING)
    with cython.nogil:
        for pos in range(3, size - 2):
            for wide in range(2):
                key = _key(both, mirror - (pos - 1), wide)
                earlier[2 * ((pos - 1) & RING - 1) + wide] = latest[key]
                latest[key] = pos - 1
            best = max(2, reach[pos])
            limit = min(18, size - pos)
            if best >= limit:
                continue
            # Look up the bytes that end where the near copy fails, which are rarer than the first ones.
            wide = best >= 6
            lead = best - (6 if wide else 2)
            found = latest[_key(both, pos + lead, wide)]
            while best < limit and found >= max(1, pos - 256 - lead):
                source = found + lead
                found = earlier[2 * (found & RING - 1) + wide]
                if source < pos:
                    length = words.common16(both, pos, mirror - source)
                    if length == 16:
                        length += words.common16(both, pos + 16, mirror - source + 16)
                    length = min(length, limit, source + 1)
                    if length > best:
                        best = length
                        reach[row + pos] = length
                        distances[row + pos] = pos - source


def _key(data: Bytes, at: int, wide: int) -> int:
    """The slot in `latest` for the 3 bytes at `at`, or with `wide` for the 7."""
    return 2 * (words.scramble(words.shift_left(words.load64(data, at), 8 if wide else 40)) >> 64 - HASH_BITS) + wide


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
