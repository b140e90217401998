"""The SNES, with its four common ways to map a cartridge."""

from collections.abc import Collection, Iterable, Iterator

from retropack.core.pointers import Mention, find_words
from retropack.platforms.platform import Platform, show_banked

MIB = 1 << 20
LOADS = b"\xa9\xa2\xa0\xf4"  # lda, ldx, ldy and pea, each with a constant
NEARBY = 10  # how far from the load of an address the load of its bank may be


class Snes(Platform):
    formats = ("dkc3-tilemap", "lc-lz2", "lc-lz3", "hal")
    layouts = ("snes4", "snes2", "snes3", "snes8")
    largest = 4 * MIB
    pointer_size = 3
    short_pointers = True

    def __init__(self, name: str, header_at: int, modes: tuple[int, ...], bank: int) -> None:
        self.name = name
        self.at = header_at
        self.modes = modes  # the low nibbles of the header's map mode that name this kind
        self.bank = bank
        self.header = range(header_at - 16, header_at + 64)  # with the maker's codes before it and the vectors after
        self.title = range(header_at, header_at + 21)

    def score(self, rom: memoryview) -> int:
        header = rom[self.at : self.at + 32]
        if len(header) < 32 or header[0x15] & 0xE0 != 0x20 or header[0x15] & 15 not in self.modes:
            return 0
        complements = header[0x1C] ^ header[0x1E] == header[0x1D] ^ header[0x1F] == 0xFF
        # Hacks and homebrew often have no checksum, so a title followed by a sensible size counts as well.
        titled = all(32 <= byte < 127 for byte in header[:21]) and 5 <= header[0x17] <= 13
        return 2 * complements + titled

    def copier_header(self, size: int) -> int:
        return 512 if size % 1024 == 512 else 0

    def address(self, offset: int) -> int | None:
        return 0xC00000 + offset if 0 <= offset < 4 * MIB else None

    def offset(self, address: int) -> int | None:
        bank, low = divmod(address, 0x10000)
        return None if not 0 <= bank <= 0xFF or bank in (0x7E, 0x7F) else self._mapped(bank, low)

    def _mapped(self, bank: int, low: int) -> int | None:
        return (bank & 0x3F) << 16 | low if bank & 0x40 or low >= 0x8000 else None

    def show(self, address: int) -> str:
        return show_banked(address)

    def mentions(self, rom: memoryview, targets: Collection[int]) -> Iterator[Mention]:
        """Long addresses in any mirror, and code that loads an address and its bank apart."""
        for site in find_words(rom, {low for at in targets for low in (at & 0xFFFF, at & 0x7FFF | 0x8000)}):
            address = int.from_bytes(rom[site : site + 3], "little")
            if site + 3 <= len(rom) and (target := self.offset(address)) is not None and target in targets:
                yield Mention(site, target)
            if site and rom[site - 1] in LOADS:
                for at in range(max(0, site - NEARBY), min(site + NEARBY, len(rom) - 1)):
                    if rom[at] in LOADS and not site - 2 <= at <= site + 1:
                        target = self.offset(rom[at + 1] << 16 | address & 0xFFFF)
                        if target is not None and target in targets:
                            yield Mention(site, target, loaded=True, whole=False)

    def pointer(self, old: bytes, target: int) -> bytes:
        """A pointer into the slow banks, below $80, stays there if they show the target too."""
        address = self.address(target)
        assert address is not None
        if old[2] < 0x80 and self.offset(address & 0x7FFFFF) == target:
            address &= 0x7FFFFF
        return address.to_bytes(3, "little")

    def reach(self, offset: int) -> range:
        return range(self.largest)

    def extend(self, rom: bytearray, size: int) -> None:
        """Cartridges come in steps of 512 KiB, and the header gives the size as a power of two."""
        rom += bytes(size + -size % (MIB // 2) - len(rom))
        rom[self.at + 0x17] = (len(rom) - 1).bit_length() - 10

    def mend(self, old: memoryview, rom: bytearray) -> Iterable[str]:
        at = self.at + 0x1C
        rom[at : at + 4] = b"\xff\xff\0\0"
        total = _mirrored_sum(bytes(rom))[0] & 0xFFFF
        rom[at : at + 4] = (total << 16 | total ^ 0xFFFF).to_bytes(4, "little")
        return ()


class LoRom(Snes):
    def address(self, offset: int) -> int | None:
        return 0x808000 + (offset >> 15 << 16) + (offset & 0x7FFF) if 0 <= offset < self.largest else None

    def _mapped(self, bank: int, low: int) -> int | None:
        return (bank & 0x7F) << 15 | low - 0x8000 if low >= 0x8000 else None


class ExHiRom(Snes):
    """The first 4 MiB are in banks $C0-$FF as in HiROM, and the rest, with the header, in banks $40-$7D."""

    largest = 0x7E0000

    def score(self, rom: memoryview) -> int:
        """Many such images also keep a copy of the header where HiROM has it, so this must outscore that."""
        score = super().score(rom)
        return score and score + 3

    def address(self, offset: int) -> int | None:
        if 4 * MIB <= offset < self.largest:
            return offset
        if self.largest <= offset < 8 * MIB:  # work RAM hides these two banks, but for a mirror of their upper halves
            return offset - 4 * MIB if offset & 0x8000 else None
        return super().address(offset)

    def _mapped(self, bank: int, low: int) -> int | None:
        offset = super()._mapped(bank, low)
        return offset if offset is None or bank & 0x80 else 4 * MIB + offset


class Sa1(Snes):
    """With the SA-1's banks as they are at power-on. Banks $40-$6F hold its RAM."""

    def _mapped(self, bank: int, low: int) -> int | None:
        if bank >= 0xC0:
            return (bank & 0x3F) << 16 | low
        if bank & 0x40 or low < 0x8000:
            return None
        return (2 * MIB if bank & 0x80 else 0) + ((bank & 0x3F) << 15 | low - 0x8000)


def _mirrored_sum(data: bytes) -> tuple[int, int]:
    """The sum and the size of the data, with the part beyond a power of two repeated to fill that size again."""
    size = 1 << len(data).bit_length() - 1
    if size == len(data):
        return sum(data), size
    rest, rest_size = _mirrored_sum(data[size:])
    return sum(data[:size]) + rest * (size // rest_size), 2 * size


LOROM = LoRom("lorom", 0x7FC0, tuple(range(0, 16, 2)), bank=0x8000)
HIROM = Snes("hirom", 0xFFC0, tuple(range(1, 16, 2)), bank=0x10000)
EXHIROM = ExHiRom("exhirom", 0x40FFC0, (1, 5), bank=0x10000)
SA1 = Sa1("sa1", 0x7FC0, (3,), bank=0x10000)
