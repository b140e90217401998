"""The words of an image that could be pointers."""

from array import array
from collections.abc import Collection
from typing import NamedTuple

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints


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


@cython.boundscheck(False)  # `count` stays below `room`, and a word is loaded only where four bytes are left
def find_pointers(data: Bytes, step: int, big_endian: bool, base: int, span: int, mask: int, limit: int) -> Pointers:
    """Look at the 32-bit word at each multiple of `step`, and keep those that lie `span` or less from `base` on.

    A word's target is its distance from `base`, less the bits that are not in `mask`. It must be below `limit`.
    """
    sites, targets = array("i"), array("i")
    room = 4096
    found = ints(2 * room)
    held = found
    at = 0
    last = len(data) - 4
    while at <= last:
        count = 0
        with cython.nogil:
            while at <= last and count < room:
                word = words.load32(data, at)
                distance = (words.swap64(word) >> 32 if big_endian else word) - base
                # Every word is written and only some are counted, since in noise a branch would often be mispredicted.
                held[count] = at
                held[room + count] = distance & mask
                count += (distance >= 0) & (distance < span) & (distance & mask < limit)
                at += step
        sites += found[:count]
        targets += found[room : room + count]
    return Pointers(sites, targets)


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
