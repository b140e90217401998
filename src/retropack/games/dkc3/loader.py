"""The USA loader's table, which a modified ROM keeps, and which so tells where each asset is now.

An entry is 7 bytes: bank less $C0 with the format in bits 6-7, the address in the bank, the VRAM word address
with bit 15 set if packed, and the number of bytes sent to VRAM.
"""

import struct
from typing import NamedTuple

TABLE = 0x3D1B03
LIST_COUNT = 68
PALETTES = range(0x3D54E9, 0x3D55F1)  # a table of their addresses, which are in its own bank
FORMATS = ("dkc-graphics", "dkc3-tilemap")
LAYOUT = struct.Struct("<BHHH")


class Entry(NamedTuple):
    format: str
    offset: int  # without a copier header
    vram: int
    sent: int

    def to_bytes(self) -> bytes:
        first = FORMATS.index(self.format) << 6 | self.offset >> 16
        return LAYOUT.pack(first, self.offset & 0xFFFF, self.vram | 0x8000, self.sent)


def read_entry(rom: memoryview, at: int) -> Entry | None:
    """The entry at an offset, if it loads a packed stream."""
    if at + LAYOUT.size > len(rom):
        return None
    first, address, vram, count = LAYOUT.unpack_from(rom, at)
    if not 0 < first < 128 or not vram & 0x8000:
        return None
    return Entry(FORMATS[first >> 6], (first & 63) << 16 | address, vram & 0x7FFF, count)


def unpacked_data(rom: memoryview, at: int) -> range:
    """The bytes that an entry sends to VRAM as they are; none if it loads a packed stream."""
    if at + LAYOUT.size > len(rom):
        return range(0)
    first, address, vram, count = LAYOUT.unpack_from(rom, at)
    start = (first & 63) << 16 | address
    return range(0) if vram & 0x8000 else range(start, start + count)


def palette_at(rom: memoryview, at: int) -> int:
    """The offset of the palette that a place in the table of palettes names."""
    return at & ~0xFFFF | int.from_bytes(rom[at : at + 2], "little")


def next_place(format: str, offset: int) -> int:
    """A tilemap's header is skipped with 16-bit arithmetic. An entry for bank $C0 in format 0 would end its list."""
    if format == "dkc3-tilemap":
        return offset if offset & 0xFFFF < 0xFFFD else (offset | 0xFFFF) + 1
    return max(offset, 0x10000)


def listed(rom: memoryview) -> set[int]:
    """The offsets of the entries that are on the loader's lists."""
    places = set()
    # Lists lie after their table and in its bank; anything else is not a list.
    end = min(len(rom), TABLE | 0xFFFF)
    for at in (
        TABLE + offset for offset in struct.unpack_from(f"<{LIST_COUNT}H", rom, TABLE) if offset >= 2 * LIST_COUNT
    ):
        while at < end and rom[at]:
            places.add(at)
            at += LAYOUT.size
    return places
