"""Builds a Huffman tree and lays it out as a table in which every node reaches its children."""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints, uint64s


class Tree:
    """Nodes 0-255 are symbols. Node 256 + k joins children[2k] and children[2k + 1]; the last is the root."""

    def __init__(self, counts: Ints) -> None:
        self.children = ints(512)
        self.sizes = ints(512)  # inner nodes at and under each node
        self.leaves = 0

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
                    weight += key >> 9
                keys[leaves + k] = weight << 9 | 256 + k

    def table(self) -> bytearray | None:
        """The table, or None if a node would lie more than 64 pairs before its children.

        The smallest waiting subtree goes first, which keeps few nodes waiting, unless that would make an
        older node miss its deadline.
        """
        result = bytearray((2 * self.leaves + 3) & ~3)
        table = result
        table[0] = len(table) // 2 - 1
        waiting = ints(256)  # node << 9 | its place in the table, oldest first
        waiting[0] = (254 + self.leaves) << 9 | 1
        count = 1
        for pair in range(1, self.leaves):
            chosen = 0
            for k in range(1, count):
                if self.sizes[waiting[k] >> 9] < self.sizes[waiting[chosen] >> 9]:
                    chosen = k
            for k in range(chosen):
                if ((waiting[k] & 511) >> 1) + 64 < pair + 1 + k:
                    chosen = 0
            node = waiting[chosen] >> 9
            place = waiting[chosen] & 511
            count -= 1
            for k in range(chosen, count):
                waiting[k] = waiting[k + 1]
            if pair - (place >> 1) > 64:
                return None
            table[place] = pair - (place >> 1) - 1
            for side in range(2):
                child = self.children[2 * (node - 256) + side]
                if child < 256:
                    table[place] |= 128 >> side
                    table[2 * pair + side] = child
                else:
                    waiting[count] = child << 9 | 2 * pair + side
                    count += 1
        return result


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
    for side in range(2):
        child = (node | 1) + 2 * (table[node] & 63) + 1 + side
        if table[node] & 128 >> side:
            codes[table[child]] = (2 * code + side) << 8 | length + 1
        else:
            _descend(table, codes, child, 2 * code + side, length + 1)
    return 0
