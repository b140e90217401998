"""Packs Nemesis streams.

A stretch is as many pixels of one colour as lie in a row, and is written as runs of 1 to 8. A symbol stands for a
run: 8 * colour + length - 1. The best split of the stretches depends on the codes, and the best codes on the split.
Each of the two is solved exactly, in turn, until nothing improves, so the result is good but not always minimal.
"""

import cython

from retropack.codecs.nemesis import TILE
from retropack.codecs.nemesis.original import sega_codes
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.errors import DataError
from retropack.core.streams import Writer

ESCAPED = 13  # the bits of a run that has no code
UNITS = 252  # a code of w bits takes 256 >> w of these, and the escape has the other 4
# The best split of a longer stretch has a run of the length that is cheapest for each pixel.
SHORT = 64


def encode(raw: Bytes, goal: str) -> bytes:
    if not len(raw) or len(raw) % TILE:
        raise DataError(f"the input must be one or more tiles of {TILE} bytes, but it is {len(raw):,} bytes")
    plain, xored = _Packer(raw, False), _Packer(raw, True)
    if goal == "original":
        (plain_size, plain_stream), (xored_size, xored_stream) = plain.pack_as_sega(), xored.pack_as_sega()
        return xored_stream if xored_size < plain_size else plain_stream
    plain_bits, xored_bits = plain.converge(), xored.converge()
    if goal == "smallest":
        hopeful = min(plain_bits, xored_bits) * 9 // 8  # a mode that is further behind does not catch up
        plain_bits = plain.drop_codes() if plain_bits <= hopeful else plain_bits
        xored_bits = xored.drop_codes() if xored_bits <= hopeful else xored_bits
    best = xored if xored_bits < plain_bits else plain
    return best.write(_canonical_codes(best.widths))


def _canonical_codes(widths: Ints) -> dict[int, str]:
    """Codes from 0 upwards, shortest first, which leaves the escape free."""
    codes = {}
    used = 0
    for width, symbol in sorted([(widths[symbol], symbol) for symbol in range(128) if widths[symbol] != ESCAPED]):
        codes[symbol] = f"{used:08b}"[:width]
        used += 256 >> width
    return codes


