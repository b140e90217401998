"""Follows a stream through the dump with a guess at its tokens, and weighs how well they fit.

Literals must equal the dump, and each is evidence worth as many bits as it is surprising. A copy only has to be no
longer than the dump allows there. It is evidence if it is just that long, and more so if the guess already has a
source, a way to read where a copy comes from, that leads to the right bytes.
A state is (offset in the image, flag bits in hand, their count, place in the dump).
"""

from array import array

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints
from retropack.core.streams import Flags
from retropack.identifying import shapes as kinds
from retropack.identifying.leads import REVERSED

RUN, COPY = kinds.RUN, kinds.COPY  # as C numbers
FITS, UNKNOWN, WRONG = 0, 1, 2  # how a token, and so a walk, turns out
# The columns of a shape, as in `shapes.Shape`, and their count. In a catalogue, WANTED holds the last base to try.
BEFORE, BYTES, AFTER, MASK, WANTED, KIND = 0, 1, 2, 3, 4, 5
SHIFT, WIDTH, SIGN, BASE, HIGH_SHIFT, HIGH_WIDTH, SHAPE = 6, 7, 8, 9, 10, 11, 12
# The same for a source, as in `shapes.Source`. Each of three pieces has a shift and a width.
CODE_SIZE, RING, SOURCE_SIGN, SOURCE_BASE, PIECES, SOURCE = 0, 1, 2, 3, 4, 10
PROOF = 24  # with this much evidence after a copy, a walk is taken to be in step with the stream
GLANCE = 48  # the tokens that a proposal is first tried on


