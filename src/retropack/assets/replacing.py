"""Puts new data in the place of a stream, or in free space with the pointers rewritten."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from retropack.assets.scanning import NINTENDO, RARE, find, locate
from retropack.codecs import named, nintendo
from retropack.codecs.api import info, pack_checked, read
from retropack.codecs.codec import Stream
from retropack.core.buffers import as_view
from retropack.core.errors import DataError, Error, LimitError, OptionError
from retropack.games.dkc3 import catalogue, loader
from retropack.rom.hits import Extents, Hit, gba_pointers
from retropack.rom.image import GBA_BASE, Image
from retropack.rom.space import Space


class Replacement(NamedTuple):
    """Where the new stream went. `room` is the size of the old slot; `pointers` are the offsets rewritten."""

    old_offset: int
    offset: int
    format: str
    packed_size: int
    size: int
    room: int
    pointers: tuple[int, ...]
    warnings: tuple[str, ...]


class Edited(NamedTuple):
    rom: bytes
    replacement: Replacement


def replace(
    rom: Any,
    data: Any,
    offset: int | None = None,
    format: str | None = None,
    *,
    address: int | None = None,
    asset: str | None = None,
    relocate: bool = False,
    free: Iterable[tuple[int, int]] = (),
    image: str | None = None,
    goal: str = "smallest",
    **options: Any,
) -> Edited:
    """Return a copy of `rom` in which the stream unpacks to `data`, and a report.

    If it does not fit, that is a LimitError, unless `relocate` lets it move to the padding or to one of the
    `free` ranges (start, end), and something that points to it is known.
    """
    editor = Editor(Image(rom, image), relocate, free)
    offset, hit = locate(editor.image, offset, address, asset)
    replacement = editor.replace(offset, format, as_view(data), hit, goal, options)
    return Edited(editor.finish(), replacement)


class Editor:
    """Any number of replacements in one copy of an image."""

    def __init__(self, image: Image, relocate: bool, free: Iterable[tuple[int, int]]) -> None:
        self.image = image
        self.free = list(free)
        for pair in self.free:
            if not isinstance(pair, tuple | list) or [type(end) for end in pair] != [int, int]:
                raise OptionError(f"each free range must be a pair of numbers (start, end), not {pair!r}")
        self.relocate = relocate
        if self.free and not relocate:
            raise OptionError("a free range is used only when relocating; ask for that too")
        self.dkc3 = loader.is_usa(image)
        self.rom = bytearray(image.data)
        self.written: list[tuple[int, Stream, dict[str, Any]]] = []

    @cached_property
    def hits(self) -> list[Hit]:
        return find(self.image)

    @cached_property
    def space(self) -> Space:
        taken = [range(hit.offset, hit.offset + hit.packed_size) for hit in self.hits]
        taken += [
            range(at, at + (loader.LAYOUT.size if self.image.snes else 4)) for hit in self.hits for at in hit.pointers
        ]
        taken += [range(offset, offset + stream.packed_size) for offset, stream, _ in self.written]
        if self.dkc3:  # a replacement may grow back into any of these
            taken += [
                range(start, start + asset.room)
                for asset in catalogue.assets()
                for start in [self.image.start + asset.offset]
            ]
        return Space(self.image, self.free, taken)

    def replace(
        self, offset: int, format: str | None, raw: memoryview, asset: Hit | None, goal: str, options: dict[str, Any]
    ) -> Replacement:
        """`asset` is the DKC3 asset at the offset, if it is one."""
        old_format = asset.format if asset else format
        reading = named(old_format).only("read", options) if old_format else {}
        old = read(self.image.data, old_format, offset, **reading)
        if old.format in NINTENDO and (header := nintendo.skip_prefix(self.image.data, offset)) != offset:
            old, offset = old._replace(packed_size=old.packed_size - 4), header
        room = self._room(offset, old, asset)
        choices = self._pack(offset, old, format, raw, asset, goal, options)
        fitting = [choice for choice in choices if choice[1].packed_size <= room and self._may_start(choice[1], offset)]
        packed, stream = min(fitting or choices, key=lambda choice: choice[1].packed_size)
        pointers = asset.pointers if asset else ()
        warnings = list(stream.warnings)
        target = offset
        if not fitting:
            pointers = pointers or self._gba_pointers(offset)
            target = self._move(offset, stream, room, pointers)
            warnings += self._stray_pointers(offset, pointers)
        if len(raw) > len(old.data):
            warnings.append(
                f"the data grows from {len(old.data):,} to {len(raw):,} bytes; the game must have room for it"
            )
        elif len(raw) < len(old.data):
            warnings.append(
                f"the data shrinks from {len(old.data):,} to {len(raw):,} bytes; check that it is whole and not packed"
            )

        end = target + stream.packed_size
        if end > len(self.rom):
            self.rom += b"\xff" * (end + -end % 4 - len(self.rom))
        self.rom[target:end] = packed[: stream.packed_size]
        self.written.append((target, stream, reading))
        rewritten = tuple(at for at in pointers if self._point(at, target, old, stream, warnings))
        return Replacement(
            offset, target, stream.format, stream.packed_size, len(raw), room, rewritten, tuple(warnings)
        )

    def finish(self) -> bytes:
        """The new image, with every replacement read back from it."""
        if self.written:
            self.image.mend_checksum(self.rom)
        rom = bytes(self.rom)
        for offset, stream, reading in self.written:
            if read(rom, stream.format, offset, **reading)[:2] != stream[:2]:
                raise Error(f"the stream at 0x{offset:X} does not read back; it overlaps another change")
        return rom

    def _room(self, offset: int, old: Stream, asset: Hit | None) -> int:
        end = offset + old.packed_size
        if asset and asset.name:
            original = catalogue.by_name()[asset.name.lower()]
            if self.image.start + original.offset == offset:  # all of Rare's slot, unless a hack has used some
                following = [hit.offset for hit in self.hits if hit.offset >= end]
                end = max(end, min([offset + original.room, *following]))
        elif old.format in NINTENDO and not offset & 3:
            while end & 3 and end < len(self.image.data) and self.image.data[end] in (0, 0xFF):
                end += 1
        return end - offset

    def _pack(
        self,
        offset: int,
        old: Stream,
        format: str | None,
        raw: memoryview,
        asset: Hit | None,
        goal: str,
        options: dict[str, Any],
    ) -> list[tuple[bytes, Stream]]:
        """The new data in each way that the game is sure to read."""
        if asset and format not in (None, old.format) and not (format in RARE and asset.pointers):
            raise OptionError(f"the game reads the stream at 0x{offset:X} as {old.format}, not {format}")
        if asset and asset.pointers and format is None and goal != "original":
            choices = [pack_checked(raw, "dkc-graphics", goal, options)]
            try:
                return [pack_checked(raw, "dkc3-tilemap", goal, options), *choices]
            except (DataError, LimitError):  # an odd size, or too long for its bit reader
                return choices
        if old.format == "gba-huffman":
            options = {"shared_table": goal == "smallest"} | options
        elif old.format == "lz10" and "vram_safe" not in options:
            # A game that copes with copies from 1 back does not use the routine for VRAM.
            tokens = info(self.image.data, "lz10", offset, tokens=True)["tokens"]
            options = {"vram_safe": all(token.get("distance") != 1 for token in tokens)} | options
        return [pack_checked(raw, format if asset and format else old.format, goal, options)]

    def _may_start(self, stream: Stream, offset: int) -> bool:
        ruled = stream.format in RARE and self.dkc3
        return not ruled or loader.may_start(stream.format, offset - self.image.start)

    def _gba_pointers(self, offset: int) -> tuple[int, ...]:
        packed = Extents(self.hits)
        return tuple(at for at in gba_pointers(self.image, [offset]).get(offset, ()) if not packed.overlap(at, at + 4))

    def _move(self, offset: int, stream: Stream, room: int, pointers: tuple[int, ...]) -> int:
        size = stream.packed_size
        problem = f"the new data packs to {size:,} bytes, {size - room:,} more than the {room:,} at 0x{offset:X}"
        if size <= room:
            problem = f"the game cannot read {stream.format} from 0x{offset:X}"
        excess = max(0, size - room)
        if not pointers:
            raise LimitError(
                f"{problem}; no pointer to it is known, so it cannot be relocated: simplify the data", excess
            )
        if not self.relocate:
            raise LimitError(f"{problem}; simplify the data, or move it to free space with --relocate", excess)

        def place(start: int) -> int:
            while not self._may_start(stream, start) or (self.image.kind == "gba" and start & 3):
                start += 1
            return start

        target = self.space.allocate(size, place)
        if target is None:
            grow = ", which may lie past the end of the image" if self.image.kind == "gba" else ""
            raise LimitError(
                f"{problem}, and no free space holds it (the largest is {self.space.largest():,} bytes); "
                f"name a range with --free START-END{grow}",
                excess,
            )
        return target

    def _stray_pointers(self, offset: int, pointers: tuple[int, ...]) -> Iterator[str]:
        """Copies of the address that are not taken for pointers, other than one that the stream's header spells."""
        if self.image.kind == "gba":
            for match in re.finditer(re.escape((GBA_BASE + offset).to_bytes(4, "little")), self.image.data):
                if (at := match.start()) not in pointers and abs(at - offset) > 3:
                    why = "unaligned" if at & 3 else "inside a packed stream"
                    yield f"the old address also stands at 0x{at:X}, {why}; that is left as it is"

    def _point(self, at: int, target: int, old: Stream, new: Stream, warnings: list[str]) -> bool:
        """Bring a pointer or a loader entry up to date, and say whether it changed."""
        entry = loader.read_entry(self.image, at) if self.image.snes else None
        if entry is None:
            pointer = (GBA_BASE + target).to_bytes(4, "little")
        else:
            sent = entry.sent
            if len(new.data) > len(old.data) and sent < len(new.data):
                # An entry that sent the whole asset goes on doing so; one that sent a part meant to.
                sent = min(len(new.data), 0xFFFF) if sent >= len(old.data) else sent
                warnings.append(
                    f"the entry at 0x{at:X} {'now' if sent > entry.sent else 'still'} sends {sent:,} bytes to VRAM"
                )
            pointer = loader.Entry(new.format, target - self.image.start, entry.vram, sent).to_bytes()
        changed = self.rom[at : at + len(pointer)] != pointer
        self.rom[at : at + len(pointer)] = pointer
        return changed
