"""The file system of a DS cartridge: its two programs, their overlays, the banner and the files. See docs/ds.md.

The header gives the place of each program and table. The table of files has a start and an end for each file number.
Games open files by number, so the numbers and the table of names never change.
"""

import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from retropack.codecs import RAW
from retropack.codecs.blz import ARM9_PREFIX, read_footer
from retropack.containers import ds_header as header
from retropack.containers.container import Member, Stored
from retropack.containers.ds_header import number, put
from retropack.containers.name_table import read_names
from retropack.containers.nitro import Nitro
from retropack.containers.placing import check_extents, place
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, Error, too_large
from retropack.core.files import MAX_FILE

BLZ = "blz"
ALIGNMENT = 512  # the cartridge is read in blocks of this size
SMALLEST_CHIP = 128 << 10
SIGNATURE, SIGNATURE_SIZE = b"ac", 0x88  # for Download Play; it follows the bytes in use
SIGNATURE_NOTE = 0x1000  # some editors repeat the signature's offset here, in the header's padding
ENTRY = struct.Struct("<II")
MAX_FILES = 0xF000  # higher numbers are those of folders

OVERLAY = struct.Struct("<8I")
RAW_SIZE, FILE_NUMBER, FLAGS = 8, 24, 28  # within an overlay's entry
PACKED, DIGEST = 1 << 24, 1 << 25  # flags, above the packed size

PARAMETERS_END = b"\x21\x06\xc0\xde\xde\xc0\x06\x21"  # 8 bytes before this stands the address of the packed end
FOOTER, FOOTER_SIZE = PARAMETERS_END[:4], 12  # it may follow the arm9, outside the size that the header gives

BANNER_SIZES = {1: 0x840, 2: 0x940, 3: 0xA40, 0x103: 0x23C0}  # by version
BANNER_SUMS = (slice(0x20, 0x840), slice(0x20, 0x940), slice(0x20, 0xA40), slice(0x1240, 0x23C0))  # CRCs from 2 on

ARM9, ARM7, BANNER = "arm9.bin", "arm7.bin", "banner.bin"
NAMES, FILES = "the table of names", "the table of files"
OVERLAY_TABLES = {"the arm9's table of overlays": "overlay9", "the arm7's table of overlays": "overlay7"}
UNNAMED = "unnamed"
# For each part that is no file: where the header has its offset.
FIELDS = {
    ARM9: header.ARM9,
    ARM7: header.ARM7,
    NAMES: header.NAMES,
    FILES: header.FILES,
    **dict(zip(OVERLAY_TABLES, (header.OVERLAYS9, header.OVERLAYS7), strict=True)),
    BANNER: header.BANNER,
}
PROGRAM_SIZE = 12  # from a program's offset to its size, in the header


class Overlay(NamedTuple):
    """Where an overlay's entry is."""

    table: str
    at: int


