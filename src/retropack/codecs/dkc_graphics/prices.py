"""What each token would cost at each position, and the cheapest body for a header. Prices are in nibbles.

The search for a header parses the input hundreds of times, so this does not use `core.parser`. The tokens that need
no header are priced once, as a row of 16 bytes for each position, which a compiler can compare in one step.
"""

from typing import NamedTuple

import cython

from retropack.codecs.dkc_graphics import (
    FAR_COPY,
    FAVOURITE,
    FAVOURITES,
    LAST_BYTE,
    LAST_PAIR,
    LITERALS,
    LONGEST,
    MIDDLE_COPY,
    MIDDLE_START,
    NEAR_COPY,
    ONE_LITERAL,
    PAIR,
    PAIRS,
    RUN,
    RUN_A,
    RUNS,
    SHORT_COPY,
    SHORTEST,
    SINGLE_C,
    SINGLES,
    TWO_LITERALS,
)
from retropack.core import words
from retropack.core.buffers import Bytes, ints
from retropack.core.matches import Window, find_matches

# The distances of command A move with its length. Its window has those that every length can use.
WINDOWS = (Window(LONGEST, SHORTEST + 255, LONGEST), Window(MIDDLE_START, 4354, LONGEST), Window(1, 65535, LONGEST))
NEAR_ROW, MIDDLE_ROW, FAR_ROW = range(3)
NO_PAIR = 0x10000  # stands for the pair at the last byte
NEVER = 100  # dearer than 18 literals, and small enough for sums of prices to fit a byte
LITERAL_PRICES = bytes([2 + 2 * length if length <= 15 else NEVER for length in range(SHORTEST, LONGEST + 1)])
# By a value's roles, what the header makes one byte and two bytes cost.
BYTE_PRICES = bytes([1 if roles >> SINGLES & 1 else NEVER for roles in range(16)])
PAIR_PRICES = bytes([1 if roles >> FAVOURITES & 1 else 2 if roles >> PAIRS & 1 else NEVER for roles in range(16)])


class Header(NamedTuple):
    """Bytes for runs, single bytes, the pair W and the table of pairs. A search may try more than fit."""

    runs: tuple[int, ...]
    singles: tuple[int, ...]
    favourites: tuple[int, ...]
    pairs: tuple[int, ...]


