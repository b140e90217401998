"""The Nintendo 64. Games find their data through tables of their own, so nothing is ever moved. See docs/n64.md."""

import operator
import struct
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import accumulate, cycle
from typing import NamedTuple

from retropack.core.buffers import Bytes
from retropack.platforms.platform import Platform

MAGIC = b"\x80\x37\x12\x40"
# The first bytes of a v64 and of an n64 file, and the size of the groups of bytes that each has reversed.
REVERSED = {b"\x37\x80\x40\x12": 2, b"\x40\x12\x37\x80": 4}
CHECKSUM = slice(0x10, 0x18)
BOOT_TABLE = slice(0x750, 0x850)
SUMMED = slice(0x1000, 0x101000)
BUS = 0x10000000  # the cartridge's physical address, which the processor also sees through its two windows
CACHED, UNCACHED = 0x80000000, 0xA0000000
WORD = 0xFFFFFFFF


class Chip(NamedTuple):
    """How the boot code for one kind of CIC, the cartridge's lock-out chip, sums the program."""

    seed: int
    fold: Callable[[int, int, int], int]  # three of its registers into one word of the checksum
    reads_boot_code: bool = False


CHIPS = (
    Chip(0xF8CA4DDC, lambda x, y, z: x ^ y ^ z),  # 6101, 6102, 7101 and 7102
    Chip(0xA3886759, lambda x, y, z: (x ^ y) + z),  # 6103 and 7103
    Chip(0xDF26F436, lambda x, y, z: x ^ y ^ z, reads_boot_code=True),  # 6105 and 7105
    Chip(0x1FEA617A, lambda x, y, z: x * y + z),  # 6106 and 7106
)


class Nintendo64(Platform):
    name = "n64"
    formats = ("yaz0", "yay0", "mio0")
    layouts = ("n64-rgba16", "n64-ci4", "n64-ci8", "n64-i4", "n64-i8", "n64-ia8", "n64-ia16", "n64-rgba32")
    screen = (320, 240)
    bitmaps = ("n64-rgba16", "n64-rgba32")
    header = range(0x40)
    title = range(0x20, 0x34)
    alignment = 2
    largest = 64 << 20
    clears_slots = True

    def score(self, rom: memoryview) -> int:
        return 10 if len(rom) >= self.header.stop and rom[:4] == MAGIC else 0

    def straightened(self, file: memoryview) -> memoryview:
        group = REVERSED.get(bytes(file[:4]))
        return memoryview(_reversed(bytes(file), group)) if group else file

    def as_given(self, data: bytes, file: memoryview) -> bytes:
        group = REVERSED.get(bytes(file[:4]))
        return _reversed(data, group) if group else data

    def address(self, offset: int) -> int | None:
        return UNCACHED + BUS + offset if 0 <= offset < self.largest else None

    def offset(self, address: int) -> int | None:
        offsets = (address - window - BUS for window in (0, CACHED, UNCACHED))
        return next((offset for offset in offsets if 0 <= offset < self.largest), None)

    def mend(self, old: memoryview, rom: bytearray) -> Iterable[str]:
        """Nothing in an image names its chip, so it is the one that explains the old checksum."""
        if all(bytes(old[part]) == rom[part] for part in (BOOT_TABLE, SUMMED)):
            return ()
        words = _words(old, SUMMED)
        total, mixed = _plain_sums(words)
        stored = bytes(old[CHECKSUM])
        for chip in CHIPS:
            # The first word is quick to work out, and rules out the other chips.
            if _first_word(chip, total, mixed) == stored[:4] and _second_word(chip, words, old) == stored[4:]:
                words = _words(rom, SUMMED)
                rom[CHECKSUM] = _first_word(chip, *_plain_sums(words)) + _second_word(chip, words, rom)
                return ()
        return ("the old checksum at 0x10 fits no known CIC chip, so it is left as it is; a console may not start",)


def _reversed(data: bytes, group: int) -> bytes:
    """Each whole group of bytes backwards."""
    result = bytearray(data)
    whole = len(data) - len(data) % group
    for k in range(group):
        result[k:whole:group] = data[group - 1 - k : whole : group]
    return bytes(result)


def _words(rom: Bytes, part: slice) -> tuple[int, ...]:
    """A short image is taken to go on with zeros."""
    size = part.stop - part.start
    return struct.unpack(f">{size // 4}I", bytes(rom[part]).ljust(size, b"\0"))


def _plain_sums(words: tuple[int, ...]) -> tuple[int, int]:
    return sum(words), reduce(operator.xor, words)


def _first_word(chip: Chip, total: int, mixed: int) -> bytes:
    carries, low = divmod(chip.seed + total, 1 << 32)
    return (chip.fold(low, chip.seed + carries, chip.seed ^ mixed) & WORD).to_bytes(4)


def _second_word(chip: Chip, words: tuple[int, ...], rom: Bytes) -> bytes:
    rotated = [(word << (word & 31) | word >> 32 - (word & 31)) & WORD for word in words]
    total = chosen = chip.seed
    for word, turned in zip(words, rotated, strict=True):
        total = total + word & WORD
        chosen ^= turned if chosen > word else total ^ word
    running = list(accumulate(rotated, initial=chip.seed))
    masks = cycle(_words(rom, BOOT_TABLE)) if chip.reads_boot_code else running[1:]
    masked = chip.seed + sum(map(operator.xor, words, masks))
    return (chip.fold(running[-1], chosen, masked) & WORD).to_bytes(4)


N64 = Nintendo64()
