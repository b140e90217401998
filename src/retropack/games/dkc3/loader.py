"""The USA loader's table, which a modified ROM keeps, and which so tells where each asset is now.

An entry is 7 bytes: bank less $C0 with the format in bits 6-7, the address in the bank, the VRAM word address
with bit 15 set if packed, and the number of bytes sent to VRAM.
"""

import struct
import zlib
from collections import defaultdict
from typing import NamedTuple

from retropack.codecs.api import decompress
from retropack.games.dkc3 import catalogue
from retropack.rom.hits import Hit, hit_at
from retropack.rom.image import Image

TABLE = 0x3D1B03
LIST_COUNT = 68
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


def read_entry(image: Image, at: int) -> Entry | None:
    """The entry at a file offset, if it loads a packed stream."""
    if at + LAYOUT.size > len(image.data):
        return None
    first, address, vram, count = LAYOUT.unpack_from(image.data, at)
    if not 0 < first < 128 or not vram & 0x8000:
        return None
    return Entry(FORMATS[first >> 6], (first & 63) << 16 | address, vram & 0x7FFF, count)


def may_start(format: str, offset: int) -> bool:
    """A tilemap's header is skipped with 16-bit arithmetic. An entry for bank $C0 in format 0 would end its list."""
    return offset & 0xFFFF < 0xFFFD if format == "dkc3-tilemap" else offset >= 0x10000


def is_usa(image: Image) -> bool:
    if image.kind != "hirom" or len(image.data) < image.start + TABLE + 2 * LIST_COUNT:
        return False
    header = bytes(image.data[image.header.start : image.header.stop])
    if header[2:6] == b"A3CE" or (image.title == "DONKEY KONG COUNTRY 3" and header[16 + 0x19] == 1):
        return True
    # A hack may have a header of its own, but its entries still load to the same places.
    known = [pair for asset in catalogue.assets() for pair in zip(asset.entries, asset.vram, strict=True)]
    entries = [read_entry(image, image.start + at) for at, _ in known]
    return 2 * sum(bool(entry and entry.vram == vram) for entry, (_, vram) in zip(entries, known, strict=True)) > len(
        known
    )


def usa_hits(image: Image) -> list[Hit]:
    """The catalogue's assets wherever their entries now point, and whatever else the loader's lists name.

    Any other image has none.
    """
    if not is_usa(image):
        return []
    catalogued = {image.start + at for asset in catalogue.assets() for at in asset.entries}
    entries = {at: entry for at in sorted(catalogued | _listed(image)) if (entry := read_entry(image, at))}
    pointers = defaultdict(list)
    for at, entry in entries.items():
        pointers[entry.offset, entry.format].append(at)
    names: dict[tuple[int, str], str] = {}
    for asset in catalogue.assets():
        live = [entries[image.start + at] for at in asset.entries if image.start + at in entries]
        for place in [(entry.offset, entry.format) for entry in live] or [(asset.offset, asset.format)]:
            names.setdefault(place, asset.name)
    hits = []
    for offset, format in sorted(names.keys() | pointers.keys()):
        hit = hit_at(image, image.start + offset, format)
        name = names.get((offset, format))
        known = catalogue.by_name()[name.lower()] if name else None
        if hit and hit.size and (known is None or pointers[offset, format] or _resembles(hit, known)):
            unmodified = _crc(image, hit) == known.crc32 if known else None
            hits.append(hit._replace(pointers=tuple(pointers[offset, format]), name=name, unmodified=unmodified))
    return hits


def named_by_crc(image: Image, hits: list[Hit]) -> list[Hit]:
    """For the regions whose addresses are unknown."""
    names = {(asset.size, asset.crc32): asset.name for asset in catalogue.assets()}
    found = [(hit, names.get((hit.size, _crc(image, hit)))) for hit in hits]
    return [hit._replace(name=name, unmodified=True, convincing=True) if name else hit for hit, name in found]


def _resembles(hit: Hit, asset: catalogue.Asset) -> bool:
    """With no entry to vouch for it, what is at an asset's address may be anything that happens to decode."""
    return hit.packed_size <= asset.room and (
        hit.size == asset.size or (not asset.entries and hit.size < 2 * asset.size)
    )


def _crc(image: Image, hit: Hit) -> int:
    return zlib.crc32(decompress(image.data, hit.format, hit.offset))


def _listed(image: Image) -> set[int]:
    table = image.start + TABLE
    offsets = struct.unpack_from(f"<{LIST_COUNT}H", image.data, table)
    places = set()
    # Lists lie after their table and in its bank; anything else is not a list.
    end = min(len(image.data), image.start + (TABLE | 0xFFFF))
    for at in (table + offset for offset in offsets if offset >= 2 * LIST_COUNT):
        while at < end and image.data[at]:
            places.add(at)
            at += LAYOUT.size
    return places
