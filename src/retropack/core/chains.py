"""Exact longest matches of three bytes or more, found by following chains of positions that start alike.

A gram is a string of 3, 6, 10 or 15 bytes. For each of those sizes, a chain links the positions whose grams have the
same hash. A match that beats the best so far shares every gram with the wanted string, so it lies on the chain of the
first gram and on that of the gram which ends where the best match fails. Either chain can be long, but both rarely
are. So a search follows the two in step, and ends with the shorter.
"""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints, uint16s
from retropack.core.matches import Window, find_matches

EVERY = 1 << 30  # as `tries`, the search is exact
NO_LINK = 0xFFFF  # the longest step that a link holds, which leads to the edge of the widest window or beyond
STEPS_A_BYTE = 12  # beyond this, sorting suffixes is quicker


class Chains:
    """The best match at a position. Among equally long ones the nearest wins, or with `far` the farthest.

    Without `overlap`, a match is no longer than its distance. A search gives up after `tries` steps. Nothing farther
    back than 65,535 is found.
    """

    def __init__(
        self, data: Bytes, window: Window, far: bool = False, overlap: bool = True, tries: int = EVERY
    ) -> None:
        self.data = data
        self.size = len(data)
        self.nearest, self.farthest, self.longest = window
        self.farthest = min(self.farthest, NO_LINK)
        self.far = far
        self.overlap = overlap
        self.tries = tries
        self.rows = 4 if tries == EVERY else 2  # a hasty search does not repay the linking of long grams
        self.distance = 0  # of the last match found
        self.steps = 0  # of all searches
        # A row for each size of gram: how far it is from each position to the next on its chain, and to the first.
        # With `far`, chains run forwards from the oldest position in the window.
        self.links = uint16s(self.rows * self.size)
        self.starts = uint16s(self.rows * self.size) if far else self.links
        self._link_rows()

    def _link_rows(self) -> None:
        hash_bits = min(14, words.highest_bit(self.size | 1) + 2)
        latest = ints(1 << hash_bits)
        with cython.nogil:
            for row in range(self.rows):
                _link(self.data, row, latest, hash_bits, self.starts)
                if self.far:
                    _turn_forwards(self.starts, self.links, row * self.size, self.size, self.farthest)

    def search(self, pos: int, best: int) -> int:
        """The length of the longest match at `pos` if that is more than `best`, which is at least 2; else 0."""
        limit = min(self.longest, self.size - pos)
        # With a constant, the compiler makes a loop for each direction.
        length = self._search(pos, best, limit, True) if self.far else self._search(pos, best, limit, False)
        return length if length > best else 0

    @cython.boundscheck(False)  # links lead to positions, and `limit` is clipped to the end
    def _search(self, pos: int, best: int, limit: int, far: bool) -> int:
        nearest, farthest = self.nearest, min(self.farthest, pos)
        tries = self.tries
        if best >= limit or not self._goes_on(self.starts[pos], farthest, far):
            return best
        # A head start: the first position on the chain of the longest gram that recurs.
        found = 0
        for row in range(self.rows - 1, -1, -1):
            if _gram(row) <= best:
                break
            first = self.starts[row * self.size + pos]
            while not far and first < min(nearest, farthest):
                first = self._next(row * self.size + pos, first, far)
            if nearest <= first <= farthest:
                length = self._length(pos, first, limit)
                if length >= _gram(row):
                    best = length
                    found = self.distance = first
                    break
        while best < limit:
            row = min((best >= 5) + (best >= 9) + (best >= 14), self.rows - 1)  # the longest gram in best + 1 bytes
            head = row * self.size + pos
            tail = head + best + 1 - _gram(row)
            # Two distances, one on each chain. The first goes on from the last match if that is on its chain, since
            # nothing before that match was as long.
            first = self._next(head, found, far) if found and tail > head else self.starts[head]
            second = self.starts[tail]
            length = 0
            while tries and self._goes_on(min(first, second) if far else max(first, second), farthest, far):
                tries -= 1
                found = first
                if nearest <= found <= farthest and self._agree(pos + best - 1, found):
                    length = self._length(pos, found, limit)
                    if length > best:
                        break
                found = second
                if nearest <= found <= farthest and self._agree(pos, found):
                    length = self._length(pos, found, limit)
                    if length > best:
                        break
                first = self._next(head, first, far)
                second = self._next(tail, second, far)
            if length <= best:
                break
            best = length
            self.distance = found
            self.steps += length >> 5
        self.steps += self.tries - tries
        return best

    @cython.boundscheck(False)  # a distance on a chain leads to a position
    def _next(self, at: int, distance: int, far: bool) -> int:
        return distance - self.links[at - distance] if far else distance + self.links[at - distance]

    def _goes_on(self, distance: int, farthest: int, far: bool) -> bool:
        return distance >= self.nearest if far else distance <= farthest

    def _agree(self, pos: int, distance: int) -> bool:
        """A quick test of two bytes, which rules out most candidates."""
        return words.load16(self.data, pos - distance) == words.load16(self.data, pos)

    def _length(self, pos: int, distance: int, limit: int) -> int:
        limit = limit if self.overlap else min(limit, distance)
        return words.common_length(self.data, pos, self.data, pos - distance, 0, limit)

    @cython.boundscheck(False)  # a distance is tested against the position before it is used
    def fill(self, begin: int, end: int, matches: Ints, at: int) -> int:
        """Put `length << 13 | distance` for the positions from `begin` to `end` in `matches`, from `at` on.

        The window must be under 8,192, and `far` off. A length under 3 is given as 0. This works backwards, since a
        match is at most one byte longer than the one after it: where that one extends backwards, no search is needed.
        It stops if the chains prove long, and returns the last position that it has filled.
        """
        length = distance = 0
        limit = self.longest
        for pos in range(end - 1, begin - 1, -1):
            if length and distance <= pos and self.data[pos] == self.data[pos - distance]:
                length = limit
            else:
                if self.steps > STEPS_A_BYTE * (end - pos + 4096):
                    return pos + 1
                length = self._search(pos, 2, min(limit, self.size - pos), False)
                length = length if length > 2 else 0
                distance = self.distance
            matches[at + pos - begin] = length << 13 | distance
            limit = min(max(length + 1, 3), self.longest)
        return begin


