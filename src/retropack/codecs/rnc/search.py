"""Chooses the tokens for `smallest` and `fast`.

Method 2 is a shortest path, and exactly minimal. In method 1 the best tokens depend on the Huffman codes and the codes
on the tokens, so it improves each in turn, from several starts. That is small, but not a proved minimum.
"""

import cython

from retropack.codecs.rnc import codes
from retropack.codecs.rnc.codes import Parse
from retropack.codecs.rnc.header import DISTANCES, LENGTHS, LONG, LONGEST_FIXED, LONGEST_RUN, RUNS, SYMBOLS
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.matches import Window, find_matches

FIXED_WINDOWS = [Window(1, 256 << row, LONGEST_FIXED) for row in range(5)]
# What a copy costs in method 2: a row of lengths up to LONG for each window.
FIXED_BITS = bytes([codes.copy_bits(length, window.farthest) for window in FIXED_WINDOWS for length in range(16)])

# Method 1 has a window for each distance symbol, since a far one may have the shorter code.
WINDOWS = [Window((1 << symbol >> 1) + 1, 1 << symbol, LONGEST_RUN) for symbol in range(16)]
# The code lengths that a search starts from: for runs, for distances and for lengths.
STARTS = (
    bytes([*range(1, 17), *[4] * 16, *range(1, 17)]),
    bytes([*[2] * 4, *range(3, 15), *[3] * 16, *[2] * 4, *range(3, 15)]),
    bytes([*range(1, 17), *[6] * 16, 6, 3, 1, 2, *range(3, 15)]),
)
MOST_ROUNDS = 8
MOST_RUNS = 0xFFFF  # in a chunk
NEVER = 1 << 28
EVERY_LENGTH = 17  # longer copies are tried only at their full length and where their symbol changes


@cython.boundscheck(False)  # matches stop at the end of the input, and the table of costs has room for a block more
def parse_fixed(raw: Bytes) -> Parse:
    """`core.parser` would need 33 rules for this, and three times as long."""
    size = len(raw)
    reach, found = find_matches(raw, FIXED_WINDOWS)
    parse = Parse(ints(size), ints(size), [size], 0)
    lengths, distances = parse.lengths, parse.distances
    cost, links = ints(size + 73), ints(size + 1)
    for pos in range(size + 1, size + 73):
        cost[pos] = NEVER
    links[size] = size + 1
    with cython.nogil:
        for pos in range(size - 1, -1, -1):
            best = 1 + 8 + cost[pos + 1]
            for block in range(3, 19):  # 12 to 72 literals
                best = min(best, 5 + 4 + 32 * block + cost[pos + 4 * block])
            best_length = best_row = 0
            # A longer copy never costs less, so it need end only where the rest is cheaper than at any nearer place.
            landing = pos + (2 if reach[pos] >= 2 else 3)
            while landing - pos <= reach[4 * size + pos]:
                length = landing - pos
                row = 0
                for nearer in range(4):
                    row += reach[nearer * size + pos] < length
                price = FIXED_BITS[16 * row + min(length, LONG)] + cost[landing]
                best_length = length if price < best else best_length
                best_row = row if price < best else best_row
                best = min(best, price)
                landing = links[landing]
            cost[pos], lengths[pos], distances[pos] = best, best_length, found[best_row * size + pos]
            _link(cost, links, pos)
        _clear_blocks(cost, lengths)
    return parse._replace(bits=cost[0] + 4 + 8 + 1)


def _clear_blocks(cost: Ints, lengths: Ints) -> int:
    """Along the path, make literals of all the bytes that a block covers."""
    pos = 0
    while pos < len(lengths):
        step = max(1, lengths[pos])
        if step == 1 and cost[pos] != 1 + 8 + cost[pos + 1]:
            step = 12
            while cost[pos] != 5 + 4 + 8 * step + cost[pos + step]:
                step += 4
            for inside in range(pos, pos + step):
                lengths[inside] = 0
        pos += step
    return 0


@cython.boundscheck(False)  # the loop stops at the end of the links, and there are no fewer costs
def _link(cost: Ints, links: Ints, pos: int) -> None:
    """Link `pos` to the next cheaper position, or to one past the end."""
    other = pos + 1
    while other < len(links) and cost[other] >= cost[pos]:
        other = links[other]
    links[pos] = other


