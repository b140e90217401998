"""The words of an image that could be pointers."""

from array import array
from collections.abc import Collection
from typing import NamedTuple

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints

BLOCK = 1024  # words that are marked at once
ROOM = 8192  # pointers that are gathered at once


class Pointers:
    """The pointer at offset `sites[k]` leads to offset `targets[k]`.

    Noise holds hundreds of thousands of them, so they are kept in arrays and picked from by compiled loops.
    """

    def __init__(self, sites: Ints, targets: Ints) -> None:
        self.sites = sites
        self.targets = targets

    def shifted(self, start: int) -> "Pointers":
        if not start:
            return self
        return Pointers(array("i", [at + start for at in self.sites]), array("i", [at + start for at in self.targets]))

    def without(self, others: "Pointers") -> "Pointers":
        sites = set(others.sites)
        kept = [k for k in range(len(self.sites)) if self.sites[k] not in sites]
        return Pointers(array("i", [self.sites[k] for k in kept]), array("i", [self.targets[k] for k in kept]))

    def to(self, wanted: Collection[int]) -> dict[int, list[int]]:
        """For those of the wanted offsets that something points to, where the pointers are."""
        return _sites_of(self.sites, self.targets, set(wanted))

    def leading_to(self, data: Bytes, first_bytes: Collection[int]) -> set[int]:
        """The targets at which one of these bytes stands."""
        return _targets_at(self.targets, data, bytes([value in first_bytes for value in range(256)]))


class Mention(NamedTuple):
    """A place that spells an offset's address, on a console where most such places do so by chance."""

    site: int
    target: int
    spelling: int = 0  # says where the bank is kept; the entries of one table have the same
    loaded: bool = False  # it is an instruction's operand
    whole: bool = True  # it is a pointer as the platform rewrites them
    disguised: bool = False  # nothing there names the bank as it is, so it counts only as a part of a table


def find_pointers(data: Bytes, step: int, big_endian: bool, base: int, span: int, mask: int, limit: int) -> Pointers:
    """Look at the 32-bit word at each multiple of `step`, and keep those that lie `span` or less from `base` on.

    A word's target is its distance from `base`, less the bits that are not in `mask`. It must be below `limit`.
    """
    sites, targets = array("i"), array("i")
    found = ints(2 * ROOM)
    held = found
    marks = bytearray(BLOCK + 8)
    at = 0
    last = len(data) - 4
    while at <= last:
        count = 0
        with cython.nogil:
            while at <= last and count + BLOCK <= ROOM:
                length = min(BLOCK, (last - at) // step + 1)
                _mark(data, at, length, step, big_endian, base, span - 1, marks)
                for group in range(0, length, 8):
                    eight = words.load64(marks, group)
                    while eight:
                        k = group + (words.lowest_bit(eight) >> 3)
                        eight &= eight - 1
                        word = words.load32(data, at + k * step)
                        held[count] = at + k * step
                        held[ROOM + count] = (words.swap64(word) >> 32 if big_endian else word) - base & mask
                        count += held[ROOM + count] < limit
                at += length * step
        sites += found[:count]
        targets += found[ROOM : ROOM + count]
    return Pointers(sites, targets)


@cython.boundscheck(False)  # the caller asks for BLOCK words at most, all within the data
def _mark(
    data: Bytes, at: int, length: int, step: int, big_endian: bool, base: int, most: int, marks: bytearray
) -> None:
    """Mark with 1 each word that is at most `most` past `base`. The compiler vectorises the usual case."""
    words.store64(marks, length, 0)
    if step == 4 and not big_endian:
        for k in range(length):
            word = words.load32(data, at + 4 * k) - base
            marks[k] = 0 <= word <= most
    else:
        for k in range(length):
            word = words.load32(data, at + step * k)
            word = (words.swap64(word) >> 32 if big_endian else word) - base
            marks[k] = 0 <= word <= most


def find_words(data: Bytes, values: Collection[int]) -> list[int]:
    """The offsets, odd ones too, at which one of these little-endian 16-bit values stands outside a run of one byte."""
    wanted = bytearray(1 << 16)
    for value in values:
        wanted[value] = 1
    found = []
    for at in range(len(data) - 1):
        if wanted[words.load16(data, at)] and not (0 < at < len(data) - 2 and _is_run(words.load32(data, at - 1))):
            found.append(at)
    return found


def _is_run(four: int) -> bool:
    return four >> 8 == four & 0xFFFFFF


def _sites_of(sites: Ints, targets: Ints, wanted: set[int]) -> dict[int, list[int]]:
    likely = bytearray(1 << 16)  # by an offset's low bits, to spare most lookups in the set
    for offset in wanted:
        likely[offset & 0xFFFF] = 1
    found: dict[int, list[int]] = {}
    for k in range(len(targets)):
        if likely[targets[k] & 0xFFFF] and targets[k] in wanted:
            found.setdefault(targets[k], []).append(sites[k])
    return found


def _targets_at(targets: Ints, data: Bytes, wanted: Bytes) -> set[int]:
    found = set()
    for k in range(len(targets)):
        if wanted[data[targets[k]]]:
            found.add(targets[k])
    return found
