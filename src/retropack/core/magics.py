"""Looks for several formats' magics in one pass, which spares a pass for each that an image lacks."""

from collections.abc import Collection

import cython

from retropack.core import words
from retropack.core.buffers import Bytes


@cython.boundscheck(False)  # a word is loaded only where four bytes are left, and its two halves index the table
def magics_in(data: Bytes, step: int, magics: Collection[bytes]) -> set[bytes]:
    """Those of the magics, of three bytes or more, that stand at some multiple of `step` and before the last word."""
    thirds = bytearray(1 << 16)  # by a magic's first two bytes, 1 + the low bits of its third; 255 if there are several
    for magic in magics:
        pair = magic[0] | magic[1] << 8
        thirds[pair] = 255 if thirds[pair] else 1 + (magic[2] & 127)
    missing = set(magics)
    last = len(data) - 4
    at = 0
    while at <= last and missing:
        with cython.nogil:
            while at <= last:
                word = words.load32(data, at)
                third = thirds[word & 0xFFFF]
                if third and (third == 255 or third == 1 + (word >> 16 & 127)):
                    break
                at += step
        for magic in list(missing):
            if bytes(data[at : at + len(magic)]) == magic:
                missing.remove(magic)
        at += step
    return set(magics) - missing
