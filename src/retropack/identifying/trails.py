"""Follows the literals that a greedy packer would have written, for data in which three in a row are too rare.

A trail starts where the image has two such literals side by side. Each later one is looked for as far on as the
copies in between could have put it.
"""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints

MOST_LITERALS = 4096
MOST_TRIES = 2048  # for each pair; one that is commoner in the image says little
MOST_COPIES = 24  # between two literals of a trail
SLACK = 14  # how far a trail's score may fall below its best
MISS = 3  # what a literal costs that is not found


class Trails:
    """`longest` is the longest match at each place in the dump, and `shortest` the least that is copied."""

    def __init__(self, dump: Bytes, longest: Ints, shortest: int) -> None:
        self.places = ints(MOST_LITERALS)
        self.values = ints(MOST_LITERALS)
        self.copies = ints(MOST_LITERALS)  # how many come before each literal
        self.extras = ints(MOST_LITERALS)  # and how many more, if the format's copies are short
        self.pairs = ints(1 << 16)  # by two literals in a row, the number of the second
        self.count = 0
        self._predict(dump, longest, shortest)

    def _predict(self, dump: Bytes, longest: Ints, shortest: int) -> int:
        pos = copies = extras = 0
        while pos < len(dump) and self.count < MOST_LITERALS:
            if longest[pos] >= shortest:
                copies += 1
                extras += longest[pos] >> 4
                pos += longest[pos]
                continue
            k = self.count
            self.places[k], self.values[k], self.copies[k], self.extras[k] = pos, dump[pos], copies, extras
            if k and self.places[k - 1] == pos - 1 and not self.pairs[dump[pos - 1] << 8 | dump[pos]]:
                self.pairs[dump[pos - 1] << 8 | dump[pos]] = k
            self.count += 1
            pos += 1
        return 0

    @cython.boundscheck(False)  # a pair has 16 bits
    def find(self, image: Bytes, spacing: int, costs: Bytes, least: int) -> list[tuple[int, list[tuple[int, int]]]]:
        """The trails that score `least`: each score, and each literal's bit in the image and place in the dump.

        `spacing` is the bits from one literal to the next, and `costs` says how surprising each byte is.
        """
        self.image, self.spacing, self.costs = image, spacing, costs
        found = []
        tries = ints(1 << 16)
        self.reached = passed = 0
        for at in range(len(image) - 2):
            window = words.swap64(words.peek64(image, at))
            for bit in range(1 if spacing == 8 else 8):
                two = window >> 64 - bit - 2 * spacing
                pair = (two >> spacing & 255) << 8 | two & 255
                if not self.pairs[pair] or tries[pair] > MOST_TRIES or 8 * at < passed:
                    continue
                flags = two >> 8 & (1 << spacing - 8) - 1
                other = two >> 8 + spacing & (1 << spacing - 8) - 1
                if flags != other:
                    continue
                tries[pair] += 1
                score = self._follow(8 * at + bit + spacing, self.pairs[pair], flags << 8, None)
                if score >= least:
                    trail = [(8 * at + bit, self.places[self.pairs[pair] - 1])]
                    self._follow(8 * at + bit + spacing, self.pairs[pair], flags << 8, trail)
                    while trail[len(trail) - 1][0] > self.reached:
                        trail.pop()
                    found.append((score, trail))
                    passed = self.reached if score >= 4 * least else passed
        return found

    @cython.boundscheck(False)  # literals are counted, their values are bytes, and `peek64` checks its bounds
    def _follow(self, bit: int, last: int, flags: int, trail: list[tuple[int, int]] | None) -> int:
        """The best score from the literal `last`, which lies at `bit`. It sets `reached` to where that was."""
        spacing = self.spacing
        step = 8 if spacing == 8 else 1
        score = best = self.costs[self.values[last - 1]] + self.costs[self.values[last]]
        self.reached = bit
        if trail is not None:
            trail.append((bit, self.places[last]))
        for k in range(last + 1, self.count):
            copies = self.copies[k] - self.copies[last]
            if copies > MOST_COPIES or score < best - SLACK:
                break
            # A copy takes 8 to 26 bits, and a flag word or a missed literal may lie in between.
            low = bit + spacing + 8 * copies
            spread = 18 * copies + 16 * min(16, self.extras[k] - self.extras[last]) + 18 * (k - last - 1)
            high = min(low + spread + (32 if spacing == 8 else 0), 8 * len(self.image) - spacing)
            at = low
            while at <= high:
                code = words.shift_left(words.swap64(words.peek64(self.image, at >> 3)), at & 7) >> 64 - spacing
                if code == flags | self.values[k]:
                    break
                at += step
            if at > high:
                score -= MISS
                continue
            doubt = (
                0 if at == low and not copies else 1 + words.highest_bit((high - low >> (3 if spacing == 8 else 0)) + 1)
            )
            score += self.costs[self.values[k]] - doubt
            bit, last = at, k
            if trail is not None:
                trail.append((bit, self.places[k]))
            if score > best:
                best, self.reached = score, bit
        return best