class Walker:
    """For each place in the dump: the `longest` match, the longest one that is `near`, and what each byte `costs`."""

    def __init__(self, image: Bytes, dump: Bytes, longest: Ints, near: Ints, costs: Bytes) -> None:
        self.image = image
        self.dump = dump
        self.longest = longest
        self.near = near
        self.costs = costs
        self.may = _most_copied(dump, longest)
        self.turned = REVERSED
        self.cut = False  # whether the last token ran past the end of the dump
        self.at = self.held = self.left = self.pos = 0
        self.shape = self.code = self.length = self.evidence = self.proved = self.outcome = 0

    def guess(self, flags: Flags, unit: int, shapes: Ints, sources: Ints) -> None:
        self.word_size, self.low_first, self.big_endian, self.early = flags
        self.unit = unit
        self.shapes = shapes
        self.sources = sources

    def go(self, at: int, held: int, left: int, pos: int) -> None:
        self.at, self.held, self.left, self.pos = at, held, left, pos

    def state(self) -> tuple[int, int, int, int]:
        return self.at, self.held & words.shift_left(1, self.left) - 1, self.left, self.pos

    def start(self, offset: int, pos: int) -> None:
        """Go to the first token of a stream."""
        self.go(offset, 0, 0, pos)
        if self.early:
            self._fetch()

    @cython.boundscheck(False)  # checked here
    def _byte(self, at: int) -> int:
        return self.image[at] if 0 <= at < len(self.image) else 0

    @cython.boundscheck(False)  # `turned` has an entry for each byte
    def _fetch(self) -> None:
        for k in range(self.word_size):
            byte = self._byte(self.at + (k if self.big_endian != self.low_first else self.word_size - 1 - k))
            self.held = words.shift_left(self.held, 8) | (self.turned[byte] if self.low_first else byte)
        self.at += self.word_size
        self.left += 8 * self.word_size

    def bits(self, count: int) -> int:
        """Up to 48 flag bits."""
        if not count:
            return 0
        if count > 24:
            high = self.bits(count - 24)
            return high << 24 | self.bits(24)
        while self.left < count:
            self._fetch()
        self.left -= count
        value = self.held >> self.left & words.shift_left(1, count) - 1
        if self.early and not self.left:
            self._fetch()
        return value

    def code_of(self, before: int, count: int, after: int) -> int:
        """Read some flags, `count` bytes and some more flags."""
        code = self.bits(before)
        for _ in range(count):
            code = code << 8 | self._byte(self.at)
            self.at += 1
        return code << after | self.bits(after)

    @cython.boundscheck(False)  # `shape` is where a row starts
    def _read(self, shape: int) -> int:
        return self.code_of(self.shapes[shape + BEFORE], self.shapes[shape + BYTES], self.shapes[shape + AFTER])

    @cython.boundscheck(False)  # the same
    def _signed_field(self, shape: int, code: int) -> int:
        high = code >> self.shapes[shape + HIGH_SHIFT] & (1 << self.shapes[shape + HIGH_WIDTH]) - 1
        low = code >> self.shapes[shape + SHIFT] & (1 << self.shapes[shape + WIDTH]) - 1
        return self.shapes[shape + SIGN] * (high << self.shapes[shape + WIDTH] | low)

    @cython.boundscheck(False)  # the same
    def _token(self) -> bool:
        """Read the first shape that agrees, if there is one, and any literals of a run."""
        at, held, left = self.at, self.held, self.left
        shape = 0
        while shape < len(self.shapes):
            code = self._read(shape)
            if code & self.shapes[shape + MASK] == self.shapes[shape + WANTED]:
                self.length = self.unit * (self.shapes[shape + BASE] + self._signed_field(shape, code))
                self.shape, self.code = shape, code
                if self.shapes[shape + KIND] == RUN:
                    self.at += max(0, self.length)
                return True
            self.at, self.held, self.left = at, held, left
            shape += SHAPE
        self.shape = -SHAPE
        return False

    @cython.boundscheck(False)  # `row` is where a source starts, and the copy lies within the dump
    def _sourced(self, length: int) -> int:
        """What it is worth if a source fits the copy at hand. A longer code may start as the source's does."""
        shape, pos = self.shape, self.pos
        size = self.shapes[shape + BEFORE] + 8 * self.shapes[shape + BYTES] + self.shapes[shape + AFTER]
        for source in range(len(self.sources) // SOURCE):
            row = source * SOURCE
            more = size - self.sources[row + CODE_SIZE]
            if more < 0:
                continue
            value = 0
            for piece in range(3):
                k = row + PIECES + 2 * piece
                width = self.sources[k + 1]
                value = value << width | self.code >> self.sources[k] + more & (1 << width) - 1
            value = self.sources[row + SOURCE_BASE] + self.sources[row + SOURCE_SIGN] * value
            if self.sources[row + RING]:
                value = (pos // self.unit - value - 1 & self.sources[row + RING] - 1) + 1
            distance = value * self.unit
            same = 0
            while 0 < distance <= pos and same < length and self.dump[pos + same] == self.dump[pos + same - distance]:
                same += 1
            if same == length:
                # Where the dump repeats itself closely, nearly any distance fits.
                return min(8, 2 * length) if self.near[pos] < min(4, length) else 3 if distance <= 16 else 1
        return 0

    @cython.boundscheck(False)  # the caller has checked `pos`, and a token is cut at the end of the dump
    def _step(self) -> int:
        if not self._token():
            return UNKNOWN
        length = min(self.length, len(self.dump) - self.pos)
        kind = self.shapes[self.shape + KIND]
        if length < 1 or self.at > len(self.image):
            return WRONG
        worth = 0
        if kind == COPY:
            if length > self.may[self.pos]:
                return WRONG
            is_greedy = 0 <= self.longest[self.pos] - self.length < self.unit
            worth = words.highest_bit(length // self.unit | 2) if is_greedy else 0
            worth += self._sourced(length)
            self.proved = max(self.proved, 0)
        else:
            for k in range(length):
                byte = self._byte(self.at - self.length + k) if kind == RUN else self.code >> 8 * (self.unit - 1 - k)
                if byte & 255 != self.dump[self.pos + k]:
                    return WRONG
                worth += self.costs[byte & 255] if self.near[self.pos + k] < 4 else 0
        self.cut = length < self.length
        self.pos += length
        self.evidence += worth
        self.proved += worth if self.proved >= 0 else 0
        return FITS

    def walk(self, most: int) -> int:
        """Return how many tokens fit, up to `most`. `proved` is the evidence from the first copy on."""
        self.evidence, self.proved, self.outcome = 0, -1, FITS
        count = 0
        while count < most and 0 <= self.pos < len(self.dump):
            self.outcome = self._step()
            if self.outcome != FITS:
                break
            count += 1
        self.proved = max(self.proved, 0)
        return count

    @property
    def went_wrong(self) -> bool:
        return self.outcome == WRONG

    def listing(self, most: int, until: int) -> list[tuple[int, ...]]:
        """For each token that fits, and the one after them: the state, the evidence before it, and what it is."""
        tokens: list[tuple[int, ...]] = []
        self.evidence = 0
        while True:
            before = (*self.state(), self.evidence)
            self.outcome = FITS
            if len(tokens) < most and 0 <= self.pos < min(until, len(self.dump)):
                self.outcome = self._step()
            else:
                self._token()
            tokens.append((*before, self.shape // SHAPE, self.code, self.length))
            if self.outcome != FITS or self.pos == before[3]:
                return tokens

    @cython.boundscheck(False)  # whole states
    def score(self, seeds: Ints, most: int) -> int:
        """What is proved from each seed, leaving out those that an earlier walk passed.

        Seeds at one place in the dump are rivals, so only the best of them counts.
        """
        total = best = 0
        passed = place = -1
        is_new = True
        for seed in range(len(seeds) >> 2):
            if seeds[4 * seed + 3] != place:
                place, best = seeds[4 * seed + 3], 0
                is_new = place >= passed
            if is_new:
                self.go(seeds[4 * seed], seeds[4 * seed + 1], seeds[4 * seed + 2], seeds[4 * seed + 3])
                self.walk(most)
                worth = max(0, self.proved - (6 if self.outcome == WRONG else 0))
                if self.pos == len(self.dump):  # ending just there is some evidence too
                    worth += 2 if self.cut else 8
                total += max(0, worth - best)
                best = max(best, worth)
                passed = max(passed, self.pos) if self.proved >= PROOF else passed
        return total

    def propose(
        self, catalogue: Ints, costs: Bytes, slot: int, least: int, seeds: Ints, most: int
    ) -> list[tuple[int, int, int, int]]:
        """Try each entry as the shape number `slot`, for the token at hand.

        Return (entry, wanted bits, base, score) for those that soon lead to `least` evidence or the end of the dump.
        Those that fall clearly behind an earlier one, with their `costs`, are left out.
        """
        found = []
        best = -255
        at, held, left, pos = self.at, self.held, self.left, self.pos
        shape = slot * SHAPE
        for entry in range(len(catalogue) // SHAPE):
            for k in range(SHAPE):
                self.shapes[shape + k] = catalogue[entry * SHAPE + k]
            self.go(at, held, left, pos)
            code = self._read(shape)
            wanted = self.shapes[shape + WANTED] = code & self.shapes[shape + MASK]
            part = self._signed_field(shape, code)
            last = catalogue[entry * SHAPE + WANTED]
            if self.shapes[shape + KIND] == COPY and pos + self.may[pos] < len(self.dump):
                last = min(last, self.may[pos] // self.unit - part)
            for base in range(max(catalogue[entry * SHAPE + BASE], 1 - part), last + 1):
                self.shapes[shape + BASE] = base
                self.go(at, held, left, pos)
                self.walk(GLANCE)
                if self.evidence >= least or self.pos == len(self.dump):
                    score = self.score(seeds, most)
                    if score - costs[entry] >= best - 4:
                        best = max(best, score - costs[entry])
                        found.append((entry, wanted, base, score))
        return found

    def starts(self, reach: int) -> list[tuple[int, int]]:
        """Each (offset, place in the dump), up to `reach` back, from which a stream fits and gets here."""
        found = []
        at, held, left, pos = self.state()
        for offset in range(at, max(-1, at - reach), -1):
            self.start(offset, 0)
            count = 0
            while (self.at < at or (self.at == at and self.left > left)) and self.pos <= pos and self._token():
                if self.length < 1:
                    self.pos = pos + 1
                self.pos += self.length
                count += 1
            first = pos - self.pos
            if (self.at, self.left) == (at, left) and first >= 0 and self.state()[1] == held:
                self.start(offset, first)
                if self.walk(count) == count:
                    found.append((offset, first))
        return found


def _most_copied(dump: Bytes, longest: Ints) -> Ints:
    """More than the longest match, since a copy may repeat a value, or start in a fill and go on into the output."""
    result = array("i", longest)
    may = result
    run = 0
    for pos in range(len(dump) - 1, -1, -1):
        run = run + 1 if pos + 1 < len(dump) and dump[pos] == dump[pos + 1] else 1
        may[pos] = max(may[pos], run + (longest[pos + run] if pos + run < len(dump) else 0))
    return result
