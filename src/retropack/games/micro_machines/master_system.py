"""Micro Machines for the Master System, whose streams are found through their pointers."""

import re
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from retropack.codecs.codec import Stream
from retropack.core.ranges import Ranges
from retropack.games.game import Game, Rewrite
from retropack.games.micro_machines import sms_catalogue as catalogue
from retropack.games.micro_machines.sms_catalogue import WINDOW, Listed, Pointer
from retropack.platforms.image import Image
from retropack.platforms.master_system import BANK
from retropack.records.assets import Contents
from retropack.records.hits import Hit

FORMAT = "micro-machines"
ROUTINE_COPIES, ROUTINE_SIZE, ROUTINE_CRC = (0x7B21, 0x3B989), 326, 0xF8D88D62  # the routine that unpacks
# How the menus unpack a stream: ld a,BANK / ld ($D741),a / ld hl,ADDRESS / call $D7BD
MENU_CALL = re.compile(rb"\x3e.\x32\x41\xd7\x21..\xcd\xbd\xd7", re.DOTALL)


class MicroMachines(Game):
    """A hit's `pointers` are the offsets of the low bytes of its addresses."""

    title = "Micro Machines"
    formats = (FORMAT,)
    complete = True

    @classmethod
    def recognises(cls, image: Image) -> bool:
        rom = image.rom
        if image.kind not in ("sms", "gg") or len(rom) < catalogue.SIZE:
            return False
        if all(zlib.crc32(rom[at : at + ROUTINE_SIZE]) == ROUTINE_CRC for at in ROUTINE_COPIES):
            return True
        # A hack may have a routine of its own, but it keeps the streams in their banks.
        listed = [(each.offset, pointer) for each in catalogue.streams().values() for pointer in each.pointers]
        return 2 * sum((pointer.target(rom) or 0) // BANK == offset // BANK for offset, pointer in listed) > len(listed)

    @classmethod
    def names(cls) -> Collection[str]:
        return catalogue.streams()

    @classmethod
    def name_by_content(cls, image: Image, hit: Hit) -> str | None:
        return catalogue.by_content().get((hit.size, zlib.crc32(image.raw(hit)))) if hit.format == FORMAT else None

    @cached_property
    def pointers(self) -> dict[int, Pointer]:
        """The catalogue's pointers and any that a hack has added, by the offsets of their low bytes."""
        listed = [pointer for each in catalogue.streams().values() for pointer in each.pointers]
        return {pointer.low: pointer for pointer in [*self._in_use(), *listed]}

    def _in_use(self) -> Iterator[Pointer]:
        rom = self.image.rom
        for call in MENU_CALL.finditer(rom):
            yield Pointer(call.start() + 6, call.start() + 7, call.start() + 1)
        for bank_at in range(catalogue.TRACK_BANKS, catalogue.TRACK_BANKS + len(catalogue.TRACK_TYPES)):
            for at in (rom[bank_at] * BANK + place for place in catalogue.LAYOUT_POINTERS):
                # The pointer of a track that does not exist may equal the next one, which leads to a palette.
                if at + 4 <= len(rom) and (at % BANK < 10 or rom[at : at + 2] != rom[at + 2 : at + 4]):
                    yield Pointer(at, at + 1, bank_at)

    def streams(self) -> list[Hit]:
        return list(self._streams)

    @cached_property
    def _streams(self) -> list[Hit]:
        image = self.image
        sites = defaultdict(list)
        for low, pointer in sorted(self.pointers.items()):
            if (target := pointer.target(image.rom)) is not None:
                sites[target].append(image.start + low)
        hits = {at: hit._replace(pointers=tuple(sites[at])) for at in sites if (hit := self._stream_at(at))}
        for listed in catalogue.streams().values():
            if not listed.pointers and (hit := self._stream_at(listed.offset)) and hit.packed_size <= listed.room:
                hits.setdefault(listed.offset, hit)
        # Where a hack points two names at one stream, it keeps the name that it had before.
        for listed in sorted(catalogue.streams().values(), key=lambda each: self._place_of(each) != each.offset):
            at = self._place_of(listed)
            if at in hits and not hits[at].name:
                unmodified = zlib.crc32(image.raw(hits[at])) == listed.crc32
                hits[at] = hits[at]._replace(name=listed.name, unmodified=unmodified)
        return [hits[at] for at in sorted(hits)]

    def _place_of(self, listed: Listed) -> int | None:
        return listed.pointers[0].target(self.image.rom) if listed.pointers else listed.offset

    def _stream_at(self, offset: int) -> Hit | None:
        hit = self.image.hit_at(self.image.start + offset, FORMAT)
        return hit if hit and hit.size and offset % BANK + hit.packed_size <= BANK else None

    def contents(self, hits: Sequence[Hit]) -> Contents:
        from retropack.games.micro_machines.sms_pictures import contents

        return contents(self.image, hits)

    def slot_size(self, old: Hit) -> int:
        listed = catalogue.streams().get(old.name or "")
        at_home = listed and self.image.start + listed.offset == old.offset
        return max(old.packed_size, listed.room if listed and at_home else 0, self._with_blanks(old))

    def _with_blanks(self, old: Hit) -> int:
        """A stream's length with the FF bytes after it, if they run to the end of a place that holds only streams."""
        start = old.offset - self.image.start
        k = bisect_right(self._stream_places.starts, start) - 1
        rest = self.image.rom[start + old.packed_size : self._stream_places.stops[k]] if k >= 0 else b""
        return old.packed_size + (0 if bytes(rest).strip(b"\xff") else len(rest))

    @cached_property
    def _stream_places(self) -> Ranges:
        slots = [range(each.offset, each.offset + each.room) for each in catalogue.streams().values() if each.pointers]
        return Ranges([*slots, *(range(start, start + size) for start, size, _ in catalogue.FILLER)])

    def spare(self) -> Iterable[range]:
        rom = self.image.rom
        parts = [(range(start, start + size), crc) for start, size, crc in catalogue.FILLER]
        return self.image.in_file(part for part, crc in parts if zlib.crc32(rom[part.start : part.stop]) == crc)

    def neighbours(self, old: Hit) -> Sequence[Hit]:
        """Only the catalogue's, since a hack may have pointers to its own streams that are not known."""
        return [hit for hit in self._streams if hit.name and hit.pointers and hit.offset in self.region_for(old)]

    def reserved(self) -> Iterable[range]:
        """The slots that streams may grow back into, the pointers, the unpacked assets and each bank's number."""
        start = self.image.start
        parts = [range(hit.offset, hit.offset + self.slot_size(hit)) for hit in self._streams]
        parts += [range(start + at, start + at + 1) for pointer in self.pointers.values() for at in pointer]
        assets = self.contents(self._streams).assets
        parts += [range(each.offset, each.offset + each.size) for each in assets if each.offset and each.size]
        return parts + [range(start + end - 1, start + end) for end in range(BANK, catalogue.SIZE + 1, BANK)]

    def region_for(self, old: Hit) -> range:
        """Its own bank, since one byte often gives the bank of many streams and of unpacked data."""
        start = old.offset - (old.offset - self.image.start) % BANK
        return range(start, start + BANK)

    def rewrites(self, old: Hit, target: int, new: Stream) -> Iterable[Rewrite]:
        start = self.image.start
        high, low = divmod(WINDOW + (target - start) % BANK, 256)
        for pointer in (self.pointers[at - start] for at in old.pointers):
            if pointer.high == pointer.low + 1:
                yield Rewrite(start + pointer.low, bytes([low, high]))
            else:
                yield from (Rewrite(start + pointer.low, bytes([low])), Rewrite(start + pointer.high, bytes([high])))
