"""The headers of the DS's graphics files: NCLR palettes, NCGR tiles and NSCR maps. See docs/ds.md.

Each has a header of 16 bytes, with the file's size at 8. Its first section starts with a magic and its size, and holds
the GBA's colours, tiles or entries after a few fields. A file whose fields make no sense is left as plain data.
"""

import struct
from typing import NamedTuple

from retropack.containers.ds_header import number, put
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError

FILE_SIZE, SECTION, SECTION_SIZE = 8, 16, 20
FIELDS = 24  # after the first section's magic and size
BITS = {3: 4, 4: 8}  # by the depth field
SHAPELESS = 0xFFFF  # the height and width of a sheet of sprites, whose shapes are in another file
TILES_SIZE = 40
TEXT, AFFINE, EXTENDED = range(3)  # the kinds of map


class Palette(NamedTuple):
    part: range
    bits: int
    slots: tuple[int, ...]  # the row of the console's palette that each of its rows fills, if it says so


class Sheet(NamedTuple):
    part: range
    bits: int
    width: int | None  # in tiles
    bitmap: bool  # it holds whole rows of pixels, not tiles

    @property
    def tiles(self) -> int:
        return len(self.part) // (8 * self.bits)


class Map(NamedTuple):
    part: range
    bits: int
    width: int  # in tiles
    kind: int


def is_graphics(file: Bytes) -> bool:
    return parse(file) is not None


def parse(file: Bytes) -> Palette | Sheet | Map | None:
    reader = READERS.get(bytes(file[:4]) + bytes(file[SECTION : SECTION + 4]))
    found = reader(file) if reader and len(file) >= 38 else None
    return found if found and found.part and found.part.stop <= len(file) else None


def _palette(file: Bytes) -> Palette | None:
    """The size field is often wrong, so the section's size counts. A second section, PMCP, lists the slots."""
    end = SECTION + number(file, SECTION_SIZE)
    count = min(number(file, end + 8, 2), 16) if file[end : end + 4] == b"PMCP" else 0
    slots = tuple(number(file, end + 16 + 2 * k, 2) for k in range(count))
    return Palette(range(40, min(end, len(file)) & ~1), BITS.get(number(file, FIELDS, 2), 4), slots)


def _sheet(file: Bytes) -> Sheet | None:
    height, width, depth = struct.unpack_from("<3H", file, FIELDS)
    if depth not in BITS:
        return None
    size = number(file, TILES_SIZE)
    shaped = 0 < height * width * 8 * BITS[depth] == size and max(height, width) <= 1024
    return Sheet(range(48, 48 + size), BITS[depth], width if shaped else None, shaped and bool(file[36] & 1))


def _map(file: Bytes) -> Map | None:
    width, _, colours, kind, size = struct.unpack_from("<4HI", file, FIELDS)
    if width < 8 or kind > EXTENDED or (kind != AFFINE and size % 2):
        return None
    return Map(range(36, 36 + size), 4 if kind == TEXT and not colours else 8, width // 8, kind)


READERS = {b"RLCNTTLP": _palette, b"RPCNTTLP": _palette, b"RGCNRAHC": _sheet, b"RCSNNRCS": _map}


def spliced(file: Bytes, part: range, new: Bytes) -> bytes:
    """Only a sheet's tiles may change in number. It is filled with blank ones to a whole row."""
    sheet = parse(file)
    if not isinstance(sheet, Sheet) or sheet.part != part or sheet.bitmap:
        raise DataError(f"it has {len(new):,} bytes, and must keep its {len(part):,} to fit the rest of its file")
    row = 8 * sheet.bits * (sheet.width or 1)
    pixels = bytes(new) + bytes(-len(new) % row)
    if len(pixels) // row >= SHAPELESS:
        raise DataError(f"it has {len(pixels) // row:,} rows of tiles, more than an NCGR can hold")
    result = bytearray(file)
    result[part.start : part.stop] = pixels
    put(result, FILE_SIZE, len(result))
    end = min(max(SECTION + number(file, SECTION_SIZE), part.stop), len(file))
    put(result, SECTION_SIZE, end - SECTION + len(pixels) - len(part))
    put(result, TILES_SIZE, len(pixels))
    if sheet.width:
        put(result, FIELDS, len(pixels) // row, 2)
        second = SECTION + number(result, SECTION_SIZE)
        if result[second : second + 4] == b"SOPC" and second + 16 <= len(result):  # it repeats the width and height
            put(result, second + 14, len(pixels) // row, 2)
    return bytes(result)
