"""Judges whether a stream starts at an offset, from its tokens alone.

The family has no signature and much noise decodes, so each token adds to a score or takes from it. The score is in
bits, roughly: how much likelier the tokens are to be an encoder's than to be other data.
"""

from retropack.codecs.codec import NO, POSSIBLE, TIDY
from retropack.codecs.snes_lz import ALTERNATE, BACKWARD, COPY, END, LITERALS, LONG, MAX_SIZE, RISE
from retropack.core import words
from retropack.core.buffers import Bytes

CONVINCING, HOPELESS = 9, -48
SHORTEST = 48  # packed bytes; fewer are too little to judge by
WASTE = 12  # what a token costs that an encoder has no reason to write


def judge(member: str, data: Bytes, offset: int, little_endian: bool = False) -> int:
    """TIDY at best, since only a pointer or a neighbour can make such a stream convincing."""
    score = _score(data, offset, member == "lc-lz3", member == "hal", little_endian) if offset >= 0 else HOPELESS
    return TIDY if score >= CONVINCING else POSSIBLE if score > HOPELESS else NO


def _score(data: Bytes, offset: int, lz3: bool, hal: bool, little_endian: bool) -> int:
    at = offset
    pos = score = literals = previous = 0
    while at < len(data) and score > HOPELESS and pos <= MAX_SIZE:
        token = words.peek64(data, at)
        command, count, head = token >> 5 & 7, (token & 31) + 1, 1
        if token & 255 == END:
            # Data is packed to make it smaller, and most of it is whole tiles or rows.
            if at + 1 - offset < pos:
                return score + _roundness(pos) if at - offset >= SHORTEST else 0
            return 0 if score >= CONVINCING else HOPELESS
        if command == LONG:
            command, count, head = token >> 2 & 7, ((token & 3) << 8 | token >> 8 & 255) + 1, 2
            score -= WASTE if count <= 32 else 0 if count <= 256 else 1
        length = 2 * count if hal and command == ALTERNATE else count
        operands = 1
        if command == LITERALS:
            operands = count
            score -= WASTE if literals and literals + count <= 32 else 0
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
                # Few words are valid sources while the output is short. Zeros and small numbers are common anywhere.
                score += min(5, 15 - words.highest_bit(pos | 1)) if source & 255 else 0
            known = command == COPY or (command != LONG and (lz3 or hal))
            if not known or not (length - 1 if command == BACKWARD else 0) <= source < pos:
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
