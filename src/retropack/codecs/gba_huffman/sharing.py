"""Searches for a table in which bytes serve both as nodes and as symbols.

Only a parent's flags say whether a byte is a node or a symbol, so one pair of bytes can have two parents that read it
differently. That saves a pair whenever the bytes of two nodes equal two symbols still to be placed. The code lengths
stay those of the Huffman tree. The table is built back to front, many times, with different pseudo-random choices.
"""

import cython

from retropack.codecs.gba_huffman import tree
from retropack.core.buffers import Ints, ints, uint64s

EFFORT = 250_000  # attempts times symbols, so that every table takes about as long


def shared_table(codes: Ints) -> bytearray | None:
    """The shortest table found for symbols with the lengths of `codes`; None if no attempt could be laid out."""
    search = _Search(codes)
    attempts = EFFORT // max(16, sum([code != 0 for code in codes]))
    best = None
    for _ in range(attempts):
        with cython.nogil:
            complete = search.attempt()
        if complete and (best is None or 2 * search.pairs + 2 < len(best)):
            best = search.table()
    if best is not None:
        best += bytes(-len(best) & 3)
        best[0] = len(best) // 2 - 1
    return best


class _Search:
    def __init__(self, codes: Ints) -> None:
        self.codes = codes
        self.state = 1
        self.unplaced = ints(256)  # each symbol's code length, or 0 once it is in the table
        self.queue = uint64s(256)  # length << 24 | worth << 8 | symbol, in order
        self.cursor = ints(64)  # by length: how far its part of the queue is used up
        self.left = ints(64)  # by length: symbols not yet placed
        # Subtrees that lack a parent, oldest first: their depth, the pair of their children, and their leaf flags.
        self.depths = ints(256)
        self.children = ints(256)
        self.flags = ints(256)
        self.waiting = 0
        self.hits = ints(256)
        self.entries = bytearray(512)
        self.pairs = 0

    def attempt(self) -> bool:
        self._shuffle()
        pool = 2 + self._random(1 + self._random(60))
        patience = 8 + self._random(54)
        any_order = self._random(2)
        while not (self.waiting and self.depths[0] == 0):
            age = self.pairs - self.children[0] if self.waiting else 0
            if age > 64:
                return False
            if age > patience:
                self._serve(0)
            elif not (self._share() or (self.waiting < pool and self._pair_symbols())):
                self._serve(self._random(self.waiting) if any_order else 0)
        return True

    def table(self) -> bytearray:
        table = bytearray((0, self._value(0)))
        for pair in range(self.pairs - 1, -1, -1):
            table.extend((self.entries[2 * pair], self.entries[2 * pair + 1]))
        return table

    def _random(self, limit: int) -> int:
        self.state = self.state * 48271 % 2147483647
        return self.state % limit

    def _shuffle(self) -> None:
        """Start an attempt. Symbols whose values nodes often have (small offsets, equal flags) are placed last."""
        self.waiting = self.pairs = 0
        for flags in range(4):
            self.hits[flags] = self._random(256 if flags == 3 else 128)
        slope = self._random(4)
        noise = 1 + self._random(64)
        count = 0
        for symbol in range(256):
            length = self.codes[symbol] & 255
            self.unplaced[symbol] = length
            if length:
                worth = self.hits[symbol >> 6] + slope * (63 - (symbol & 63)) + self._random(noise)
                self.queue[count] = length << 24 | worth << 8 | symbol
                count += 1
        tree.sort_keys(self.queue, count)
        for length in range(64):
            self.left[length] = 0
        for k in range(count - 1, -1, -1):
            self.cursor[self.queue[k] >> 24] = k
            self.left[self.queue[k] >> 24] += 1

    def _value(self, k: int) -> int:
        """The byte that waiting subtree k has as a node in the next pair."""
        return self.flags[k] | (self.pairs - self.children[k] - 1) & 63

    def _next_symbol(self, length: int) -> int:
        """The queue's entry for the unplaced symbol of that length that is least worth keeping."""
        while not self.unplaced[self.queue[self.cursor[length]] & 255]:
            self.cursor[length] += 1
        return self.queue[self.cursor[length]] & 0xFFFFFF

    def _take_symbol(self, symbol: int) -> int:
        self.left[self.unplaced[symbol]] -= 1
        self.unplaced[symbol] = 0
        return symbol

    def _take_node(self, k: int) -> int:
        value = self._value(k)
        self.waiting -= 1
        for later in range(k, self.waiting):
            self.depths[later] = self.depths[later + 1]
            self.children[later] = self.children[later + 1]
            self.flags[later] = self.flags[later + 1]
        return value

    def _place(self, first: int, second: int) -> None:
        self.entries[2 * self.pairs] = first
        self.entries[2 * self.pairs + 1] = second
        self.pairs += 1

    def _adopt(self, depth: int, flags: int) -> None:
        """Give the pair just placed, whose entries are at `depth`, a parent."""
        self.depths[self.waiting] = depth - 1
        self.children[self.waiting] = self.pairs - 1
        self.flags[self.waiting] = flags
        self.waiting += 1

    def _share(self) -> bool:
        count = 0
        for j in range(self.waiting):
            second = self._value(j)
            if not self.unplaced[second]:
                continue
            for hit in range(count):
                i = self.hits[hit]
                first = self._value(i)
                node_i, node_j = self.depths[i], self.depths[j]
                symbol_i, symbol_j = self.unplaced[first], self.unplaced[second]
                # One parent sees two nodes and the other two symbols, or each sees one of each.
                straight = node_i == node_j and symbol_i == symbol_j
                if first != second and (straight or (node_i == symbol_j and node_j == symbol_i)):
                    self._take_node(j)
                    self._take_node(i)
                    self._place(self._take_symbol(first), self._take_symbol(second))
                    self._adopt(node_i, 0 if straight else 0x40)
                    self._adopt(symbol_i, 0xC0 if straight else 0x80)
                    return True
            self.hits[count] = j
            count += 1
        return False

    def _pair_symbols(self) -> bool:
        best = 0
        for length in range(1, 36):
            if self.left[length] >= 2 and (not best or self._next_symbol(length) < self._next_symbol(best)):
                best = length
        if best:
            self._join(best, -1, -1)
        return best > 0

    def _serve(self, chosen: int) -> None:
        """Give a waiting subtree a sibling. If its depth has none, join two deeper entries, so that one will arise."""
        depth = self.depths[chosen]
        while True:
            first = second = -1
            for k in range(self.waiting - 1, -1, -1):
                if self.depths[k] == depth:
                    second = first
                    first = k
            if (first >= 0) + (second >= 0) + self.left[depth] >= 2:
                break
            depth += 1
        self._join(depth, first, second)

    def _join(self, depth: int, i: int, j: int) -> None:
        """Place waiting subtrees i < j as siblings; for -1, a symbol."""
        second = self._take_node(j) if j >= 0 else self._take_symbol(self._next_symbol(depth) & 255)
        first = self._take_node(i) if i >= 0 else self._take_symbol(self._next_symbol(depth) & 255)
        if i >= 0 > j and self._random(2):
            self._place(second, first)
            self._adopt(depth, 0x80)
        else:
            self._place(first, second)
            self._adopt(depth, (0x80 if i < 0 else 0) | (0x40 if j < 0 else 0))
