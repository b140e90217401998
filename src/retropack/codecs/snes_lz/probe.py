"""Judges where streams start, from their tokens alone.

The family has no signature and much noise decodes, so each token adds to a score or takes from it. The score is in
bits, roughly: how much likelier the tokens are to be an encoder's than to be other data.
"""

import cython

from retropack.codecs.codec import NO, POSSIBLE, TIDY
from retropack.codecs.snes_lz import ALTERNATE, BACKWARD, COPY, END, FILL, LITERALS, LONG, MAX_SIZE, RISE
from retropack.core import words
from retropack.core.buffers import Bytes

CONVINCING, HOPELESS = 9, -48
SHORTEST = 48  # packed bytes; fewer are too little to judge by
WASTE = 12  # what a token costs that an encoder has no reason to write
READINGS = (("lc-lz3", False), ("hal", False), ("lc-lz2", False), ("lc-lz2", True))
MARGIN = 6  # a reading is outdone by another that has this much more merit
RIVALS = 4  # of the starts that lead to one end, so many are given


def judge(member: str, data: Bytes, offset: int, little_endian: bool = False) -> int:
    """TIDY at best, since only a pointer or a neighbour can make such a stream convincing."""
    if offset < 0:
        return NO
    walk = _Walk(data)
    score = walk.score(offset, member == "lc-lz3", member == "hal", little_endian)
    if score < CONVINCING:
        return POSSIBLE if score > HOPELESS else NO
    better = walk.merit() + MARGIN
    for name, order in READINGS:
        score = walk.score(offset, name == "lc-lz3", name == "hal", order)
        if score >= CONVINCING and walk.merit() >= better:
            return POSSIBLE
    return TIDY


def sift(data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
    """The places that some member of the family finds tidy. Noise is POSSIBLE all too often, so it is left out.

    A start a few bytes early or late soon falls in step with the true tokens. So of the places that lead to one end,
    only the best is TIDY, and the next few are POSSIBLE.
    """
    rivals: dict[int, list[tuple[int, int]]] = {}
    walk = _Walk(data)
    at = best = end = 0
    while at < len(data):
        with cython.nogil:
            best = 0
            while at < len(data) and best < CONVINCING:
                # Would-be streams can overlap so much that time would run away. Then places are passed over.
                if walk.tokens - (1 << 24) >> 6 <= at and not COPY <= data[at] >> 5 < LONG:
                    for reading in range(4):  # in the order of READINGS
                        score = walk.score(at, reading == 0, reading == 1, reading == 3)
                        if score > best:
                            best, end = score, walk.end
                        if reading == 1 and walk.lost:  # lc-lz2 has hal's tokens, and no more output to copy from
                            break
                at += step
        if best >= CONVINCING:
            rivals.setdefault(end, []).append((-best, at - step))
    ranked = [pair for starts in rivals.values() for pair in enumerate(sorted(starts)[: RIVALS if least < TIDY else 1])]
    return sorted([(start, POSSIBLE if rank else TIDY) for rank, (_, start) in ranked if least <= TIDY])


class _Walk:
    def __init__(self, data: Bytes) -> None:
        self.data = data
        self.end = self.size = 0  # of the latest stream that had an end
        self.misspelt = False  # as lc-lz3, it spells out zeros, for which that has a command
        self.lost = False  # it has a copy that no byte order makes valid
        self.tokens = 0  # of all streams

    def merit(self) -> int:
        """What tells the readings of one stream apart."""
        return _roundness(self.size) - MARGIN * self.misspelt

    def score(self, offset: int, lz3: bool, hal: bool, little_endian: bool) -> int:
        self.misspelt = self.lost = False
        at = offset
        pos = score = literals = previous = 0
        while at < len(self.data) and score > HOPELESS and pos <= MAX_SIZE:
            self.tokens += 1
            token = words.peek64(self.data, at)
            command, count, head = token >> 5 & 7, (token & 31) + 1, 1
            if token & 255 == END:
                self.end, self.size = at + 1, pos
                # Data is packed to make it smaller, and most of it is whole tiles or rows.
                if at + 1 - offset < pos:
                    return max(0, score + _roundness(pos)) if at - offset >= SHORTEST else 0
                return 0 if score > -WASTE and pos else HOPELESS
            if command == LONG:
                command, count, head = token >> 2 & 7, ((token & 3) << 8 | token >> 8 & 255) + 1, 2
                score -= WASTE if count <= 32 else 0 if count <= 256 else 1
            length = 2 * count if hal and command == ALTERNATE else count
            operands = 1
            if command == LITERALS:
                operands = count
                score -= WASTE if literals and literals + count <= 32 else 0
                score -= count >> 6  # noise passes for a stream most easily with a few long literal runs
            elif command == FILL:
                self.misspelt |= lz3 and not token >> 8 * head & 255
            elif command == ALTERNATE:
                operands = 2
            elif command == RISE and lz3:
                operands = 0
            elif command >= COPY:
                high, low = token >> 8 * head & 255, token >> 8 * head + 8 & 255
                if lz3 and high >= 128:
                    source = pos + 127 - high
                else:
                    operands = 2
                    source = low << 8 | high if little_endian else high << 8 | low
                    # Few words are valid sources while the output is short. But zeros are common anywhere.
                    score += min(5, 15 - words.highest_bit(pos | 1)) if source & 255 else 0
                known = command == COPY or (command != LONG and (lz3 or hal))
                if not known or not (length - 1 if command == BACKWARD else 0) <= source < pos:
                    self.lost = min(low << 8 | high, high << 8 | low) >= pos
                    break
            size = head + operands
            if command != LITERALS:
                # A token that is longer than a literal run of its bytes is wasteful, as is one that repeats the last.
                plain = token & words.shift_left(1, 8 * size) - 1
                score -= WASTE if size > length + 1 or (plain == previous and count < 32 and command < COPY) else 0
                previous = plain
            else:
                previous = -1
            if head == 1 and not (command == LITERALS and literals):
                score += 1 if count <= 8 else 0 if count <= 16 else -1  # real counts are mostly small
            literals = count if command == LITERALS else 0
            at += size
            pos += length
        return HOPELESS


def _roundness(size: int) -> int:
    """From -6 bits for an odd size, up to 10 for a multiple of 256."""
    return 2 * words.lowest_bit(size | 256) - 6