@cython.boundscheck(False)  # `matches` is as long as the data, and the sorted part as long as its tables
def fill_matches(data: Bytes, window: Window, begin: int, end: int, matches: Ints) -> None:
    """Fill matches[begin:end] as `Chains.fill` does, in time that is in proportion to the data whatever it holds."""
    base = max(0, begin - window.farthest)
    longest = window.longest
    chains = Chains(data[base : end + longest], window)
    with cython.nogil:
        done = base + chains.fill(begin - base, end - base, matches, begin)
    if done > begin:
        lengths, distances = find_matches(data[base : done + longest], [window])
        with cython.nogil:
            for pos in range(begin, done):
                matches[pos] = lengths[pos - base] << 13 | distances[pos - base] if lengths[pos - base] > 2 else 0


@cython.boundscheck(False)  # `latest` has a slot for every hash, and `links` a row of len(data)
def _link(data: Bytes, row: int, latest: Ints, hash_bits: int, links: Ints) -> None:
    """Fill a row with the step back from each position to the last one whose gram has the same hash."""
    none = NO_LINK
    for key in range(len(latest)):
        latest[key] = -none
    gram = _gram(row)
    for pos in range(len(data)):
        if gram <= 8:
            ahead = words.shift_left(words.peek64(data, pos), 64 - 8 * gram)
        else:
            ahead = words.scramble(words.peek64(data, pos)) ^ words.peek64(data, pos + gram - 8)
        key = words.scramble(ahead) >> 64 - hash_bits
        links[row * len(data) + pos] = min(pos - latest[key], none)
        latest[key] = pos


@cython.boundscheck(False)  # a step is followed only if it stays in its row
def _turn_forwards(starts: Ints, links: Ints, row_start: int, size: int, farthest: int) -> None:
    """From the steps back in `starts`, make the steps forwards in `links`, and put the oldest in reach in `starts`."""
    for at in range(row_start, row_start + size):
        distance = starts[at]
        if distance <= min(at - row_start, farthest):
            links[at - distance] = distance
            distance += starts[at - distance]
            while distance > farthest:
                distance -= links[at - distance]
        else:
            distance = 0
        starts[at] = distance


def _gram(row: int) -> int:
    """3, 6, 10 or 15."""
    return (row + 2) * (row + 3) >> 1