class Cartridge(Nitro):
    """`extents` has each file by its number, and each other part by its name."""

    def __init__(self, data: memoryview) -> None:
        self.data = data
        self.extents: dict[int | str, range] = {"the header": range(header.SIZE)}
        self.extents |= {name: self._extent(name, field) for name, field in FIELDS.items()}
        check_extents(self.extents, len(data), self._entry)
        if not self.extents[ARM9]:
            at = header.ARM9 + PROGRAM_SIZE
            raise DataError(f"at 0x{at:X}, {ARM9} is said to be empty, but every cartridge has that program", at)
        table = self.extents[FILES]
        count = len(table) // ENTRY.size
        if count > MAX_FILES:
            at = header.FILES + 4
            raise DataError(f"at 0x{at:X}, there are said to be {count:,} files; a cartridge has {MAX_FILES:,}", at)
        entries = ENTRY.iter_unpack(data[table.start : table.start + ENTRY.size * count])
        self.extents |= {k: range(start, end) for k, (start, end) in enumerate(entries)}
        check_extents(self.extents, len(data), self._entry)

        self.members = {ARM9: self._arm9(), ARM7: self._whole(ARM7)._replace(address=number(data, header.ARM7 + 8))}
        if self.extents[BANNER]:
            self.members[BANNER] = self._whole(BANNER)._replace(managed=range(2, 2 + 2 * len(BANNER_SUMS)))
        self.keys: dict[str, int | str] = {path: path for path in self.members}
        self.overlays: dict[int | str, Overlay] = {}
        for name, folder in OVERLAY_TABLES.items():
            self._add_overlays(name, folder, count)
        paths = read_names(data, self.extents[NAMES], count, (ARM9, ARM7, BANNER, UNNAMED, *OVERLAY_TABLES.values()))
        for k in range(count):
            if k not in self.overlays:
                path = paths.get(k, f"{UNNAMED}/{k:04}")
                self.keys[path] = k
                self.members[path] = Member(self.extents[k].start, len(self.extents[k]))

    # Reading the tables.

    def _extent(self, name: str, field: int) -> range:
        start = number(self.data, field)
        if name == BANNER:
            size = BANNER_SIZES.get(number(self.data, start, 2), 0) if start else 0
        else:
            size = number(self.data, field + (PROGRAM_SIZE if name in (ARM9, ARM7) else 4))
        if name == ARM9 and self.data[start + size : start + size + len(FOOTER)] == FOOTER:
            size += FOOTER_SIZE
        return range(start, start + size)

    def _entry(self, key: int | str) -> tuple[str, int]:
        if isinstance(key, str):
            return key, FIELDS.get(key, 0)
        return f"file number {key}", self.extents[FILES].start + ENTRY.size * key

    def _whole(self, key: int | str) -> Member:
        return Member(self.extents[key].start, len(self.extents[key]), (RAW,))

    def _arm9(self) -> Member:
        start, _, address, size = struct.unpack_from("<4I", self.data, header.ARM9)
        field = _packed_end_at(self.data[start : start + size])
        if field is None:
            return Member(start, size, (RAW,), address=address)
        member = Member(start, size, (RAW, BLZ), {"prefix": ARM9_PREFIX}, address, range(field, field + 4))
        packed_end = number(self.data, start + field)
        # Tools that unpack an arm9 often leave the old value there, but then no stream ends at it.
        if field < packed_end - address <= size and _ends_a_stream(self.data[start : start + packed_end - address]):
            return member._replace(size=packed_end - address, formats=(BLZ, RAW))
        return member

    def _add_overlays(self, table: str, folder: str, count: int) -> None:
        start = self.extents[table].start
        for k in range(len(self.extents[table]) // OVERLAY.size):
            at = start + OVERLAY.size * k
            _, address, *_, file, flags = OVERLAY.unpack_from(self.data, at)
            if file >= count or file in self.overlays:
                cause = "which is another overlay" if file < count else f"but there are {count:,} files"
                at += FILE_NUMBER
                raise DataError(f"at 0x{at:X}, overlay {k} is said to be file number {file}, {cause}", at)
            member = self._whole(file)._replace(formats=(RAW, BLZ), writing={"prefix": 0}, address=address)
            if flags & PACKED:
                member = member._replace(size=min(flags % PACKED or member.size, member.size), formats=(BLZ, RAW))
            path = f"{folder}/{k:04}.bin"
            self.members[path], self.keys[path], self.overlays[file] = member, file, Overlay(table, at - start)

    # Writing.

    def replaced(self, new: Mapping[str, Stored]) -> tuple[bytes, list[str]]:
        parts = {self.keys[path]: stored.data for path, stored in new.items()}
        if ARM9 in new:
            parts[ARM9] = self._new_arm9(new[ARM9])
        if BANNER in new:
            parts[BANNER] = self._new_banner(new[BANNER].data)
        end, signature, rest = self._ending()
        rom = bytearray(self.data[:end])
        written = place(rom, {**self.extents, "the rest": rest}, parts, ALIGNMENT, pinned=ARM9)
        places = self.extents | written
        for key, part in written.items():
            if isinstance(key, int):
                ENTRY.pack_into(rom, places[FILES].start + ENTRY.size * key, part.start, part.stop)
            elif key in FIELDS:
                put(rom, FIELDS[key], part.start)
            if key in (ARM9, ARM7):
                size_at = FIELDS[str(key)] + PROGRAM_SIZE
                put(rom, size_at, number(rom, size_at) + len(part) - len(self.extents[key]))
        warnings: list[str] = []
        for path, stored in new.items():
            if overlay := self.overlays.get(self.keys[path]):
                warnings += _update_overlay(rom, places[overlay.table].start + overlay.at, path, stored)
        if len(rom) > end:
            self._grown(rom, signature)
        rom += self.data[len(rom) :]
        warnings += header.mend(self.data, rom)
        return bytes(rom), warnings

    def _new_arm9(self, stored: Stored) -> bytes:
        """With its packed end, and with whatever followed the old one."""
        old, code = self.members[ARM9], bytearray(stored.data)
        field = _packed_end_at(code)
        if old.managed and field != old.managed.start:
            cause = f"the new arm9 does not have the module parameters that the old one has at 0x{old.managed.start:X}"
            if field is not None or stored.format == BLZ:
                raise DataError(f"{cause}; check that it is this game's whole arm9")
        elif old.managed:
            put(code, old.managed.start, (old.address or 0) + len(code) if stored.format == BLZ else 0)
        return bytes(code + self.data[old.offset + old.size : self.extents[ARM9].stop])

    def _new_banner(self, data: bytes) -> bytes:
        size = BANNER_SIZES.get(number(data, 0, 2))
        if size != len(data):
            wanted = f"one of its version has {size:,}" if size else "its first two bytes are no banner's version"
            raise DataError(f"the new banner has {len(data):,} bytes, and {wanted}")
        banner = bytearray(data)
        for k, part in enumerate(BANNER_SUMS):
            if part.stop <= size:
                put(banner, 2 + 2 * k, header.crc(data[part]), 2)
        return bytes(banner)

    def _ending(self) -> tuple[int, bytes, range]:
        """Where new data may be appended; the signature; and what lies before that place that no table lists."""
        data = self.data
        used = number(data, header.USED)
        signature = bytes(data[used : used + SIGNATURE_SIZE]) if data[used : used + 2] == SIGNATURE else b""
        listed = max(part.stop for part in self.extents.values() if part)
        end = min(max(used, listed), len(data))
        after = bytes(data[max(end, used + len(signature)) if signature else end :])
        unlisted = len(after.rstrip(after[-1:])) if after[-1:] in (b"\0", b"\xff") else len(after)
        last = len(data) - len(after) + unlisted if unlisted else end
        if self._is_dsi():
            last = max(last, min(number(data, header.DSI_USED), len(data)))
        elif unlisted:  # its last bytes may look like padding
            last = min(last + ALIGNMENT, len(data))
        return last, signature, range(end, last)

    def _grown(self, rom: bytearray, signature: bytes) -> None:
        used = len(rom)
        if self._is_dsi():  # its own data lies past the DS's bytes in use, and stays there
            put(rom, header.DSI_USED, used)
        else:
            in_padding = self.extents[ARM9].start > SIGNATURE_NOTE
            if in_padding and number(rom, SIGNATURE_NOTE) == number(rom, header.USED):
                put(rom, SIGNATURE_NOTE, used)
            put(rom, header.USED, used)
            rom += signature
        if len(rom) > MAX_FILE:
            raise too_large("the new image", len(rom), MAX_FILE, "no cartridge is larger")
        while SMALLEST_CHIP << rom[header.CHIP] < len(rom):
            rom[header.CHIP] += 1

    def _is_dsi(self) -> bool:
        return bool(self.data[header.UNIT] & 2) and self.extents[ARM9].start > header.DSI_USED


def _packed_end_at(arm9: Bytes) -> int | None:
    at = bytes(arm9[:ARM9_PREFIX]).find(PARAMETERS_END, 8)
    return None if at < 0 else at - 8


def _ends_a_stream(data: Bytes) -> bool:
    try:
        return read_footer(data, 0).size > len(data)
    except Error:
        return False


def _update_overlay(rom: bytearray, at: int, path: str, stored: Stored) -> Iterator[str]:
    flags = number(rom, at + FLAGS)
    if stored.format == BLZ and len(stored.data) >= PACKED:
        raise too_large(f"the packed {path}", len(stored.data), PACKED - 1, "the console has not that much memory")
    put(rom, at + FLAGS, flags & -2 * PACKED | (PACKED | len(stored.data) if stored.format == BLZ else 0))
    if stored.size > number(rom, at + RAW_SIZE):
        yield f"{path} is larger now, and may run into its own variables or another overlay in memory"
    put(rom, at + RAW_SIZE, stored.size)
    if flags & DIGEST:
        yield f"the arm9 holds a digest of {path}, which no longer matches; that matters for Download Play"