class _Packer:
    """The search in one of the two modes."""

    def __init__(self, raw: Bytes, xor: bool) -> None:
        self.header = len(raw) // TILE | xor << 15
        self.stretches = ints(2 * len(raw))  # length << 4 | colour
        self.total = 0  # how many there are
        self.tally = ints(16 * (SHORT + 1))  # for each colour, how many stretches have each short length
        self.long_ones = ints(2 * len(raw) // SHORT + 1)  # the other stretches, and then a 0
        self.widths = ints(128)  # the bits of each symbol
        self.counts = ints(128)  # how often the split uses it
        self.first_run = ints(16 * (SHORT + 1))  # for each colour and short length, the best split's first run
        self.best_run = ints(16)
        self.savings = ints((128 + 16 + 1) * 256)
        for symbol in range(128):
            self.widths[symbol] = ESCAPED
        self._find_stretches(raw, xor)

    def _find_stretches(self, raw: Bytes, xor: bool) -> int:
        total = 0
        colour = raw[0] >> 4
        for pixel in range(2 * len(raw)):
            pos = pixel >> 1
            pair = raw[pos] ^ raw[pos - 4] if xor and pos >= 4 else raw[pos]
            previous, colour = colour, pair & 15 if pixel & 1 else pair >> 4
            total += colour != previous
            self.stretches[total] = (self.stretches[total] | colour) + 16
        self.total = total + 1
        longs = 0
        for index in range(self.total):
            stretch = self.stretches[index]
            if stretch >> 4 <= SHORT:
                self.tally[(stretch & 15) * (SHORT + 1) + (stretch >> 4)] += 1
            else:
                self.long_ones[longs] = stretch
                longs += 1
        return 0

    def pack_as_sega(self) -> tuple[int, bytes]:
        """The whole bytes needed, and the stream, which has one more if the bits end on a byte."""
        self._split()  # without codes, this cuts eights and a rest
        codes = sega_codes(list(self.counts))
        for symbol, code in codes.items():
            self.widths[symbol] = len(code)
        stream = self.write(codes)
        return len(stream), stream if self._bits() & 7 else stream + b"\0"

    def converge(self) -> int:
        """Improve the split and the codes in turn, and return the bits of the table and the body."""
        with cython.nogil:
            self._split()
            while True:
                _choose_widths(self.counts, self.widths, self.savings)
                bits = self._bits()
                self._split()
                if self._bits() >= bits:
                    break
        return bits

    def drop_codes(self) -> int:
        """Try doing without each code for several pixels, which can lead to a better split. Returns the bits."""
        bits = self._bits()
        kept = ints(128)
        turn = last_gain = 0
        while turn < last_gain + 7 * 16:  # round and round, longest runs first, until no code is worth dropping
            symbol = 8 * (turn & 15) + 7 - (turn >> 4) % 7
            turn += 1
            if self.widths[symbol] != ESCAPED:
                kept[:] = self.widths
                self.widths[symbol] = ESCAPED
                trial = self.converge()
                if trial < bits:
                    bits, last_gain = trial, turn
                else:
                    self.widths[:] = kept
        self._split()
        return bits

    def _bits(self) -> int:
        bits = 0
        for colour in range(16):
            codes = 0
            for symbol in range(8 * colour, 8 * colour + 8):
                codes += self.widths[symbol] != ESCAPED
                bits += self.widths[symbol] * self.counts[symbol]
            bits += 16 * codes + (8 if codes else 0)
        return bits

    def _split(self) -> int:
        """Find the cheapest runs for every stretch, the longest first on ties, and count them."""
        cost = cython.declare(cython.int[65])
        waiting = cython.declare(cython.int[1040])  # like `tally`, for what is left to split
        for index in range(16 * (SHORT + 1)):
            waiting[index] = self.tally[index]
        for colour in range(16):
            best = 8
            for run in range(8, 0, -1):
                self.counts[8 * colour + run - 1] = 0
                if self.widths[8 * colour + run - 1] * best < self.widths[8 * colour + best - 1] * run:
                    best = run
            self.best_run[colour] = best
        index = 0
        while self.long_ones[index]:
            colour, length = self.long_ones[index] & 15, self.long_ones[index] >> 4
            best = self.best_run[colour]
            runs = (length - SHORT + best - 1) // best
            self.counts[8 * colour + best - 1] += runs
            waiting[colour * (SHORT + 1) + length - runs * best] += 1
            index += 1
        for colour in range(16):
            row = colour * (SHORT + 1)
            longest = SHORT
            while longest and not waiting[row + longest]:
                longest -= 1
            cost[0] = 0
            for length in range(1, longest + 1):
                low = 1 << 30
                for run in range(min(8, length), 0, -1):
                    price = self.widths[8 * colour + run - 1] + cost[length - run]
                    best = run if price < low else best
                    low = min(low, price)
                cost[length] = low
                self.first_run[row + length] = best
            for length in range(longest, 0, -1):
                run = self.first_run[row + length]
                self.counts[8 * colour + run - 1] += waiting[row + length]
                waiting[row + length - run] += waiting[row + length]
        return 0

    def write(self, codes: dict[int, str]) -> bytes:
        out = Writer(self._bits() + 24)
        out.big_word(self.header)
        values = ints(128)
        colour = -1
        for symbol in range(128):
            values[symbol] = 0x1F80 | (symbol & 7) << 4 | symbol >> 3
            if symbol in codes:
                values[symbol] = int(codes[symbol], 2)
                if colour != symbol >> 3:
                    colour = symbol >> 3
                    out.byte(0x80 | colour)
                out.byte((symbol & 7) << 4 | self.widths[symbol])
                out.byte(values[symbol])
        out.byte(0xFF)
        with cython.nogil:
            for index in range(self.total):
                colour, length = self.stretches[index] & 15, self.stretches[index] >> 4
                while length:
                    run = self.best_run[colour] if length > SHORT else self.first_run[colour * (SHORT + 1) + length]
                    out.bits(values[8 * colour + run - 1], self.widths[8 * colour + run - 1])
                    length -= run
        return out.finish()


@cython.boundscheck(False)  # `savings` has a row of 256 for each symbol and each colour, and one to start from
def _choose_widths(counts: Ints, widths: Ints, savings: Ints) -> None:
    """Set the widths that are best for the counts.

    This is a knapsack, in which a row has the most bits that codes can save for each number of units. Each symbol adds
    a row, and then its colour adds one that either pays for the colour's byte in the table or leaves its codes out.
    """
    starts = cython.declare(cython.int[17])  # the row that each colour starts from
    row = starts[0] = 0
    for colour in range(16):
        for symbol in range(8 * colour, 8 * colour + 8):
            widths[symbol] = ESCAPED
            if counts[symbol] > 1:  # a single run never pays for a code
                _raise_row(savings, row + 256, row, 0, 0, True)
                for width in range(1, 9):
                    gain = (ESCAPED - width) * counts[symbol] - 16
                    if gain > 0:
                        _raise_row(savings, row + 256, row, 256 >> width, gain, False)
                row += 256
        _raise_row(savings, row + 256, row, 0, -8, True)
        _raise_row(savings, row + 256, starts[colour], 0, 0, False)
        row += 256
        starts[colour + 1] = row
    units = UNITS
    for colour in range(15, -1, -1):
        if savings[starts[colour + 1] + units] == savings[starts[colour] + units]:
            continue
        row = starts[colour + 1] - 256
        for symbol in range(8 * colour + 7, 8 * colour - 1, -1):
            if counts[symbol] > 1:
                saved = savings[row + units]
                row -= 256
                if saved > savings[row + units]:
                    width = 8
                    while savings[row + units - (256 >> width)] + (ESCAPED - width) * counts[symbol] - 16 != saved:
                        width -= 1
                    widths[symbol] = width
                    units -= 256 >> width


@cython.boundscheck(False)  # as above
def _raise_row(savings: Ints, row: int, source: int, size: int, gain: int, fresh: bool) -> None:
    """Offer a row what the row `source` saves with `size` units fewer, plus `gain`. A fresh row takes it all."""
    for units in range(UNITS + 1 - size):
        offer = savings[source + units] + gain
        savings[row + size + units] = offer if fresh else max(offer, savings[row + size + units])
