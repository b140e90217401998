"""Builds a Huffman tree and lays it out as a table in which every node reaches its children."""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints, uint64s


class Tree:
    """Nodes 0-255 are symbols. Node 256 + k joins children[2k] and children[2k + 1]; the last is the root."""

    def __init__(self, counts: Ints) -> None:
        self.children = ints(512)
        self.sizes = ints(512)  # inner nodes at and under each node
        self.weights = ints(512)
        self.leaves = 0
        # While a table is laid out: the inner nodes in it whose children are not, each as node << 9 | its place.
        self.waiting = ints(256)
        self.waiting_count = 0
        self.next_pair = 0
        self._grow(counts)

    def _grow(self, counts: Ints) -> None:
        keys = uint64s(512)  # weight << 9 | node: the leaves in order, then the inner nodes as they are made
        with cython.nogil:
            leaves = 0
            for symbol in range(len(counts)):
                if counts[symbol]:
                    keys[leaves] = words.shift_left(counts[symbol], 9) | symbol
                    leaves += 1
            while leaves < 2:  # the root cannot be a symbol, so a lone one gets an unused sibling
                keys[leaves] = (keys[0] & 1) ^ leaves
                leaves += 1
            sort_keys(keys, leaves)
            self.leaves = leaves
            leaf = 0
            inner = leaves
            for k in range(leaves - 1):
                weight = 0
                self.sizes[256 + k] = 1
                for side in range(2):
                    if leaf < leaves and (inner == leaves + k or keys[leaf] < keys[inner]):
                        key = keys[leaf]
                        leaf += 1
                    else:
                        key = keys[inner]
                        inner += 1
                    self.children[2 * k + side] = key & 511
                    self.sizes[256 + k] += self.sizes[key & 511]
                    self.weights[key & 511] = key >> 9
                    weight += key >> 9
                keys[leaves + k] = weight << 9 | 256 + k

    def table(self) -> bytearray | None:
        """The table, or None if a node would lie more than 64 pairs before its children.

        The smallest waiting subtree goes first, which keeps few nodes waiting, unless that would put the
        children of an older node out of its reach.
        """
        result = self._start_table()
        table = result
        while self.waiting_count:
            chosen = 0
            for k in range(1, self.waiting_count):
                if self._size(k) < self._size(chosen):
                    chosen = k
            for k in range(chosen):
                if self._age(k) + k >= 64:
                    chosen = 0
            if not self._place_children(table, chosen):
                return None
        return result

    def original_table(self, heavy_first: bool) -> bytearray | None:
        """The same as Nintendo's tool lays it out: whole subtrees breadth-first, where that delays no node too long."""
        if not self.weights[self.children[0]]:  # a lone symbol is its own sibling
            self.children[0] = self.children[1]
        for k in range(0, 2 * self.leaves - 2, 2):
            if heavy_first and self.weights[self.children[k]] < self.weights[self.children[k + 1]]:
                self.children[k], self.children[k + 1] = self.children[k + 1], self.children[k]
        result = self._start_table()
        table = result
        while self.waiting_count:
            room = 64 - self.waiting_count
            for k in range(self.waiting_count):
                room = min(room, 64 - self._age(k) - k)
            chosen = self.waiting_count - 1
            while chosen >= 0 and self._size(chosen) > room:
                chosen -= 1
            others = self.waiting_count - 1
            if chosen >= 0:
                self._place_children(table, chosen)
                while self.waiting_count > others:
                    self._place_children(table, others)
            else:  # the larger waiting node of the oldest pair moves on by one level
                second = others > 0 and self._age(1) == self._age(0) and self._size(1) > self._size(0)
                if not self._place_children(table, second):
                    return None
        return result

    def _start_table(self) -> bytearray:
        table = bytearray((2 * self.leaves + 3) & ~3)
        table[0] = len(table) // 2 - 1
        self.waiting[0] = (254 + self.leaves) << 9 | 1
        self.waiting_count = self.next_pair = 1
        return table

    def _size(self, k: int) -> int:
        return self.sizes[self.waiting[k] >> 9]

    def _age(self, k: int) -> int:
        """How many pairs before the next free one the waiting node lies."""
        return self.next_pair - ((self.waiting[k] & 511) >> 1)

    def _place_children(self, table: bytearray, k: int) -> bool:
        """Put the children of a waiting node in the next pair, unless that is out of its reach."""
        if self._age(k) > 64:
            return False
        node = self.waiting[k] >> 9
        place = self.waiting[k] & 511
        table[place] = self._age(k) - 1
        self.waiting_count -= 1
        for later in range(k, self.waiting_count):
            self.waiting[later] = self.waiting[later + 1]
        for side in range(2):
            child = self.children[2 * (node - 256) + side]
            if child < 256:
                table[place] |= 128 >> side
                table[2 * self.next_pair + side] = child
            else:
                self.waiting[self.waiting_count] = child << 9 | 2 * self.next_pair + side
                self.waiting_count += 1
        self.next_pair += 1
        return True


@cython.boundscheck(False)  # count <= len(keys)
def sort_keys(keys: Ints, count: int) -> None:
    """Shell sort: there are at most 256 keys."""
    gap = 40
    while gap:
        for k in range(gap, count):
            key = keys[k]
            place = k
            while place >= gap and keys[place - gap] > key:
                keys[place] = keys[place - gap]
                place -= gap
            keys[place] = key
        gap //= 3


def read_codes(table: Bytes) -> Ints:
    """Each symbol's code << 8 | length, from a walk of the table as the BIOS would make it."""
    codes = uint64s(256)
    _descend(table, codes, 1, 0, 0)
    return codes


def _descend(table: Bytes, codes: Ints, node: int, code: int, length: int) -> int:
    for side in range(1, -1, -1):  # bit 0 last, so that it wins where both children are one symbol
        child = (node | 1) + 2 * (table[node] & 63) + 1 + side
        if table[node] & 128 >> side:
            codes[table[child]] = (2 * code + side) << 8 | length + 1
        else:
            _descend(table, codes, child, 2 * code + side, length + 1)
    return 0
