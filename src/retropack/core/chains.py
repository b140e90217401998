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
PADDING = bytes(24)  # so that 16 bytes can be compared or hashed at a time, up to the end
SPARE_LINKS = 512  # beyond the last search, for the grams at the ends of its matches
STEPS_A_BYTE = 12  # beyond this, sorting suffixes is quicker


class Chains:
    """The best match at a position. Among equally long ones the nearest wins, or with `far` the farthest.

    Without `overlap`, a match is no longer than its distance. A search gives up after `tries` steps. Nothing farther
    back than 65,534 is found. Searches must start before `end`, if that is given.
    """

    def __init__(
        self, data: Bytes, window: Window, far: bool = False, overlap: bool = True, tries: int = EVERY, end: int = EVERY
    ) -> None:
        self.data = b"".join((data, PADDING))
        self.size = len(data)
        self.linked = min(self.size, end + SPARE_LINKS)
        self.look_in(window)
        self.far = far
        self.overlap = overlap
        self.tries = tries
        self.rows = 4 if tries == EVERY else 2  # a hasty search does not repay the linking of long grams
        self.distance = 0  # of the last match found
        self.steps = 0  # of all searches
        # A row for each size of gram: how far it is from each position to the next on its chain, and to the first.
        # With `far`, chains run forwards from the oldest position in the window.
        self.links = uint16s(self.rows * self.linked)
        self.starts = uint16s(self.rows * self.linked) if far else self.links
        self._link_rows()

    def look_in(self, window: Window) -> None:
        """Unless `far` is set, the same chains serve any window."""
        self.nearest, self.farthest, self.longest = window
        self.farthest = min(self.farthest, NO_LINK - 1)

    def _link_rows(self) -> None:
        hash_bits = min(16, words.highest_bit(min(self.linked, max(4096, self.farthest)) | 1) + 2)
        latest = ints(2 << hash_bits)
        with cython.nogil:
            self._link(latest, hash_bits, 0)
            if self.rows == 4:
                for key in range(len(latest)):
                    latest[key] = 0
                self._link(latest, hash_bits, 2)
            for row in range(self.rows if self.far else 0):
                _turn_forwards(self.starts, self.links, row * self.linked, self.linked, self.farthest)

    @cython.boundscheck(False)  # `latest` has two slots for every hash, and the data is padded
    def _link(self, latest: Ints, hash_bits: int, first_row: int) -> None:
        """Fill two rows with the step back from each position to the last one whose gram has the same hash.

        `latest` holds positions plus NO_LINK, so that its zeros are too far back. Each position's bytes are loaded a
        round early, because some processors make a load wait for the address of every store before it.
        """
        data, starts, size, none = self.data, self.starts, self.linked, NO_LINK
        mask = (1 << hash_bits) - 1
        low, high = words.load64(data, 0), words.load64(data, 8)
        for pos in range(size):
            first, second = low, high
            low, high = words.load64(data, pos + 1), words.load64(data, pos + 9)
            for side in range(2):
                # With constant grams, the compiler makes a loop for each pair of rows.
                hashed = _hash(first, second, _gram(2 + side)) if first_row else _hash(first, second, _gram(side))
                key = 2 * (hashed >> 48 & mask) + side
                starts[(first_row + side) * size + pos] = min(pos + none - latest[key], none)
                latest[key] = pos + none

    def search(self, pos: int, best: int) -> int:
        """The length of the longest match at `pos` if that is more than `best`, which is at least 2; else 0."""
        return self.search_up_to(pos, best, self.longest)

    @cython.boundscheck(False)  # `pos` is tested first
    def search_up_to(self, pos: int, best: int, limit: int) -> int:
        """The same, where no match is wanted or can be longer than `limit`."""
        limit = min(limit, self.size - pos)
        if best >= limit or not self._goes_on(self.starts[pos], min(self.farthest, pos), self.far):
            return 0
        if self.far:  # with constants, the compiler makes a loop for each case
            length = self._search(pos, best, limit, True, self.rows)
        elif self.rows == 4:
            length = self._search(pos, best, limit, False, 4)
        else:
            length = self._search(pos, best, limit, False, 2)
        return length if length > best else 0

    @cython.boundscheck(False)  # links lead to positions, `limit` is clipped to the end, and the data is padded
    def _search(self, pos: int, best: int, limit: int, far: bool, rows: int) -> int:
        nearest, farthest = self.nearest, min(self.farthest, pos)
        if farthest < nearest:
            return best
        # A head start, without branches: the first position on the chain of the longest gram that recurs.
        found = 0
        for row in range(rows):
            first = min(max(self.starts[row * self.linked + pos], nearest), farthest)
            length = min(words.common16(self.data, pos, pos - first), limit if self.overlap else min(limit, first))
            found = first if length > max(best, _gram(row) - 1) else found
            best = length if length > max(best, _gram(row) - 1) else best
        if found and best == 16:
            best = self._length(pos, found, limit)
        tries = self.tries
        while best < limit:
            row = min((best >= 5) + (best >= 9) + (best >= 14), rows - 1)  # the longest gram in best + 1 bytes
            head = row * self.linked + pos
            tail = head + min(best + 1 - _gram(row), self.linked - 1 - pos)
            # Two distances, one on each chain. The first goes on from the last match if that is on its chain, since
            # nothing before that match was as long.
            first = self._next(head, found, far) if found and tail > head else self.starts[head]
            second = self.starts[tail]
            length = 0
            while tries and self._goes_on(min(first, second) if far else max(first, second), farthest, far):
                tries -= 1
                if (not far or first <= farthest) and self._may_beat(pos, first, best):
                    length = self._length(pos, first, limit)
                    if length > best and first >= nearest:
                        found = first
                        break
                if (not far or second <= farthest) and self._may_beat(pos, second, best):
                    length = self._length(pos, second, limit)
                    if length > best and second >= nearest:
                        found = second
                        break
                length = 0
                first = self._next(head, first, far)
                second = self._next(tail, second, far)
            if not length:
                break
            best = length
            self.steps += length >> 5
        self.steps += self.tries - tries
        self.distance = found if found else self.distance
        return best

    @cython.boundscheck(False)  # a distance on a chain leads to a position
    def _next(self, at: int, distance: int, far: bool) -> int:
        return distance - self.links[at - distance] if far else distance + self.links[at - distance]

    def _goes_on(self, distance: int, farthest: int, far: bool) -> bool:
        return distance >= self.nearest if far else distance <= farthest

    def _may_beat(self, pos: int, distance: int, best: int) -> bool:
        """A quick test of the last 16 of the bytes that a better match needs."""
        skipped = max(0, best - 15)
        return words.common16(self.data, pos + skipped, pos + skipped - distance) > best - skipped

    def _length(self, pos: int, distance: int, limit: int) -> int:
        limit = limit if self.overlap else min(limit, distance)
        length = step = words.common16(self.data, pos, pos - distance)
        while step == 16 and length < limit:
            step = words.common16(self.data, pos + length, pos + length - distance)
            length += step
        return min(length, limit)

    @cython.boundscheck(False)  # a distance is tested against the position before it is used
    def fill(self, begin: int, end: int, matches: Ints, at: int) -> int:
        """Put `length << 13 | distance` for the positions from `begin` to `end` in `matches`, from `at` on.

        The window must be under 8,192, and `far` off. A length under 3 is given as 0. This works backwards, since a
        match is at most one byte longer than the one after it: where that one extends backwards, no search is needed.
        It stops if the chains prove long, and returns the last position that it has filled.
        """
        data, starts, longest, farthest = self.data, self.starts, self.longest, self.farthest
        pos = end - 1
        limit = longest
        while pos >= begin:
            length = 0
            if starts[pos] <= farthest:
                if self.steps > STEPS_A_BYTE * (end - pos + 4096):
                    return pos + 1
                length = self._search(pos, 2, min(limit, self.size - pos), False, 4)
            if length > 2:
                distance = self.distance
                first = max(begin, distance)
                while True:
                    matches[at + pos - begin] = length << 13 | distance
                    length = min(length + 1, longest)
                    if pos <= first or data[pos - 1] != data[pos - 1 - distance]:
                        break
                    pos -= 1
            else:
                matches[at + pos - begin] = 0
            limit = max(length, 3)
            pos -= 1
        return begin


@cython.boundscheck(False)  # `matches` is as long as the data, and the sorted part as long as its tables
def fill_matches(data: Bytes, window: Window, begin: int, end: int, matches: Ints) -> None:
    """Fill matches[begin:end] as `Chains.fill` does, in time that is in proportion to the data whatever it holds."""
    base = max(0, begin - window.farthest)
    longest = window.longest
    chains = Chains(data[base : end + longest], window, end=end - base)
    with cython.nogil:
        done = base + chains.fill(begin - base, end - base, matches, begin)
    if done > begin:
        lengths, distances = find_matches(data[base : done + longest], [window])
        with cython.nogil:
            for pos in range(begin, done):
                matches[pos] = lengths[pos - base] << 13 | distances[pos - base] if lengths[pos - base] > 2 else 0


def _hash(first: int, second: int, gram: int) -> int:
    """Of the first `gram` bytes of two words."""
    if gram <= 8:
        return words.scramble(words.shift_left(first, 64 - 8 * gram))
    return words.scramble(words.scramble(first) ^ words.shift_left(second, 128 - 8 * gram))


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
