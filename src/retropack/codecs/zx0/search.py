"""The search for a cheap ZX0 parse. A repeat's price depends on the last distance, so core.parser cannot do it.

Everything that happens at one distance is a *chain*: a copy, then literals and a repeat for each later run of
bytes that match at that distance. Where it starts and its distance describe a chain fully, so no paths are stored.
Each distance holds one chain. Nothing happens to a chain until its run ends or its next run starts, so it *sleeps*
in a list for that position, and is woken when the search gets there.

This is the official compressor's search, less the work that cannot pay: a chain opens only on a run of two
bytes or more that no longer run covers, and is dropped once it is `slack` bits worse than starting afresh. Chains up
to `near` are never dropped, since in a table of short records such a chain saves a few bits on each record and so
catches up in the end. Neither search is proved optimal.
"""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints

WINDOW = 32640
NEVER = 0x3FFFFFFF
BANDS = 8  # a band is all the distances that take the same number of bits
CUTS = 1024  # a repeat is tried at every length up to this, and at its full length
HINTED = 64  # hints are the best matches of up to this length, so they are no help inside a longer one
PATIENCE = 64  # literals in a row, after which a hasty search drops a chain
ONES = 0x0101010101010101
HIGHS = 0x8080808080808080


class Search:
    """Parses `raw` from `begin` on. What lies before that is the prefix, which copies may read.

    `width` is how many earlier places are tried at a position. `hints` holds further distances to try, in rows of one
    for each position. A `hasty` search passes over a match that ends sooner than one which it already follows,
    unless the match is nearer and so cheaper to copy.
    """

    def __init__(self, raw: Bytes, begin: int, width: int, slack: int, near: int, hasty: bool, hints: Ints) -> None:
        self.raw = raw
        self.size = size = len(raw)
        self.begin = begin
        self.width = width
        self.slack = slack
        self.near = near
        self.hasty = hasty
        self.hints = hints
        self.reach = self.period = 0  # the farthest end of any run, and that run's distance
        # By position: the fewest bits up to here; the same ending in a copy, with its chain; and where the
        # last literals start, or -1 if the copy is the cheaper.
        self.best = ints(size + 1)
        self.copy_bits = ints(size + 1)
        self.copy_distance = ints(size + 1)
        self.copy_origin = ints(size + 1)
        self.literals_from = ints(size + 1)
        self.sleepers = ints(size + 1)
        # By position in the window: the last place with the same two bytes, and the last such place that
        # follows a different byte. Only there does a new run start; at the others an older one goes on.
        self.earlier = ints(min(size + 1, 0x8000))
        self.unlike = ints(len(self.earlier))
        self.latest = ints(0x10000)
        # By distance: where the chain starts, the start and end of its latest run, and the bits of the whole parse
        # up to that end. While the chain's first run lasts, the bits are not yet known and hold NEVER.
        distances = min(size, WINDOW) + 2
        self.origin = ints(distances)
        self.start = ints(distances)
        self.end = ints(distances)
        self.bits = ints(distances)
        self.wakes = ints(distances)  # the position at which the chain wakes, or 0 for no chain
        self.link = ints(distances)  # the next chain that wakes there
        # By band: a queue of runs, each of which ends after the one before, linked by distance.
        self.first = ints(BANDS)
        self.last = ints(BANDS)
        self.queued = ints(distances)
        # By length: the cheapest repeat that starts at the current position.
        self.cut_bits = ints(CUTS + 1)
        self.cut_distance = ints(CUTS + 1)
        # Stacks of the positions worth starting a copy from, and literals from; the nearest is on top.
        self.copy_starts = ints(size + 2)
        self.copy_top = 0
        self.literal_starts = ints(64)
        self.literal_starts[0] = begin
        self.literal_top = 1

    @cython.boundscheck(False)  # the tables by position have size + 1 entries
    def run(self) -> int:
        """Fill the tables by position, and return the bits of the parse."""
        with cython.nogil:
            for pos in range(1, self.size + 1):
                self.copy_bits[pos] = NEVER
            # The first literals have no bit before them, and leave distance 1 behind: a chain that starts at `begin`.
            self.copy_bits[self.begin] = self.bits[1] = -1
            self.origin[1] = self.end[1] = self.begin
            self._sleep_until_match(1, self.begin + 1)
            for pos in range(min(self.begin + 1, self.size - 1)):
                self._remember(pos)
            for pos in range(self.begin + 1, self.size + 1):
                self._end_copies(pos)
                self._settle(pos)
                self._wake(pos)
                if pos + 2 <= self.size:
                    self._remember(pos)
                    self._open_chains(pos)
        return self.best[self.size]

    @cython.boundscheck(False)  # the queues hold distances, which are at most min(pos, WINDOW)
    def _end_copies(self, pos: int) -> None:
        """Offer the copies that end here. A farther band costs more, so it is tried only if its run began sooner."""
        soonest = pos - 1
        for band in range(BANDS):
            distance = self.first[band]
            if distance:
                if self.start[distance] < soonest:
                    soonest = self.start[distance]
                    origin = self._copy_start(soonest, pos)
                    self._offer(pos, self.best[origin] + 9 + 2 * band + gamma(pos - origin - 1), distance, origin)
                if self.end[distance] == pos:
                    self.first[band] = self.queued[distance]

    @cython.boundscheck(False)  # the stack holds at most one entry for each earlier position
    def _copy_start(self, soonest: int, pos: int) -> int:
        """The best place, from `soonest` on, for a copy that ends at `pos` to start."""
        low = NEVER
        found = pos - 2
        for k in range(self.copy_top - 1, -1, -1):
            origin = self.copy_starts[k]
            if origin < soonest:
                break
            price = self.best[origin] + gamma(pos - origin - 1)
            found = origin if price < low else found
            low = min(low, price)
        return found

    @cython.boundscheck(False)  # no run ends past size
    def _offer(self, pos: int, bits: int, distance: int, origin: int) -> None:
        if bits < self.copy_bits[pos]:
            self.copy_bits[pos] = bits
            self.copy_distance[pos] = distance
            self.copy_origin[pos] = origin

    @cython.boundscheck(False)  # the stack has under 64 entries: their leads rise, and by less than 50 in all
    def _settle(self, pos: int) -> None:
        """Weigh the best copy that ends here against literals."""
        low = self.copy_bits[pos]
        self.literals_from[pos] = -1
        for k in range(self.literal_top):
            origin = self.literal_starts[k]
            price = self.copy_bits[origin] + literal_bits(pos - origin)
            if price < low:
                low = price
                self.literals_from[pos] = origin
        self.best[pos] = low
        if self._lead(pos) < self._lead(self.literal_starts[0]) + 50:
            while self.literal_top and self._lead(self.literal_starts[self.literal_top - 1]) >= self._lead(pos):
                self.literal_top -= 1
            self.literal_starts[self.literal_top] = pos
            self.literal_top += 1

    @cython.boundscheck(False)  # callers give positions up to size
    def _lead(self, pos: int) -> int:
        """The bits up to a copy that ends here, against 8 a byte. The lower, the better a start for literals."""
        return self.copy_bits[pos] - 8 * pos

    @cython.boundscheck(False)  # the lists hold distances up to min(pos, WINDOW), and a cut is at most CUTS
    def _wake(self, pos: int) -> None:
        """Close the runs that end here, and start the repeats that begin here."""
        longest = 0
        following = self.sleepers[pos]
        while following:
            distance = following
            following = self.link[distance]
            self.wakes[distance] = 0
            afresh = 9 + 2 * band_of(distance)
            tolerable = self.best[pos] + afresh + self.slack if distance > self.near else NEVER
            if self.end[distance] == pos:
                if pos - self.start[distance] >= 2:
                    origin = self._copy_start(self.start[distance], pos)
                    bits = self.best[origin] + afresh + gamma(pos - origin - 1)
                    if bits < self.bits[distance]:
                        self.bits[distance] = bits
                        self.origin[distance] = origin
                if self.bits[distance] < tolerable:
                    self._sleep_until_match(distance, pos + 1)
                continue
            bits = self.bits[distance] + literal_bits(pos - self.end[distance])
            if bits < tolerable:
                length = self._start_run(distance, pos)
                self.bits[distance] = bits + 1 + gamma(length)
                self._offer(pos + length, self.bits[distance], distance, self.origin[distance])
                cut = min(length - 1, CUTS)
                while longest < cut:
                    longest += 1
                    self.cut_bits[longest] = NEVER
                if bits < self.cut_bits[cut]:
                    self.cut_bits[cut] = bits
                    self.cut_distance[cut] = distance
        bits = NEVER
        distance = 0
        for cut in range(longest, 0, -1):
            if self.cut_bits[cut] < bits:
                bits = self.cut_bits[cut]
                distance = self.cut_distance[cut]
            self._offer(pos + cut, bits + 1 + gamma(cut), distance, self.origin[distance])
        # The next position's copies may start at the one before this.
        while self.copy_top and self.best[self.copy_starts[self.copy_top - 1]] >= self.best[pos - 1]:
            self.copy_top -= 1
        self.copy_starts[self.copy_top] = pos - 1
        self.copy_top += 1

    @cython.boundscheck(False)  # callers keep pos + 1 < size; the tables are indexed by two bytes or by a masked place
    def _remember(self, pos: int) -> None:
        """Link this position to the earlier ones that start with the same two bytes."""
        pair = self.raw[pos] << 8 | self.raw[pos + 1]
        place = self.latest[pair] - 1
        self.latest[pair] = pos + 1
        self.earlier[pos & 0x7FFF] = place
        if place > 0 and place >= pos - WINDOW and self.raw[place - 1] == self.raw[pos - 1]:
            place = self.unlike[place & 0x7FFF]
        self.unlike[pos & 0x7FFF] = place

    @cython.boundscheck(False)  # a place is used only if it is in the window, and so at least 0 and before pos
    def _open_chains(self, pos: int) -> None:
        """Start a run at each distance where two bytes begin to match."""
        before = self.raw[pos - 1] if pos > self.begin + 1 else -1  # no run is open yet where the first copy may start
        pair = self.raw[pos] << 8 | self.raw[pos + 1]
        place = self.earlier[pos & 0x7FFF]
        oldest = max(0, pos - WINDOW)
        for _ in range(self.width):
            if place > 0 and place >= oldest and self.raw[place - 1] == before:
                place = self.unlike[place & 0x7FFF]
            if place < oldest:
                break
            self._open(pos - place, pos)
            place = self.earlier[place & 0x7FFF]
        at = pos
        while at < len(self.hints) and self.reach < pos + HINTED:
            place = pos - self.hints[at]
            if oldest <= place < pos and self.raw[place] << 8 | self.raw[place + 1] == pair:
                self._open(pos - place, pos)
            at += self.size

    @cython.boundscheck(False)  # callers keep the distance within min(pos, WINDOW)
    def _open(self, distance: int, pos: int) -> None:
        if not self.wakes[distance]:
            self.bits[distance] = NEVER
            self._start_run(distance, pos)

    @cython.boundscheck(False)  # the distance is at most min(pos, WINDOW), whose band is the last
    def _start_run(self, distance: int, pos: int) -> int:
        length = 1
        # Inside a long periodic stretch, every multiple of the period matches to its end.
        if self.reach > pos + HINTED and distance % self.period == 0:
            length = self.reach - pos if pos - distance >= self.start[self.period] - self.period else 1
        length = words.common_length(self.raw, pos, self.raw, pos - distance, length, self.size - pos)
        self.start[distance] = pos
        self.end[distance] = pos + length
        if pos + length > self.reach:
            self.reach = pos + length
            self.period = distance
        band = band_of(distance)
        if length >= 2 and (not self.first[band] or pos + length > self.end[self.last[band]]):
            if self.first[band]:
                self.queued[self.last[band]] = distance
            else:
                self.first[band] = distance
            self.last[band] = distance
            self.queued[distance] = 0
        elif self.bits[distance] == NEVER and self._is_covered(distance, pos + length):
            return length
        self._sleep(distance, pos + length)
        return length

    @cython.boundscheck(False)  # end + 1 < reach <= size, and the distance is at most end
    def _is_covered(self, distance: int, end: int) -> bool:
        """Whether a longer run makes a first run that ends here useless, so that no chain need start with it.

        Only a hasty search gives up a near distance, or one that matches again after a single byte.
        """
        if self.hasty:
            return end < self.reach
        return distance > self.near and end + 1 < self.reach and self.raw[end + 1] != self.raw[end + 1 - distance]

    def _sleep_until_match(self, distance: int, pos: int) -> None:
        stop = min(self.size, pos + PATIENCE) if self.hasty else self.size
        pos = next_match(self.raw, pos, stop, distance)
        if pos < stop:
            self._sleep(distance, pos)

    @cython.boundscheck(False)  # the distance is at most min(size, WINDOW), and no chain wakes past size
    def _sleep(self, distance: int, until: int) -> None:
        self.wakes[distance] = until
        self.link[distance] = self.sleepers[until]
        self.sleepers[until] = distance


@cython.boundscheck(False)  # callers keep distance <= pos and stop <= len(raw)
def next_match(raw: Bytes, pos: int, stop: int, distance: int) -> int:
    """The first position from `pos` on whose byte is also `distance` back; `stop` or more if there is none."""
    while pos + 8 <= stop:
        difference = words.load64(raw, pos) ^ words.load64(raw, pos - distance)
        zeros = (difference - ONES) & ~difference & HIGHS
        if zeros:
            return pos + (words.lowest_bit(zeros) >> 3)
        pos += 8
    while pos < stop and raw[pos] != raw[pos - distance]:
        pos += 1
    return pos


def gamma(number: int) -> int:
    return 2 * words.highest_bit(number) + 1


def literal_bits(length: int) -> int:
    return 1 + gamma(length) + 8 * length  # the selecting bit, the count, the bytes


def band_of(distance: int) -> int:
    """A copy takes 9 + 2 * band bits before its length: the selecting bit, the high part and seven low bits."""
    return words.highest_bit((distance + 127) >> 7)