class Prices:
    """After `parse`, `cost[p]` is what the input costs from position p on, and `token_at` gives the tokens."""

    def __init__(self, raw: Bytes) -> None:
        size = len(raw)
        self.raw = raw
        self.reach, self.distances = find_matches(raw, WINDOWS)
        self.pairs = ints(size)
        self.runs = bytearray(size + 1)  # how many equal bytes start here, up to LONGEST
        self.near = ints(size)  # bit n is set if command A can copy n bytes
        self.one, self.two = bytearray(size), bytearray(size)  # the prices of one byte and of two
        self.longer = bytearray(16 * size)  # and of SHORTEST to LONGEST
        self.cost, self.low_cost = ints(size + SHORTEST), bytearray(size + LONGEST)
        self.roles = bytearray(NO_PAIR + 1)  # by byte or pair, a bit for each field of the header that holds it
        self.header = Header((), (), (), ())
        self.every_near = False
        self.length = 0
        with cython.nogil:
            self._survey()

    def allow_every_near_copy(self) -> None:
        """Beyond 258 back, command A can copy some lengths but not the shorter ones. The search leaves those out."""
        self.every_near = True
        for pos in range(len(self.raw)):
            if self.near[pos] & self.near[pos] + (1 << SHORTEST):  # some lie after a gap
                self._price_longer(pos)

    @cython.boundscheck(False)  # every table has an entry for each position, and distances stop at the start
    def _survey(self) -> None:
        size = len(self.raw)
        for pos in range(size - 1, -1, -1):
            last = pos + 1 == size
            self.pairs[pos] = NO_PAIR if last else words.load16(self.raw, pos)
            same = not last and self.raw[pos + 1] == self.raw[pos]
            self.runs[pos] = min(LONGEST, self.runs[pos + 1] * same + 1)
            self.one[pos] = 1 if pos and self.raw[pos - 1] == self.raw[pos] else 3
            price = NEVER if last else 5
            near = _lengths(SHORTEST, self.reach[NEAR_ROW * size + pos])
            if not last:
                limit = min(LONGEST, size - pos)
                for distance in range(2, min(LONGEST, pos + 1)):
                    if words.load16(self.raw, pos - distance) == self.pairs[pos]:
                        price = min(price, 1 if distance == 2 else 2)
                        length = words.common_length(self.raw, pos, self.raw, pos - distance, 2, limit)
                        near |= _lengths(SHORTEST, min(length, distance))
                if self.reach[MIDDLE_ROW * size + pos] > SHORTEST:
                    for distance in range(MIDDLE_START, min(LONGEST + 255, pos) + 1):
                        if words.load16(self.raw, pos - distance) == self.pairs[pos]:
                            length = words.common_length(self.raw, pos, self.raw, pos - distance, 2, limit)
                            near |= _lengths(distance - 255, length)
            self.two[pos], self.near[pos] = price, near
            self._price_longer(pos)

    @cython.boundscheck(False)  # `longer` has 16 entries for each position
    def _price_longer(self, pos: int) -> None:
        size = len(self.raw)
        far, middle = self.reach[FAR_ROW * size + pos], self.reach[MIDDLE_ROW * size + pos]
        cheap = self._near_lengths(pos) | _lengths(SHORTEST, self.runs[pos])
        for k in range(16):
            length = SHORTEST + k
            price = LITERAL_PRICES[k] if pos + length <= size else NEVER
            price = 6 if length <= far else price
            price = 5 if length <= middle else price
            self.longer[16 * pos + k] = 4 if cheap >> length & 1 else price

    @cython.boundscheck(False)  # `pos` is a position
    def _near_lengths(self, pos: int) -> int:
        near = self.near[pos]
        return near if self.every_near else near & ~(near + (1 << SHORTEST))  # only those before the first gap

    def parse(self, header: Header) -> int:
        """Return the nibbles of the cheapest body, without its end mark."""
        for field in range(4):
            for value in self.header[field]:
                self.roles[value] &= ~(1 << field)
            for value in header[field]:
                self.roles[value] |= 1 << field
        self.header = header
        with cython.nogil:
            self._find_costs()
        return self.cost[0]

    @cython.boundscheck(False)  # the costs are padded for the longest token, and `roles` has every byte and pair
    def _find_costs(self) -> None:
        """Costs that lie near each other differ little, so their low bytes are enough to compare them.

        The inner loop goes over the lengths 3 to 18. It has plain numbers, as it must to become vector instructions.
        """
        raw, pairs, roles, runs, one, two = self.raw, self.pairs, self.roles, self.runs, self.one, self.two
        longer, cost, low_cost = self.longer, self.cost, self.low_cost
        after_one = after_two = after_three = 0
        for pos in range(len(raw) - 1, -1, -1):
            byte_roles, pair_roles = roles[raw[pos]], roles[pairs[pos]]
            header_run = runs[pos] * (byte_roles >> RUNS & 1)
            floor = after_three - 64  # below every cost that the inner loop meets
            least, length = 255, 3
            for k in range(16):
                price = longer[16 * pos + k]
                price = 2 if length <= header_run else price
                total = (low_cost[pos + 3 + k] - floor + price) & 255
                least = total if total < least else least
                length += 1
            for_two = min(two[pos], PAIR_PRICES[pair_roles])
            for_one = min(one[pos], BYTE_PRICES[byte_roles])
            best = min(min(floor + least, after_two + for_two), after_one + for_one)
            cost[pos], low_cost[pos] = best, best & 255
            after_one, after_two, after_three = best, after_one, after_two

    @cython.boundscheck(False)  # `pos` is a position, and no token that is tried passes the end
    def token_at(self, pos: int) -> int:
        """The command that starts the cheapest path from `pos`, whose length it leaves in `length`.

        Those that need the header come last, so that they count as used only where they save something. RUN_A stands
        for both runs of the header, and SINGLE_C for both single bytes.
        """
        size = len(self.raw)
        if self._fits(pos, 1, 1, 3):
            return ONE_LITERAL
        if self._fits(pos, 2, min(2, size - pos), 5):
            return TWO_LITERALS
        for length in range(SHORTEST, min(15, size - pos) + 1):
            if self._fits(pos, length, length, 2 + 2 * length):
                return LITERALS
        if self._fits(pos, SHORTEST, self.runs[pos], 4):
            return RUN
        if self._fits(pos, 1, 1, self.one[pos]):
            return LAST_BYTE
        if self._fits(pos, 2, min(2, size - pos), self.two[pos]):
            return LAST_PAIR if self.two[pos] == 1 else SHORT_COPY
        near = self._near_lengths(pos)
        while near:
            length = words.lowest_bit(near)
            if self._fits(pos, length, length, 4):
                return NEAR_COPY
            near &= near - 1
        if self._fits(pos, SHORTEST, self.reach[MIDDLE_ROW * size + pos], 5):
            return MIDDLE_COPY
        if self._fits(pos, SHORTEST, self.reach[FAR_ROW * size + pos], 6):
            return FAR_COPY
        byte_roles, pair_roles = self.roles[self.raw[pos]], self.roles[self.pairs[pos]]
        if byte_roles >> RUNS & 1 and self._fits(pos, SHORTEST, self.runs[pos], 2):
            return RUN_A
        if byte_roles >> SINGLES & 1 and self._fits(pos, 1, 1, 1):
            return SINGLE_C
        self.length = 2
        return FAVOURITE if pair_roles >> FAVOURITES & 1 else PAIR

    @cython.boundscheck(False)  # the caller keeps `longest` inside the input
    def _fits(self, pos: int, shortest: int, longest: int, price: int) -> bool:
        """Whether a token of this price, with one of these lengths, lies on a cheapest path."""
        for length in range(shortest, longest + 1):
            if price + self.cost[pos + length] == self.cost[pos]:
                self.length = length
                return True
        return False


def _lengths(shortest: int, longest: int) -> int:
    """A bit for each length in the range."""
    return (2 << longest) - 1 >> shortest << shortest
