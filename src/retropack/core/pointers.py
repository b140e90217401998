"""Finds the words of an image that could be pointers."""

from array import array

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints


@cython.boundscheck(False)  # whole words inside the image
def find_pointers(data: Bytes, base: int, targets: Bytes) -> Ints:
    """Offsets of the aligned words that hold `base` plus an aligned offset whose bit is set in `targets`."""
    found = array("i")
    limit = min(len(data), 32 * len(targets), 1 << 25)
    for at in range(0, min(len(data), 1 << 25) - 3, 4):
        target = words.load32(data, at) - base
        if 0 <= target < limit and not target & 3 and targets[target >> 5] >> (target >> 2 & 7) & 1:
            found.append(at)
    return found
