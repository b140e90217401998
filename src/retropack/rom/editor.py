"""Puts new data in the place of streams, or in free space with the pointers rewritten."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from retropack.codecs import RAW, named, reader_of
from retropack.codecs.api import pack_checked, read_with
from retropack.codecs.codec import Stream
from retropack.codecs.options import Options
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, Error, LimitError, OptionError
from retropack.games.game import Game
from retropack.records.hits import Edited, Hit, Replacement, reading_of
from retropack.rom.free_ranges import Pairs, free_ranges
from retropack.rom.rearranging import Bank
from retropack.rom.rewriting import size_doubts
from retropack.rom.usage import Usage


class Edit(NamedTuple):
    offset: int
    known: Hit | None  # the stream that the game is known to have there
    raw: Bytes
    format: str | None
    goal: str
    options: Options  # for reading and for writing


class Packed(NamedTuple):
    data: bytes
    stream: Stream
    reading: Options


class Editor:
    """Any number of replacements in one copy of an image. `assets` are streams that are known besides the scan's."""

    def __init__(self, game: Game, relocate: bool, free: Pairs, assets: Iterable[Hit] = ()) -> None:
        self.game = game
        self.image = game.image
        self.relocate = relocate
        self.free = free_ranges(self.image, free)
        if self.free and not relocate:
            raise OptionError("a free range is used only when relocating; ask for that too")
        self.assets = assets
        self.head = bytes(self.image.data[: self.image.start])  # a copier header, which stays as it is
        self.rom = bytearray(self.image.rom)
        self.written: dict[int, tuple[int, Packed]] = {}  # by the old offset, the new one and what is there
        self.rewritten: dict[int, tuple[int, ...]] = {}  # by the old offset, the pointers that have changed
        self.banks: dict[int, Bank] = {}  # those that have been rearranged, by the old offset of each of their streams

    @cached_property
    def usage(self) -> Usage:
        return Usage(self.game, self.assets, self.free)

    def single(self, edit: Edit) -> Edited:
        """The image with this one replacement."""
        change = self.replace(edit)
        rom, warnings = self.finish()
        return Edited(rom, change._replace(warnings=change.warnings + warnings))

    def replace(self, edit: Edit) -> Replacement:
        """Locate, pack, place and point. `finish` mends and verifies."""
        old = self._locate(edit)
        choices = self._pack(old, edit)
        room = self.usage.slot_size(old)
        try:
            placed = None if old.offset in self.banks else self._place(old, room, choices)
        except LimitError:
            if not (self.relocate and not self.free and edit.known and self._open_bank(old)):
                raise
            placed = None
        if self.image.platform.clears_slots and old.format != RAW:
            self._write(old.offset, bytes(min(room, old.packed_size)))
        notes = self._put(old, *placed) if placed else self._rearrange(old, choices[0])
        (target, new), rewritten = self.written[old.offset], self.rewritten[old.offset]
        warnings = (*new.stream.warnings, *self._doubts(old, target, edit), *notes)
        sizes = new.stream.packed_size, len(edit.raw), room
        return Replacement(old.offset, target, new.stream.format, *sizes, rewritten, warnings)

    def settled(self, change: Replacement) -> Replacement:
        """A report brought up to date, since a later replacement may have moved its stream to make room."""
        return change._replace(offset=self.written[change.old_offset][0], pointers=self.rewritten[change.old_offset])

    def finish(self) -> tuple[bytes, tuple[str, ...]]:
        """The new file, with its checksums mended and every replacement read back; and warnings about all of it."""
        platform = self.image.platform
        warnings = tuple(platform.mend(self.image.rom, self.rom)) if self.written else ()
        data = self.head + self.rom
        for offset, new in self.written.values():
            with suppress(Error):
                if read_with(data, new.stream.format, offset, new.reading)[:2] == new.stream[:2]:
                    continue
            raise Error(f"the stream at 0x{offset:X} does not read back; it overlaps another change")
        return platform.as_given(data, self.image.file), warnings

    def _locate(self, edit: Edit) -> Hit:
        """The old stream, with its pointers."""
        data = self.image.data
        format = edit.known.format if edit.known else edit.format
        if edit.offset > len(data):
            read_with(data, format, edit.offset, {})  # for its error, which says what may have been meant
        codec = reader_of(format, data, edit.offset)
        reading = {**((edit.known and edit.known.options) or {}), **codec.only("read", edit.options)}
        if codec.extent(0, 0).keys() - reading.keys():
            # Nothing says where the old stream ends, so it is taken to be as long as the new one.
            packed, _ = pack_checked(edit.raw, codec.name, edit.goal, codec.only("write", edit.options))
            reading = {**codec.extent(len(edit.raw), len(packed)), **reading}
        old = read_with(data, codec.name, edit.offset, reading)
        offset = codec.header_at(data, edit.offset)
        sizes = old.packed_size - (offset - edit.offset), len(old.data)
        if edit.known:
            return edit.known._replace(options=reading)
        pointers = self.usage.pointers_to(offset) if self.image.platform.pointer_size else ()
        return Hit(offset, codec.name, *sizes, pointers, options=reading)

    def _pack(self, old: Hit, edit: Edit) -> list[Packed]:
        """The new data in each way that the game is sure to read."""
        formats = self.game.formats_for(old) if edit.known else (old.format,)
        if edit.known and edit.format is not None:
            if edit.format not in formats:
                raise OptionError(f"the game reads the stream at 0x{old.offset:X} as {old.format}, not {edit.format}")
            formats = (edit.format,)
        elif edit.goal == "original":
            formats = (old.format,)
        choices, failure = [], None
        for codec in map(named, formats):
            codec.refuse_unknown(edit.options, "read", "write")
            implied = codec.successor(self.image.data, old.offset, edit.goal) if codec.name == old.format else {}
            options = {**implied, **codec.only("write", {**(old.options or {}), **edit.options})}
            try:
                packed, stream = pack_checked(edit.raw, codec.name, edit.goal, options)
            except (DataError, LimitError) as error:  # another of the formats may take it
                failure = error
                continue
            reading = {**codec.only("read", options), **codec.extent(len(edit.raw), len(packed))}
            choices.append(Packed(packed, stream, reading))
        if failure and not choices:
            raise failure
        return sorted(choices, key=lambda choice: choice.stream.packed_size)

    def _place(self, old: Hit, room: int, choices: list[Packed]) -> tuple[Packed, int]:
        """The smallest choice that can stay in the slot, or else the smallest of all and a new place for it."""
        for new in choices:
            if new.stream.packed_size <= room and self.game.next_place(new.stream.format, old.offset) == old.offset:
                return new, old.offset
        new = choices[0]
        size = new.stream.packed_size
        excess = max(0, size - room)
        problem = f"the new data packs to {size:,} bytes, {excess:,} more than the {room:,} at 0x{old.offset:X}"
        if not excess:
            problem = f"the game cannot read {new.stream.format} from 0x{old.offset:X}"
        elif room < old.packed_size:
            problem += ", where the rest of the old stream's bytes belong to another stream too"
        if not old.pointers:
            advice = "no pointer to it is known, so it cannot be relocated: simplify the data"
            raise LimitError(f"{problem}; {advice}", excess)
        if not self.relocate:
            raise LimitError(f"{problem}; simplify the data, or move it to free space with --relocate", excess)
        target = self.usage.allocate(old, new.stream)
        if target is None:
            raise LimitError(
                f"{problem}, and no free space holds it (the largest is {self.usage.largest_free(old):,} bytes); "
                "name a range that the game does not use with --free START-END",
                excess,
            )
        return new, target

    def _open_bank(self, old: Hit) -> bool:
        """Gather the streams that may make room for this one, with all their space. Says whether there are any."""
        streams = [hit for hit in self.game.neighbours(old) if self.usage.slot_size(hit) >= hit.packed_size]
        if all(hit.offset != old.offset for hit in streams):
            return False
        edited = {hit.offset: self.written[hit.offset] for hit in streams if hit.offset in self.written}
        space = [range(hit.offset, hit.offset + self.usage.slot_size(hit)) for hit in streams]
        space += [range(at, at + new.stream.packed_size) for at, new in edited.values()]
        bank = Bank(self.image, streams, space + self.usage.free_for(old))
        bank.packed |= {offset: new.data for offset, (_, new) in edited.items()}
        self.banks |= dict.fromkeys(bank.streams, bank)
        return True

    def _rearrange(self, old: Hit, new: Packed) -> list[str]:
        """Write a whole bank again with the new stream in it, and return warnings."""
        bank = self.banks[old.offset]
        before, bank.packed[old.offset] = bank.packed[old.offset], new.data
        targets, excess = bank.arrange()
        if excess:
            bank.packed[old.offset] = before
            raise LimitError(
                f"the new data packs to {len(new.data):,} bytes, and no free space holds it: with the other streams of "
                f"its bank packed again, it is {excess:,} too long; simplify the data, or name a range of that bank "
                "that the game does not use with --free START-END",
                excess,
            )
        for gap in bank.gaps:  # blank, so that the game can tell later what is left over
            if any(at in gap for at in [*targets, *targets.values()]):
                self._write(gap.start, b"\xff" * len(gap))
        for offset, hit in bank.streams.items():
            stream = read_with(bank.packed[offset], hit.format, 0, {})
            self._put(hit, Packed(bank.packed[offset], stream, {}), targets[offset])
        others = ["the other streams of its bank were packed again, and moved to make room"] * (len(targets) > 1)
        return self._put(old, new, targets[old.offset]) + others

    def _put(self, old: Hit, new: Packed, target: int) -> list[str]:
        """Write a stream and bring its pointers up to date. Returns warnings."""
        self._write(target, new.data[: new.stream.packed_size])
        self.written[old.offset] = target, new
        rewrites = list(self.game.rewrites(old, target, new.stream))
        for each in rewrites:
            self._write(each.at, each.data)
        changed = [each for each in rewrites if self.image.data[each.at : each.at + len(each.data)] != each.data]
        self.rewritten[old.offset] = tuple(each.at for each in changed)
        return [each.warning for each in rewrites if each.warning]

    def _doubts(self, old: Hit, target: int, edit: Edit) -> Iterator[str]:
        if others := self.usage.other_readings(old, edit.options):
            ways = " or ".join(map(reading_of, others))
            yield f"the old stream may be {ways}; check that the game reads the format and options that were used"
        for at, why in self.usage.false_pointers(old.offset) if target != old.offset else ():
            if abs(at - old.offset) > 3:  # a stream's own header may happen to spell its address
                yield f"the old address also stands at 0x{at:X}, {why}; that is left as it is"
        yield from size_doubts(old.size, len(edit.raw))

    def _write(self, offset: int, data: bytes) -> None:
        start = offset - self.image.start
        if start < 0:
            raise DataError(f"offset 0x{offset:X} is in the copier header, which is no part of the game")
        if start + len(data) > len(self.rom):
            self.image.platform.extend(self.rom, start + len(data))
        self.rom[start : start + len(data)] = data
