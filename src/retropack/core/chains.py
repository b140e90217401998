"""The longest match at one position at a time, for greedy packers, with a choice among equally long ones.

Positions that start with the same three bytes, or with the same hash of them, are linked into a chain. A search
follows its chain from the end of the window that it prefers, and only a longer match displaces the one that it has.
"""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, ints
from retropack.core.matches import Window

EVERY = 1 << 30  # as `tries`, the search is exact


class Chains:
    """Finds matches of three bytes or more. Positions must be asked for in rising order.

    Among equally long matches the nearest wins, or with `far` the farthest. Without `overlap`, a match is no longer
    than its distance. A search gives up after `tries` candidates.
    """

    def __init__(self, data: Bytes, window: Window, far: bool = False, overlap: bool = True, tries: int = EVERY):
        self.data = data
        self.nearest, self.farthest, self.longest = window
        self.far = far
        self.overlap = overlap
        self.tries = tries
        self.distance = 0  # of the last match found
        # Both tables hold a position plus 1, or 0 for none.
        self.heads = ints(
            1 << min(15, len(data).bit_length())
        )  # by hash; with `far`, the oldest that may still be in the window
        self.links = ints(len(data))  # by position: the one before it in its chain, or with `far` the one after
        with cython.nogil:
            self._link()

    @cython.boundscheck(False)  # `heads` has a slot for every hash, and `links` for every position
    def _link(self) -> None:
        count = len(self.data) - 2
        for k in range(count):
            pos = count - 1 - k if self.far else k
            key = self._hash(pos)
            self.links[pos] = self.heads[key]
            self.heads[key] = pos + 1

    def _hash(self, pos: int) -> int:
        return (words.peek64(self.data, pos) & 0xFFFFFF) * 0x1E35A7BD >> 17 & (len(self.heads) - 1)

    @cython.boundscheck(False)  # candidates lie before `pos`, and lengths are clipped to the end
    def search(self, pos: int, beat: int) -> int:
        """The length of the best match at `pos` if that is more than `beat`, which is at least 2; otherwise 0."""
        limit = min(self.longest, len(self.data) - pos)
        if limit <= beat:
            return 0
        low = max(0, pos - self.farthest)
        high = pos - self.nearest
        if self.far:
            key = self._hash(pos)
            while self.heads[key] <= low:  # this ends, since `pos` itself is in the chain
                self.heads[key] = self.links[self.heads[key] - 1]
            source = self.heads[key] - 1
        else:
            source = self.links[pos] - 1
            while source > max(high, -1):
                source = self.links[source] - 1
        best = beat
        tries = self.tries
        while low <= source <= high and tries:
            # A longer match must agree on the byte at which the best one fails, and on the one before it.
            if words.load16(self.data, source + best - 1) == words.load16(self.data, pos + best - 1):
                most = limit if self.overlap else min(limit, pos - source)
                length = words.common_length(self.data, pos, self.data, source, 0, most)
                if length > best:
                    best = length
                    self.distance = pos - source
                    if best == limit:
                        break
            source = self.links[source] - 1
            tries -= 1
        return best if best > beat else 0
