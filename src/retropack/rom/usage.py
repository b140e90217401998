"""Which bytes of an image are in use. One Usage serves all the replacements that are made in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from retropack.codecs import RAW, named
from retropack.codecs.codec import Stream
from retropack.core.ranges import Ranges
from retropack.games.game import Game
from retropack.records.hits import Hit, extent
from retropack.rom.scanning import find


class Usage:
    """Knows the streams that a scan finds, the `assets` that a manifest lists, and everything that points anywhere.

    `free` are the ranges that the user has named as free. They take the place of the image's own spare room.
    """

    def __init__(self, game: Game, assets: Iterable[Hit], free: list[range]) -> None:
        self.game = game
        self.image = game.image
        self.named_free = free
        listed = list(assets)
        self.found = found = find(game)
        self.known = sorted([*found, *listed], key=lambda hit: hit.offset)
        self.starts = [hit.offset for hit in self.known]
        packed = [hit for hit in self.known if hit.format != RAW]
        self.packed = Ranges(map(extent, packed))
        self.packed_starts = [hit.offset for hit in packed]
        # A stream that nothing names may be a leftover. The others are surely read, to their last byte.
        live = [hit for hit in found if hit.pointers or hit.name] + [hit for hit in listed if hit.format != RAW]
        live.sort(key=lambda hit: hit.offset)
        self.live_starts = [hit.offset for hit in live]
        self.live_ends = list(accumulate((extent(hit).stop for hit in live), max))  # the furthest end so far

    def slot_size(self, old: Hit) -> int:
        """How many bytes from a stream's start may be written without harm to anything else that is known."""
        before = bisect_left(self.live_starts, old.offset)
        if before and self.live_ends[before - 1] > old.offset:
            return 0
        end = old.offset + self.game.slot_size(old)
        alignment = named(old.format).alignment
        if not old.offset % alignment:  # the bytes that pad it to the next stream are its own
            data = self.image.data
            while end % alignment and end < len(data) and data[end] in (0, 0xFF) and not self.pointers_to(end):
                end += 1
        # Unpacked assets may well be views of the same bytes, so one does not end another's slot.
        starts = self.packed_starts if old.format == RAW else self.starts
        following = bisect_right(starts, old.offset)
        return min([end, *starts[following : following + 1]]) - old.offset

    def pointers_to(self, offset: int) -> tuple[int, ...]:
        sites = self._sites_nearby[offset] if offset in self._sites_nearby else self._sites.get(offset, ())
        return tuple(at for at in sites if self._is_pointer(at))

    def false_pointers(self, offset: int) -> Iterator[tuple[int, str]]:
        """The places that spell a stream's address but are not taken for pointers, each with the reason."""
        for at in self._look_alikes.get(offset, ()):
            yield at, self.image.platform.look_alike
        for at in self._sites.get(offset, ()):
            if not self._is_pointer(at):
                yield at, "inside a packed stream"

    def other_readings(self, old: Hit, stated: Collection[str]) -> list[Hit]:
        """What the scan takes a stream for, in a family of formats that are easily mistaken for each other.

        If it agrees that `old` may be right, only the readings that differ in an option that was not `stated` are left.
        """
        probe = named(old.format).probe
        hits = [hit for hit in self.found if hit.offset == old.offset] if probe and probe.relatives else []
        switched_on = {name for name, value in (old.options or {}).items() if value}
        others = [hit for hit in hits if (hit.format, set(hit.options or ())) != (old.format, switched_on)]
        if len(others) == len(hits):
            return others
        return [hit for hit in others if hit.format == old.format and set(hit.options or ()) - set(stated)]

    def allocate(self, old: Hit, new: Stream) -> int | None:
        """Take the first free place at which the game can read the new stream."""
        region, place = self.game.region_for(old), self._placer(new)
        for k, free in enumerate(self._free):
            start = place(max(free.start, region.start))
            end = start + new.packed_size
            if end <= min(free.stop, region.stop):
                self._free[k : k + 1] = [
                    part for part in (range(free.start, start), range(end, free.stop)) if len(part) >= 4
                ]
                return start
        return None

    def largest_free(self, old: Hit) -> int:
        return max([0, *map(len, self.free_for(old))])

    def free_for(self, old: Hit) -> list[range]:
        """What is still free where the stream may go."""
        region = self.game.region_for(old)
        return [range(max(free.start, region.start), min(free.stop, region.stop)) for free in self._free]

    def _placer(self, new: Stream) -> Callable[[int], int]:
        """The function that moves an offset up to the next one at which a stream may start."""
        platform, origin = self.image.platform, self.image.start
        alignment = max(platform.alignment, named(new.format).alignment)

        def place(start: int) -> int:
            start += (origin - start) % alignment
            left = (origin - start) % platform.bank if platform.bank else 0
            if 0 < left < new.packed_size:
                start += left
            allowed = self.game.next_place(new.format, start)
            return start if allowed == start else place(allowed)

        return place

    def _is_pointer(self, at: int) -> bool:
        """Packed bytes look like anything, so what seems a pointer among them is none."""
        return not self.packed.overlap(at, at + self.image.platform.pointer_size)

    @cached_property
    def _sites_nearby(self) -> dict[int, list[int]]:
        """The part of `_sites` that a replacement in place needs: for the known streams and their padding."""
        if self.image.platform.short_pointers and not self.game.complete:
            return {}
        wanted = [hit.offset + k for hit in self.known for k in (0, *range(hit.packed_size, hit.packed_size + 3))]
        return {offset: [] for offset in wanted} | self.image.pointers.to(wanted)

    @cached_property
    def _sites(self) -> dict[int, list[int]]:
        if self.image.platform.short_pointers and not self.game.complete:  # only the scan can tell them from chance
            return {hit.offset: list(hit.pointers) for hit in self.known if hit.pointers}
        return self.image.pointers.to(self.image.pointers.targets)

    @cached_property
    def _look_alikes(self) -> dict[int, list[int]]:
        return self.image.platform.look_alikes(self.image.rom).shifted(self.image.start).to(self._sites)

    @cached_property
    def _free(self) -> list[range]:
        """Where the image may grow, it does. Padding comes second, since it may be data that only looks blank."""
        image, platform = self.image, self.image.platform
        taken = [range(image.start), *image.in_file(platform.reserved(image.rom)), *self.game.reserved()]
        taken += map(extent, self.known)
        taken += [range(at, at + platform.pointer_size) for hit in self.known for at in hit.pointers]
        in_use = Ranges(taken)
        if self.named_free:
            named_free = Ranges(self.named_free)
            parts = list(map(range, named_free.starts, named_free.stops))
            first_named = [next(k for k, each in enumerate(self.named_free) if each.start in part) for part in parts]
            return [gap for _, part in sorted(zip(first_named, parts, strict=True)) for gap in in_use.gaps(part)]
        spare = [*image.in_file([platform.growth(image.rom)]), *self.game.spare()]
        sure = [gap for part in spare for gap in in_use.gaps(part)]
        reached = Ranges([*taken, *spare, *self._reached_by_pointers()])
        return sure + [gap for part in image.in_file(platform.padding(image.rom)) for gap in reached.gaps(part)]

    def _reached_by_pointers(self) -> Iterator[range]:
        """Data that a pointer leads to has no known length, so it may run on until the next known stream."""
        end = 0
        for target in sorted(self._sites):
            if target >= end and not self.packed.overlap(target, target + 1) and self.pointers_to(target):
                following = bisect_right(self.packed_starts, target)
                end = min([len(self.image.data), *self.packed_starts[following : following + 1]])
                yield range(target, end)