def parse_huffman(raw: Bytes, thorough: bool) -> Parse:
    size = len(raw)
    lengths, distances = ints(size), ints(size)
    pieces = -(-size // LONGEST_RUN)
    edges = [size * k // pieces for k in range(pieces + 1)]
    for k in range(pieces):
        start, end = edges[k], edges[k + 1]
        search = _Search(raw, start, end)
        for widths in STARTS if thorough else STARTS[:1]:
            search.refine(widths, MOST_ROUNDS if thorough else 2)
        lengths[start:end], distances[start:end] = search.best
    return _join(lengths, distances, edges)


def _join(lengths: Ints, distances: Ints, edges: list[int]) -> Parse:
    """Make one chunk of neighbouring pieces wherever a second set of tables does not pay for itself."""
    ends: list[int] = []
    start = total = bits = 0
    for k in range(1, len(edges)):
        alone = codes.chunk_bits(lengths, distances, edges[k - 1], edges[k], 1)
        joined = NEVER
        if ends and _fits_a_chunk(lengths, start, edges[k]):
            joined = codes.chunk_bits(lengths, distances, start, edges[k], 1)
        if joined <= bits + alone:
            ends[len(ends) - 1], bits = edges[k], joined
        else:
            ends.append(edges[k])
            start, total, bits = edges[k - 1], total + bits, alone
    return Parse(lengths, distances, ends, total + bits)


def _fits_a_chunk(lengths: Ints, pos: int, end: int) -> bool:
    for _ in range(MOST_RUNS):
        run = codes.run_at(lengths, pos, end)
        pos += run
        if run > LONGEST_RUN or pos == end:
            return run <= LONGEST_RUN
        pos += lengths[pos]
    return False


class _Search:
    """The search for one piece of method 1. Positions count from the piece's start.

    `before_run[p]` is the cost from p on if a literal run comes next, and `before_copy[p]` if a copy does. The
    latter has 8 bits added for each position, so that it also compares the places where a run may end.
    """

    def __init__(self, raw: Bytes, start: int, end: int) -> None:
        base = max(0, start - (1 << 15))
        self.size = end - start
        self.history = start - base
        self.reach, self.found = find_matches(raw[base:end], WINDOWS)
        self.before_run, self.before_copy = ints(self.size + 1), ints(self.size + 1)
        self.links = ints(self.size + 1)  # the next place where a run ends more cheaply
        self.runs, self.copies = ints(self.size + 1), ints(self.size + 1)
        self.prices, self.counts = ints(3 * SYMBOLS), ints(3 * SYMBOLS)
        self.rows = ints(SYMBOLS)
        self.bits = NEVER
        self.best = (ints(0), ints(0))

    def refine(self, start: Bytes, rounds: int) -> None:
        """From the given code lengths, find tokens and then codes until the size stops falling."""
        widths = bytearray(start)
        last = NEVER
        for _ in range(rounds):
            self._set_prices(widths)
            tokens = ints(self.size), ints(self.size)
            lengths, distances = tokens
            with cython.nogil:
                self._find_path()
                self._follow(lengths, distances)
                literals = codes.tally(lengths, distances, 0, self.size, self.counts)
            bits = 8 * literals + codes.choose_codes(self.counts, widths)
            if bits < self.bits:
                self.bits, self.best = bits, tokens
            if bits >= last:
                break
            last = bits

    def _set_prices(self, widths: Bytes) -> None:
        """A symbol costs its code and its extra bits. One without a code is given a little more than the longest."""
        for first in range(0, 3 * SYMBOLS, SYMBOLS):
            unused = max(3, max(widths[first : first + SYMBOLS]) + 1)
            for symbol in range(SYMBOLS):
                self.prices[first + symbol] = (widths[first + symbol] or unused) + max(0, symbol - 1)
        order = sorted([(self.prices[DISTANCES * SYMBOLS + symbol], symbol) for symbol in range(SYMBOLS)])
        for k in range(SYMBOLS):
            self.rows[k] = order[k][1]

    @cython.boundscheck(False)  # matches stop at the end of the piece, and so do the runs that are tried
    def _find_path(self) -> None:
        size = self.size
        for pos in range(size, -1, -1):
            self.before_copy[pos] = 8 * pos + (self._best_copy(pos) if pos < size else 0)
            _link(self.before_copy, self.links, pos)
            best, best_run = 2 * NEVER, 0
            landing = pos
            while landing <= size:
                run = landing - pos
                price = self._price(RUNS, run) + self.before_copy[landing]
                best_run = run if price < best else best_run
                best = min(best, price)
                # Among the short runs a longer one may have the cheaper code, so each of them is tried.
                landing = landing + 1 if run < 4 else self.links[landing]
            self.before_run[pos] = best - 8 * pos
            self.runs[pos] = best_run

    @cython.boundscheck(False)  # the table has a row for each symbol, and matches stop at the end of the piece
    def _best_copy(self, pos: int) -> int:
        """Each length is tried with the cheapest distance symbol that reaches it."""
        best, choice = NEVER, 0
        covered = 1
        for k in range(SYMBOLS):
            row = self.rows[k]
            reach = self.reach[row * (self.history + self.size) + self.history + pos]
            while covered < reach:
                covered += 1
                if EVERY_LENGTH < covered < reach - 2:
                    covered = min(reach - 2, (2 << words.highest_bit(covered - 2)) + 1)
                price = self.prices[DISTANCES * SYMBOLS + row] + self._price(LENGTHS, covered - 2)
                price += self.before_run[pos + covered]
                choice = covered << 4 | row if price < best else choice
                best = min(best, price)
        self.copies[pos] = choice
        return best

    @cython.boundscheck(False)  # no value is above LONGEST_RUN, which has the last symbol
    def _price(self, table: int, value: int) -> int:
        return self.prices[table * SYMBOLS + words.highest_bit(2 * value + 1)]

    def _follow(self, lengths: Ints, distances: Ints) -> int:
        pos = self.runs[0]
        while pos < self.size:
            length, row = self.copies[pos] >> 4, self.copies[pos] & 15
            lengths[pos] = length
            distances[pos] = self.found[row * (self.history + self.size) + self.history + pos]
            pos += length + self.runs[pos + length]
        return 0
