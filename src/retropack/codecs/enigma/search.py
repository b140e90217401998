"""Finds the shortest Enigma tokens for one width, mask and common word.

This is a shortest path over positions and values of the counter. The first value is free, so the costs without the
counter hold for every value. The values are then taken in rising order. The costs for one differ from those without
the counter by a constant, except just after a token that leaves the counter at that value, so only there are they
worked out.

Positions start at PAD, so that every position has 16 before it.
"""

from array import array
from collections.abc import Iterable

import cython

from retropack.codecs import enigma
from retropack.core.buffers import Ints, ints

# These copies are C numbers once compiled.
COUNTER, COMMON, EQUAL = enigma.COUNTER, enigma.COMMON, enigma.EQUAL
RISING, FALLING, VALUES = enigma.RISING, enigma.FALLING, enigma.VALUES

PAD = 16
MISFIT = 1 << 21  # the price of a token that the header cannot express: more than any whole stream
FAR = 1 << 50
ANY, NONE = -1, -2  # what `needed_common` says when it names no word


class Search:
    """Counts `steps` down. Once they run out it cuts corners, and its paths are valid but may not be the shortest."""

    def __init__(self, entries: Ints, steps: int) -> None:
        self.steps = steps
        self.end = end = PAD + len(entries)
        self.entries = ints(end + 1)
        # How many words from each position on are equal, rising and falling, up to 16.
        self.equal, self.rising, self.falling = ints(end + 1), ints(end + 1), ints(end + 1)
        self._measure_runs(entries)
        # The positions by word, from a word that the map lacks upwards, so that a counter may wrap round.
        present = set(entries)
        absent = next(iter(set(range(len(present) + 1)) - present))
        keys = [0] * PAD + [(word - absent) & 0xFFFF for word in entries]
        self.order = ints(len(entries))
        for index, pos in enumerate(sorted(range(PAD, end), key=keys.__getitem__)):
            self.order[index] = pos
        self.is_common = bytearray(1 << 16)
        self.prices = ints(16 * end)  # at 16 * position + length - 1, the cheapest token that is not the counter's
        self.before, self.after = _costs(end + 1), _costs(end + 17)  # the costs up to and from a position
        self.begun = _costs(end + 1)  # the cost up to a position, with the counter at its word
        self.ended = _costs(end + 1)  # the cost up to a position at which a counter's token ends
        self.costs = _costs(end + 17)
        self.cover = self.value_bits = self.total = 0

    def _measure_runs(self, entries: Ints) -> None:
        for pos in range(self.end - 1, PAD - 1, -1):
            self.entries[pos] = entries[pos - PAD]
            step = (self.entries[pos + 1] - self.entries[pos]) & 0xFFFF
            self.equal[pos] = min(16, self.equal[pos + 1] + 1) if step == 0 else 1
            self.rising[pos] = min(16, self.rising[pos + 1] + 1) if step == 1 else 1
            self.falling[pos] = min(16, self.falling[pos + 1] + 1) if step == 0xFFFF else 1

    def common_tokens(self) -> list[int]:
        """The word of each token, if the map were all runs of equal words."""
        found = []
        pos = PAD
        while pos < self.end:
            found.append(self.entries[pos])
            pos += self.equal[pos]
        return found

    def needed_common(self, cover: int) -> int:
        """The word that must be the common one if values hold only the bits `cover`; or ANY, or NONE if none helps.

        A word that neither fits nor lies in a run from one that does is common or the counter's. The counter gives
        each word once. It is also NONE if the words that fit need fewer bits, since a narrower header then wins.
        """
        needed = ANY
        used = reached = pos = 0
        strays = bytearray(1 << 16)
        for pos in range(PAD, self.end):
            word = self.entries[pos]
            if not word & ~cover:
                used |= word
                reached = max(reached, pos + self.rising[pos], pos + self.falling[pos])
            elif pos >= reached and word != needed:
                if strays[word]:
                    if needed != ANY:
                        needed = NONE
                        break
                    needed = word
                strays[word] = 1
        self.steps -= (pos - PAD) >> 2
        tight = used >> 11 == cover >> 11 and 2 * (used & 0x7FF | 1) > cover & 0x7FF
        return needed if tight else NONE

    def shortest(self, cover: int, value_bits: int, commons: Iterable[int]) -> int:
        """The fewest bits of the tokens, without the end mark. It is MISFIT or more if there is no way."""
        self.cover, self.value_bits = cover, value_bits
        self.is_common = bytearray(1 << 16)
        for word in commons:
            self.is_common[word] = 1
        with cython.nogil:
            self._set_prices()
            for pos in range(self.end + 1):
                self.before[pos] = FAR if pos < PAD else self._up_to(self.before, pos) if pos > PAD else 0
            self._clear_after(self.after, self.end)
            for pos in range(self.end - 1, PAD - 1, -1):
                self.after[pos] = self._from(self.after, pos)
            self.steps -= 2 * len(self.order)
            self.total = self.after[PAD]
            previous = first = 0
            while first < len(self.order):
                previous, first = first, self._follow_counter(previous, first)
        return self.total

    def tokens(self) -> tuple[int, list[tuple[int, int]]]:
        """The first counter, and (kind, length) for each token, on the path that `shortest` has just found."""
        found: list[tuple[int, int]] = []  # from the last to the first
        stop, budget = self.end, self.total
        counter = -1
        while True:
            # Go back from `stop` to a token of the counter that the cost allows, or else to the start.
            self._clear_after(self.costs, stop)
            pos = stop
            while pos > PAD:
                follows = counter < 0 or (self.entries[pos - 1] + 1) & 0xFFFF == counter
                if follows and self.ended[pos] + self.costs[pos] <= budget:
                    break
                pos -= 1
                self.costs[pos] = self._from(self.costs, pos)
            found += reversed(self._path(pos, stop))
            if pos == PAD:
                return max(0, counter), found[::-1]
            stop = self._counter_start(pos)
            found.append((COUNTER, pos - stop))
            budget, counter = self.begun[stop], self.entries[stop]

    def _path(self, pos: int, stop: int) -> list[tuple[int, int]]:
        found = []
        while pos < stop:
            length = 1
            while self.prices[16 * pos + length - 1] + self.costs[pos + length] != self.costs[pos]:
                length += 1
            if length <= self.equal[pos]:
                kind = COMMON if self.is_common[self.entries[pos]] else EQUAL
            else:
                kind = RISING if length <= self.rising[pos] else FALLING if length <= self.falling[pos] else VALUES
            found.append((kind, length))
            pos += length
        return found

    @cython.boundscheck(False)  # every table has an entry for each position, and `prices` has 16
    def _set_prices(self) -> None:
        fitting = 0  # how many words from here on a value can hold
        value_bits = self.value_bits
        for pos in range(self.end - 1, PAD - 1, -1):
            fitting = 0 if self.entries[pos] & ~self.cover else min(15, fitting + 1)
            run = max(self.equal[pos], self.rising[pos], self.falling[pos]) if fitting else 0
            common = self.equal[pos] if self.is_common[self.entries[pos]] else 0
            for k in range(16):
                price = 7 + value_bits + k * value_bits if k < fitting else MISFIT
                price = 7 + value_bits if k < run else price
                self.prices[16 * pos + k] = 6 if k < common else price

    @cython.boundscheck(False)  # the position is above PAD
    def _up_to(self, costs: Ints, pos: int) -> int:
        low = FAR
        for length in range(16, 0, -1):
            low = min(low, costs[pos - length] + self.prices[16 * (pos - length) + length - 1])
        return low

    @cython.boundscheck(False)  # the costs go on for 16 positions after the end
    def _from(self, costs: Ints, pos: int) -> int:
        low = FAR
        for length in range(16, 0, -1):
            low = min(low, costs[pos + length] + self.prices[16 * pos + length - 1])
        return low

    def _clear_after(self, costs: Ints, stop: int) -> int:
        for pos in range(stop, stop + 17):
            costs[pos] = FAR if pos > stop else 0
        return 0

    @cython.boundscheck(False)  # indexes of `order` are checked, and it holds positions from PAD to before the end
    def _follow_counter(self, previous: int, first: int) -> int:
        """Fill in `begun` and `ended` for the word at order[first], and return where the next word's positions start.

        The positions of the word before it start at order[previous].
        """
        word = self.entries[self.order[first]]
        stop = first
        while stop < len(self.order) and self.entries[self.order[stop]] == word:
            stop += 1
        last = self.order[stop - 1]
        lower = (word - 1) & 0xFFFF
        target = first
        pos = gain = 0  # from `pos` on, the costs are `gain` below those without the counter
        for index in range(previous if self.entries[self.order[previous]] == lower else first, first):
            source = self.order[index] + 1
            if not pos < source <= last or self.ended[source] >= self.before[source] - gain:
                continue
            while self.order[target] < source:
                self.begun[self.order[target]] = self.before[self.order[target]] - gain
                target += 1
            pos = self._walk(source, last, lower, gain)
            while target < stop and self.order[target] <= pos:
                self.begun[self.order[target]] = self.costs[self.order[target]]
                target += 1
            gain = FAR
            for near in range(pos - 15, pos + 1):
                gain = min(gain, self.before[near] - self.costs[near])
        for index in range(first, stop):
            pos = self.order[index]
            if index >= target:
                self.begun[pos] = self.before[pos] - gain
            self.ended[pos + 1] = self.begun[self._counter_start(pos + 1)] + 6
            self.total = min(self.total, self.ended[pos + 1] + self.after[pos + 1])
        return stop

    @cython.boundscheck(False)  # PAD < source <= last, which is before the end
    def _walk(self, source: int, last: int, lower: int, gain: int) -> int:
        """Work out `costs` from a token that ends on the word `lower`, and return the last position reached.

        It stops once 16 costs in a row have gained the same, for then all later ones do too.
        """
        for pos in range(source - 16, source):
            self.costs[pos] = self.before[pos] - gain
        self.costs[source] = self.ended[source]
        pos = source
        alike = 1
        while pos < last and alike < 16 and (self.steps > 0 or pos < source + 16):
            pos += 1
            cost = self._up_to(self.costs, pos)
            self.costs[pos] = min(cost, self.ended[pos]) if self.entries[pos - 1] == lower else cost
            same = self.before[pos] - self.costs[pos] == self.before[pos - 1] - self.costs[pos - 1]
            alike = alike + 1 if same else 1
            self.steps -= 1
        return pos

    @cython.boundscheck(False)  # the position is above PAD, and no run starts before PAD
    def _counter_start(self, end: int) -> int:
        """The best start for a token of the counter that ends at `end`."""
        best = pos = end - 1
        while self.rising[pos - 1] > end - pos:
            pos -= 1
            best = pos if self.begun[pos] <= self.begun[best] else best
        return best


def _costs(count: int) -> Ints:
    return array("q", (0,)) * count
