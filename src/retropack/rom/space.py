"""Free space in an image."""

from collections.abc import Callable, Iterable, Iterator

from retropack.core.errors import OptionError
from retropack.rom.image import GBA_SIZE, SNES_SIZE, Image

GUARD = 16  # the first bytes of what looks like padding may be the end of the data before it
ERASED = b"\xff" * 4096  # a run this long in a GBA image is unused; zeros may be a blank picture


class Space:
    """Hands out the ranges that the user names, or else the padding, less what is `taken`."""

    def __init__(self, image: Image, named: Iterable[tuple[int, int]], taken: Iterable[range]) -> None:
        self.ranges = [_named_range(image, *pair) for pair in named] or list(_padding(image))
        for part in (range(image.start), image.header, *taken):
            self.take(part)

    def largest(self) -> int:
        return max(map(len, self.ranges), default=0)

    def take(self, part: range) -> None:
        if part:
            pieces = (
                (range(r.start, min(r.stop, part.start)), range(max(r.start, part.stop), r.stop)) for r in self.ranges
            )
            self.ranges = [piece for pair in pieces for piece in pair if piece]

    def allocate(self, size: int, place: Callable[[int], int]) -> int | None:
        """The first fit. `place` moves an offset up to the next one at which the stream may start."""
        for free in self.ranges:
            start = place(free.start)
            if start + size <= free.stop:
                self.take(range(start, start + size))
                return start
        return None


def _named_range(image: Image, start: int, end: int) -> range:
    """Offsets, or addresses; no offset of a cartridge is as large as the addresses that are taken for such."""
    first = image.mapped(start) if start >= (GBA_SIZE if image.kind == "gba" else SNES_SIZE + image.start) else None
    last = image.mapped(end - 1)
    if first is not None and last is not None:
        start, end = first, last + 1
    limit = GBA_SIZE if image.kind == "gba" else min(len(image.data), image.start + SNES_SIZE)
    if not 0 <= start < end <= limit:
        raise OptionError(f"the free range 0x{start:X}-0x{end:X} must run forwards and end by offset 0x{limit:X}")
    return range(start, end)


def _padding(image: Image) -> Iterator[range]:
    """Runs of 00 or FF that reach the end of the image or of a SNES bank, and long runs of FF on the GBA."""
    data = bytes(image.data[: GBA_SIZE if image.kind == "gba" else image.start + SNES_SIZE])
    bank = 0x10000 if image.snes else len(data)
    for start in reversed(range(image.start, len(data), bank)):
        part = data[start : start + bank]
        if part[-1] in (0, 0xFF):
            yield range(start + len(part.rstrip(part[-1:])) + GUARD, start + len(part))
    if image.kind == "gba":
        data = data.rstrip(b"\xff")
        end = 0
        while (start := data.find(ERASED, end)) >= 0:
            end = start
            while data.startswith(ERASED[:256], end):
                end += 256
            yield range(start + GUARD, end - GUARD)
