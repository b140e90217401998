"""What the rest of retropack may know of a console. The defaults describe a file of no known console."""

from collections.abc import Collection, Iterable, Iterator

from retropack.containers.container import Container
from retropack.core.buffers import Bytes, ints
from retropack.core.pointers import Mention, Pointers

GUARD = 16  # the first bytes of what looks like padding may be the end of the data before it


class Platform:
    """`rom` is always the cartridge as the console sees it, without a copier header, and offsets count within it."""

    name = "plain"
    # The formats that `scan` looks for unless it is told otherwise.
    formats: tuple[str, ...] = ("lz10", "lz11", "gba-rle", "gba-huffman", "gba-diff8", "gba-diff16", "dkc3-tilemap")
    layouts: tuple[str, ...] = ("gba4", "gba8", "snes4", "snes2", "snes8")  # of its tiles, the commonest first
    screen = (256, 224)  # in pixels
    bitmaps: tuple[str, ...] = ()  # the layouts in which it can show whole rows of pixels
    header = range(0)
    title = range(0)
    alignment = 1  # data that is moved starts at a multiple of this, and `scan` looks there first
    bank = 0  # if not 0, data that is moved never crosses a multiple of this
    largest = 0  # the size to which a cartridge may grow
    pointer_size = 0  # 0 where pointers cannot be told from other data surely enough to rewrite them
    short_pointers = False  # any bytes may spell an address, so there are no `pointers`, and `scan` weighs `mentions`
    clears_slots = False  # what a new stream leaves of the old one is set to zero
    look_alike = "unaligned"  # why one of the `look_alikes` is not taken for a pointer

    # Recognising an image.

    def score(self, rom: memoryview) -> int:
        """How sure it is that this is such an image: 0 for not at all, and 10 for a header that checks out."""
        return 0

    def copier_header(self, size: int) -> int:
        """How many bytes a file of this size has before the cartridge."""
        return 0

    def straightened(self, file: memoryview) -> memoryview:
        """The file with its bytes in the console's order, if dumps come in several."""
        return file

    def as_given(self, data: bytes, file: memoryview) -> bytes:
        """The reverse of `straightened`: edited data, in the order that `file` has."""
        return data

    def container(self, rom: memoryview) -> Container | None:
        """What holds its files, if it has any. A file of no console may be an archive that was taken from one."""
        if self.header:
            return None
        from retropack.containers.loose import container_in

        return container_in(rom)

    # Addresses and pointers.

    def address(self, offset: int) -> int | None:
        """Where the console sees an offset; None if it does not."""
        return None

    def offset(self, address: int) -> int | None:
        """The offset that an address maps to, whether or not the file is that long; None outside the cartridge."""
        return None

    def show(self, address: int) -> str:
        return f"0x{address:08X}"

    def pointers(self, rom: memoryview) -> Pointers:
        """Everything that looks like a pointer into the cartridge."""
        return Pointers(ints(0), ints(0))

    def mentions(self, rom: memoryview, targets: Collection[int]) -> Iterable[Mention]:
        """The places that spell the addresses of these offsets. Only called if there are `short_pointers`."""
        return ()

    def reach(self, offset: int) -> range:
        """Where a pointer that leads to this offset can be made to lead."""
        return range(1 << 31)

    def pointer(self, old: bytes, target: int) -> bytes:
        """What the pointer `old` becomes when it is to lead to `target`. Only called if there is a `pointer_size`."""
        raise NotImplementedError

    def look_alikes(self, rom: memoryview) -> Pointers:
        """What would be pointers, but lie where the processor cannot load them."""
        return Pointers(ints(0), ints(0))

    def calls(self, rom: memoryview, site: int, format: str) -> bool:
        """Whether the code around a pointer calls the console's own routine for a format."""
        return False

    # Where data may go.

    def reserved(self, rom: memoryview) -> Iterable[range]:
        """Places that are never free, even if the user says so."""
        return (self.header,)

    def growth(self, rom: memoryview) -> range:
        """Where data may be appended."""
        return range(len(rom), self.largest)

    def padding(self, rom: memoryview) -> Iterator[range]:
        """The runs of 00 or FF that end the cartridge or one of its banks. They are free only if nothing uses them."""
        size = min(len(rom), self.largest)
        step = self.bank or size or 1
        for start in reversed(range(0, size, step)):
            yield padding_at_end(rom, start, min(start + step, size))

    def extend(self, rom: bytearray, size: int) -> None:
        """Grow the cartridge to `size` bytes at least."""
        rom += b"\xff" * (size + -size % self.alignment - len(rom))

    def mend(self, old: memoryview, rom: bytearray) -> Iterable[str]:
        """Bring the checksums and sizes in the edited `rom` up to date, and return any warnings."""
        return ()


def padding_at_end(rom: Bytes, start: int, stop: int) -> range:
    part = bytes(rom[start:stop])
    return range(start + len(part.rstrip(part[-1:])) + GUARD, stop) if part[-1] in (0, 0xFF) else range(0)


def show_banked(address: int) -> str:
    return f"${address >> 16:02X}:{address & 0xFFFF:04X}"


PLAIN = Platform()
