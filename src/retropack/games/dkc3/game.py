"""Donkey Kong Country 3 (USA), whose loader's table says where each asset is and in which format."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from retropack.codecs.codec import Stream
from retropack.games.dkc3 import catalogue, loader, plain
from retropack.games.game import Game, Rewrite
from retropack.platforms.image import Image
from retropack.records.assets import Contents
from retropack.records.hits import Hit


class Dkc3(Game):
    title = "Donkey Kong Country 3"
    formats = loader.FORMATS
    complete = True

    @classmethod
    def recognises(cls, image: Image) -> bool:
        if image.kind not in ("hirom", "exhirom") or len(image.rom) < loader.TABLE + 2 * loader.LIST_COUNT:
            return False
        if bytes(image.rom[0xFFB2:0xFFB6]) == b"A3CE" or (image.title == cls.title.upper() and image.rom[0xFFD9] == 1):
            return True
        # A hack may have a header of its own, but its entries still load to the same places.
        known = [pair for asset in catalogue.assets() for pair in zip(asset.entries, asset.vram, strict=True)]
        kept = [vram for at, vram in known if (entry := loader.read_entry(image.rom, at)) and entry.vram == vram]
        return 2 * len(kept) > len(known)

    @classmethod
    def names(cls) -> Collection[str]:
        return catalogue.by_name()

    @classmethod
    def name_by_content(cls, image: Image, hit: Hit) -> str | None:
        if hit.format not in loader.FORMATS:
            return None
        return catalogue.by_content().get((hit.size, zlib.crc32(image.raw(hit))))

    @cached_property
    def entries(self) -> dict[int, loader.Entry]:
        """Every entry of the loader, by its offset in the cartridge."""
        places = {at for asset in catalogue.assets() for at in asset.entries} | loader.listed(self.image.rom)
        return {at: entry for at in sorted(places) if (entry := loader.read_entry(self.image.rom, at))}

    def streams(self) -> list[Hit]:
        start = self.image.start
        pointers = defaultdict(list)
        for at, entry in self.entries.items():
            pointers[entry.offset, entry.format].append(start + at)
        known: dict[tuple[int, str], catalogue.Asset] = {}
        for asset in catalogue.assets():
            live = [self.entries[at] for at in asset.entries if at in self.entries]
            for place in [(entry.offset, entry.format) for entry in live] or [(asset.offset, asset.format)]:
                known.setdefault(place, asset)
        hits = []
        for place in sorted(known.keys() | pointers.keys()):
            hit, listed = self.image.hit_at(start + place[0], place[1]), known.get(place)
            if hit and hit.size and (listed is None or pointers[place] or _resembles(hit, listed)):
                if listed:
                    hit = hit._replace(name=listed.name, unmodified=zlib.crc32(self.image.raw(hit)) == listed.crc32)
                hits.append(hit._replace(pointers=tuple(pointers[place])))
        return hits

    def contents(self, hits: Sequence[Hit]) -> Contents:
        from retropack.games.dkc3.pictures import contents

        return contents(self.image, hits, plain.find(self.image, hits))

    def formats_for(self, old: Hit) -> Sequence[str]:
        """An entry holds the format. An asset without one is loaded by code, which knows only one."""
        return loader.FORMATS[::-1] if old.pointers else (old.format,)

    def slot_size(self, old: Hit) -> int:
        known = catalogue.by_name().get((old.name or "").lower())
        at_home = known and self.image.start + known.offset == old.offset
        return max(old.packed_size, known.room) if known and at_home else old.packed_size

    def reserved(self) -> Iterable[range]:
        """Rare's slots, into which a stream may grow back; the loader's tables; and all unpacked data that is known."""
        parts = [range(asset.offset, asset.offset + asset.room) for asset in catalogue.assets()]
        parts += [range(loader.TABLE, loader.TABLE + 2 * loader.LIST_COUNT), loader.PALETTES]
        for each in catalogue.plain():
            parts += [range(at, at + each.size) for at in plain.places(self.image.rom, each)]
        for at in self.entries.keys() | loader.listed(self.image.rom):
            parts += [range(at, at + loader.LAYOUT.size + 1), loader.unpacked_data(self.image.rom, at)]
        return self.image.in_file(parts)

    def region_for(self, old: Hit) -> range:
        return range(self.image.start, self.image.start + (4 << 20))

    def next_place(self, format: str, offset: int) -> int:
        return self.image.start + loader.next_place(format, offset - self.image.start)

    def rewrites(self, old: Hit, target: int, new: Stream) -> Iterable[Rewrite]:
        for at in old.pointers:
            entry = self.entries[at - self.image.start]
            sent, warning = entry.sent, None
            if len(new.data) > max(old.size, sent):
                # An entry that sent the whole asset goes on doing so; one that sent a part meant to.
                sent = min(len(new.data), 0xFFFF) if sent >= old.size else sent
                warning = (
                    f"the entry at 0x{at:X} {'now' if sent > entry.sent else 'still'} sends {sent:,} bytes to VRAM"
                )
            yield Rewrite(at, loader.Entry(new.format, target - self.image.start, entry.vram, sent).to_bytes(), warning)


def _resembles(hit: Hit, asset: catalogue.Asset) -> bool:
    """With no entry to vouch for it, what is at an asset's address may be anything that happens to decode."""
    similar = hit.size == asset.size or (not asset.entries and hit.size < 2 * asset.size)
    return similar and hit.packed_size <= asset.room
