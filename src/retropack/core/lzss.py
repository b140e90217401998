"""Parsers for plain LZSS: each token has a flag bit, and is a literal byte or a copy of three bytes or more.

The cheapest path is quicker to find for these formats than `parser` can know. Any tail of a copy is a copy too, and
costs no more, unless it is under three bytes long. So of all the lengths that cost the same, only the greatest two can
be better than the rest.
"""

from functools import partial
from typing import NamedTuple

import cython

from retropack.core.buffers import Bytes, Ints, lazy_ints
from retropack.core.chains import EVERY, Chains, fill_matches
from retropack.core.matches import Window
from retropack.core.threads import each_when_done

FAST_TRIES = 8
FAST_DOUBT = 6  # a hasty search takes a longer match than this without looking ahead
BLOCK = 1 << 16  # the positions whose matches one thread finds at a time; their tables fit in its cache
UNREACHED = 1 << 30


class Grammar(NamedTuple):
    """Copies reach from `nearest` to `farthest` back, which is at most 8,191."""

    nearest: int
    farthest: int
    longest: tuple[int, ...]  # the longest copy that two bytes spell, then three, then four, as far as there are such
    flag_bytes: int = 1  # flags are stored in whole words of this size, 1 or 4

    @property
    def window(self) -> Window:
        return Window(self.nearest, self.farthest, max(self.longest))


class Path(NamedTuple):
    """The first `size` of `tokens` are the parse, each `length << 13 | distance`. A literal has length 1."""

    bits: int
    size: int
    tokens: Ints


def parse(raw: Bytes, grammar: Grammar, goal: str) -> Path:
    """The parse for the goal "smallest" or "fast"."""
    return cheapest(raw, grammar) if goal == "smallest" else greedy(raw, grammar, look_ahead=True, tries=FAST_TRIES)


def greedy(
    raw: Bytes, grammar: Grammar, far: bool = False, look_ahead: bool = False, overlap: bool = True, tries: int = EVERY
) -> Path:
    """Take the longest match at each position, as `Chains` finds it.

    With `look_ahead`, a match gives way to a literal and the match after it, if that one is longer by two or more.
    """
    chains = Chains(raw, grammar.window, far, overlap, tries)
    two_bytes, three_bytes = _tiers(grammar)
    doubt = 0 if not look_ahead else len(raw) if tries == EVERY else FAST_DOUBT
    path = lazy_ints(len(raw))
    tokens = path
    pos = count = payload = 0
    with cython.nogil:
        while pos < len(raw):
            length = chains.search(pos, 2)
            longer = chains.search(pos + 1, length + 1) if 0 < length <= doubt else 0
            if longer or not length:
                tokens[count] = 1 << 13
                count += 1
                payload += 1
                pos += 1
            if length:
                length = max(length, longer)
                tokens[count] = length << 13 | chains.distance
                count += 1
                payload += 2 + (length > two_bytes) + (length > three_bytes)
                pos += length
    return Path(count + 8 * payload, count, path)


@cython.boundscheck(False)  # no match passes the end, and `cost` has lanes for every position and for the end
def cheapest(raw: Bytes, grammar: Grammar, raw_tail: bool = False) -> Path:
    """The parse that makes the fewest bytes. With `raw_tail` it may stop early, and leave the rest at 8 bits a byte.

    Where flags come in words of four bytes, the fewest bits may not give the fewest bytes. So each position has a lane
    for each remainder, modulo 4, of the bytes that the tokens after it take apart from their flags. Within a lane,
    fewer bits never make more bytes.
    """
    size = len(raw)
    path = lazy_ints(size)
    matches = path  # the tokens overwrite it from the start, behind the position that is being read
    two_bytes, three_bytes = _tiers(grammar)
    lanes = grammar.flag_bytes
    cost = lazy_ints(lanes * (size + 1))  # the least bits from each position to the end
    for lane in range(1, lanes):
        cost[lanes * size + lane] = UNREACHED
    for begin in each_when_done(partial(_find_block, raw, grammar.window, path), range(0, size, BLOCK)[::-1]):
        end = min(size, begin + BLOCK)
        with cython.nogil:
            if lanes == 1:  # with a constant, the compiler makes a loop for each
                _weigh(matches, cost, begin, end, 1, two_bytes, three_bytes, raw_tail)
            else:
                _weigh(matches, cost, begin, end, 4, two_bytes, three_bytes, False)
    # Flags that fill no whole word are rounded up to one.
    lane = min([(cost[k] + (8 * k - cost[k]) % (8 * lanes), k) for k in range(lanes)])[1]
    bits = cost[lane]
    pos = count = 0
    with cython.nogil:
        while pos < size and not (raw_tail and cost[pos] == 8 * (size - pos)):
            # Find the token that gave this position its cost, longest first.
            length = max(1, matches[pos] >> 13)
            while True:
                payload = 1 + (length > 1) + (length > two_bytes) + (length > three_bytes)
                after = (lane - payload) & (lanes - 1)
                if length == 1 or cost[lanes * pos + lane] == 1 + 8 * payload + cost[lanes * (pos + length) + after]:
                    break
                length = length - 1 if length > 3 else 1
            matches[count] = length << 13 | matches[pos] & 0x1FFF
            count += 1
            pos += length
            lane = after
    return Path(bits - 8 * (size - pos), count, path)


def _find_block(raw: Bytes, window: Window, matches: Ints, begin: int) -> None:
    fill_matches(raw, window, begin, min(len(raw), begin + BLOCK), matches)


@cython.boundscheck(False)  # as in `cheapest`
def _weigh(
    matches: Ints, cost: Ints, begin: int, end: int, lanes: int, two_bytes: int, three_bytes: int, raw_tail: bool
) -> None:
    size = len(matches)
    for pos in range(end - 1, begin - 1, -1):
        length = matches[pos] >> 13
        for lane in range(lanes):
            best = 9 + cost[lanes * (pos + 1) + ((lane - 1) & (lanes - 1))]
            price = _price(cost, lanes, lane, pos, 3, max(1, min(length, two_bytes)), 2)
            best = min(best, price + (UNREACHED if length < 3 else 0))
            if length > two_bytes:
                best = min(best, _price(cost, lanes, lane, pos, two_bytes + 1, min(length, three_bytes), 3))
                if length > three_bytes:
                    best = min(best, _price(cost, lanes, lane, pos, three_bytes + 1, length, 4))
            cost[lanes * pos + lane] = min(best, 8 * (size - pos)) if raw_tail else best


@cython.boundscheck(False)  # as in `cheapest`
def _price(cost: Ints, lanes: int, lane: int, pos: int, shortest: int, longest: int, payload: int) -> int:
    """The least bits to the end by way of a copy that takes `payload` bytes."""
    landing = lanes * (pos + longest) + ((lane - payload) & (lanes - 1))
    return 1 + 8 * payload + min(cost[landing], cost[landing - (lanes if longest > shortest else 0)])


def _tiers(grammar: Grammar) -> tuple[int, int]:
    """The longest copies in two bytes and in three."""
    return grammar.longest[0], grammar.longest[min(1, len(grammar.longest) - 1)]
