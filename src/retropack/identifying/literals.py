"""Finds three literals in a row that the dump also has, and chains those that follow each other in both."""

from array import array

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, ints

MOST_HITS = 1 << 20
LOOK_BACK = 40  # the earlier hits that one may be chained to
WIDEST_GAP = 8 * 400  # in bits of the image


class Triples:
    """Where the dump first has each three bytes, since that is where they could not be copied."""

    def __init__(self, dump: Bytes) -> None:
        self.shift = 64 - min(23, max(16, len(dump).bit_length() + 4))
        self.keys = ints(1 << 64 - self.shift)  # the three bytes plus 1, or 0 for an empty slot
        self.places = ints(len(self.keys))
        self.count = 0
        self._enter(dump)

    @cython.boundscheck(False)  # slots are masked, and three bytes are left at `pos`
    def _enter(self, dump: Bytes) -> None:
        for pos in range(min(len(dump) - 2, len(self.keys) >> 1)):
            key = dump[pos] << 16 | dump[pos + 1] << 8 | dump[pos + 2]
            slot = self.slot(key)
            if not self.keys[slot] and key != dump[pos] * 0x010101:
                self.keys[slot] = key + 1
                self.places[slot] = pos
                self.count += 1

    @cython.boundscheck(False)  # slots are masked, and at least half of them are empty
    def slot(self, key: int) -> int:
        slot = words.shift_left(key * 0x1E3779B1, 32) >> self.shift
        while self.keys[slot] and self.keys[slot] != key + 1:
            slot = slot + 1 & len(self.keys) - 1
        return slot


class Hits:
    """The triples in an image. `spacing` is 8 for literals that are bytes, or else their bits with the flags."""

    def __init__(self, triples: Triples, image: Bytes, spacing: int) -> None:
        self.triples = triples
        self.spacing = spacing
        self.counts = ints(len(self.triples.keys))
        self.most = max(32, (MOST_HITS >> 1) // (triples.count + 1))  # a triple that is commoner says nothing
        room = min(MOST_HITS, 8 * len(image))
        self.bits = array("q", [0]) * room
        self.slots = ints(room)
        self.size = 0
        self._find(image)
        self.scores = ints(self.size)
        self.links = ints(self.size)
        self._link(max(20, len(image).bit_length() - (spacing == 8)))

    def _find(self, image: Bytes) -> int:
        spacing = self.spacing
        for at in range(len(image) - 2):
            window = words.swap64(words.peek64(image, at))
            if spacing == 8:
                self._note(8 * at, window >> 40)
                continue
            # The bits at which three literals could start, since the same flag comes before each.
            starts = ~(window ^ words.shift_left(window, spacing) | window ^ words.shift_left(window, 2 * spacing))
            starts = starts >> 56 & 255
            while starts:
                bit = 7 - words.highest_bit(starts)
                starts ^= 128 >> bit
                three = window >> 64 - bit - 3 * spacing
                self._note(
                    8 * at + bit, (three >> 2 * spacing & 255) << 16 | (three >> spacing & 255) << 8 | three & 255
                )
        return 0

    @cython.boundscheck(False)  # a slot is within the tables, and the room for hits is checked
    def _note(self, bit: int, key: int) -> None:
        slot = self.triples.slot(key)
        if self.triples.keys[slot] and self.counts[slot] <= self.most:
            self.counts[slot] += 1
            if self.size < len(self.bits):
                self.bits[self.size] = bit
                self.slots[self.size] = slot
                self.size += 1

    def _link(self, rarest: int) -> int:
        """Score the best chain that ends at each hit: the bits of surprise in its triples, less those in its gaps."""
        kept = 0
        for hit in range(self.size):
            count = self.counts[self.slots[hit]]
            if count > self.most:
                continue
            bit, pos = self.bits[hit], self.triples.places[self.slots[hit]]
            self.bits[kept], self.slots[kept] = bit, pos  # from here on, a slot holds the place in the dump
            surprise = rarest - words.highest_bit(count)
            best, link = surprise, -1
            for earlier in range(kept - 1, max(-1, kept - LOOK_BACK), -1):
                gap, step = bit - self.bits[earlier], pos - self.slots[earlier]
                if gap > WIDEST_GAP:
                    break
                if step == 1 and gap == self.spacing:
                    gain = 1 + (surprise >> 3)
                elif step >= 3 and 3 * self.spacing <= gap <= 11 * step + 40 and gap != self.spacing * step:
                    gain = surprise - words.highest_bit(gap >> 3) - words.highest_bit(step) - 2
                else:
                    continue
                if self.scores[earlier] + gain > best:
                    best, link = self.scores[earlier] + gain, earlier
            self.scores[kept], self.links[kept] = best, link
            kept += 1
        self.size = kept
        return 0

    def take_chain(self) -> tuple[int, list[tuple[int, int]]]:
        """The best chain that is left: its score, and each hit's bit in the image and place in the dump."""
        last = -1
        for hit in range(self.size):
            if self.scores[hit] > (self.scores[last] if last >= 0 else 0):
                last = hit
        if last < 0:
            return 0, []
        chain = []
        first = hit = last
        while hit >= 0 and self.scores[hit] > 0:
            chain.append((self.bits[hit], self.slots[hit]))
            first, hit = hit, self.links[hit]
        score = self.scores[last]
        for hit in range(first, self.size):  # hits amid the chain go with it, and so do those that branch off it
            if hit <= last or (self.links[hit] >= first and not self.scores[self.links[hit]]):
                self.scores[hit] = 0
        return score, chain[::-1]
