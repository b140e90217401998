"""What a parse costs: method 1's symbols and Huffman codes, and method 2's fixed codes."""

from typing import NamedTuple

import cython

from retropack.codecs.rnc.header import DISTANCE_CODES, DISTANCES, LENGTHS, LONG, RUNS, SYMBOLS, TOKEN_CODES
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints


class Parse(NamedTuple):
    """The token at position p is a copy if lengths[p] is 2 or more, else a literal. Chunks stop at `ends`."""

    lengths: Ints
    distances: Ints
    ends: list[int]
    bits: int  # what the tokens and the chunks cost


def symbol_of(value: int) -> int:
    """Method 1's symbol for a value is the number of its bits."""
    return words.highest_bit(2 * value + 1)


def tally(lengths: Ints, distances: Ints, start: int, end: int, counts: Ints) -> int:
    """Count the symbols of a method 1 chunk, table after table, and return how many literals it has."""
    for k in range(3 * SYMBOLS):
        counts[k] = 0
    literals = 0
    pos = start
    while True:
        run = run_at(lengths, pos, end)
        counts[RUNS * SYMBOLS + symbol_of(run)] += 1
        literals += run
        pos += run
        if pos == end:
            return literals
        counts[DISTANCES * SYMBOLS + symbol_of(distances[pos] - 1)] += 1
        counts[LENGTHS * SYMBOLS + symbol_of(lengths[pos] - 2)] += 1
        pos += lengths[pos]


def choose_codes(counts: Ints, widths: bytearray) -> int:
    """Fill in the lengths of the best codes, with ProPack's ties. Return the chunk's bits, without its literals."""
    weights = cython.declare(cython.int[16])
    groups = cython.declare(cython.int[16])
    bits = 16  # the count of runs
    for table in range(3):
        first = SYMBOLS * table
        used = size = 0
        for symbol in range(SYMBOLS):
            weights[symbol], groups[symbol] = counts[first + symbol], symbol
            used += weights[symbol] > 0
            size = symbol + 1 if weights[symbol] else size
        for symbol in range(SYMBOLS):
            widths[first + symbol] = used == 1 and weights[symbol] > 0
        for _ in range(used - 1):
            least = second = -1
            for symbol in range(size):
                if weights[symbol] and (least < 0 or weights[symbol] < weights[least]):
                    least, second = symbol, least
                elif weights[symbol] and (second < 0 or weights[symbol] < weights[second]):
                    second = symbol
            weights[least] += weights[second]
            weights[second] = 0
            for symbol in range(size):
                if groups[symbol] == least or groups[symbol] == second:
                    groups[symbol] = least
                    widths[first + symbol] += 1
        bits += 5 + 4 * size
        for symbol in range(size):
            bits += counts[first + symbol] * (widths[first + symbol] + max(0, symbol - 1))
    return bits


def assign_codes(widths: Bytes, first: int, codes: Ints) -> bool:
    """Give a table its canonical codes, each with the bit that is read first lowest. Return whether they all fit."""
    following = cython.declare(cython.int[16])  # the next code of each length
    for width in range(16):
        following[width] = 0
    for index in range(first, first + SYMBOLS):
        following[widths[index] & 15] += 1
    code = 0
    for width in range(1, 16):
        code, following[width] = 2 * code + following[width], 2 * code
    for index in range(first, first + SYMBOLS):
        width = widths[index] & 15
        turned = 0
        for k in range(width):
            turned = turned << 1 | following[width] >> k & 1
        codes[index] = turned
        following[width] += 1
    return code <= 1 << 15


def chunk_bits(lengths: Ints, distances: Ints, start: int, end: int, method: int) -> int:
    if method == 1:
        counts = ints(3 * SYMBOLS)
        literals = tally(lengths, distances, start, end, counts)
        return 8 * literals + choose_codes(counts, bytearray(3 * SYMBOLS))
    bits = 4 + 8 + 1  # the end of the chunk
    pos = start
    while pos < end:
        run = run_at(lengths, pos, end)
        pos += run
        while run:
            step = next_literals(run)
            bits += 8 * step + (1 if step == 1 else 5 + 4)
            run -= step
        if pos < end:
            bits += copy_bits(lengths[pos], distances[pos])
            pos += lengths[pos]
    return bits


def copy_bits(length: int, distance: int) -> int:
    """What a copy costs in method 2."""
    bits = words.highest_bit(TOKEN_CODES[min(length, LONG)]) + (8 if length >= LONG else 0) + 8
    return bits + (words.highest_bit(DISTANCE_CODES[(distance - 1) >> 8]) if length > 2 else 0)


def run_at(lengths: Ints, start: int, end: int) -> int:
    pos = start
    while pos < end and lengths[pos] < 2:
        pos += 1
    return pos - start


def next_literals(run: int) -> int:
    """How many of a run's literals method 2 writes next. This is ProPack's way, and no other is cheaper."""
    return 1 if run < 12 or run & 3 else min(run, 72)
