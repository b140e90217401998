"""The Game Boy Advance: cartridges, and multiboot images, which are sent to its work RAM and run there."""

import re
from array import array
from collections.abc import Iterable

from retropack.codecs.codec import TIDY
from retropack.codecs.nintendo import PROBE
from retropack.core.pointers import Pointers, find_pointers
from retropack.platforms.platform import Platform

LOGO_START = b"\x24\xff\xae\x51\x69\x9a\xa2\x21"
SWIS = {
    "lz10": (0x11, 0x12),
    "gba-huffman": (0x13,),
    "gba-rle": (0x14, 0x15),
    "gba-diff8": (0x16, 0x17),
    "gba-diff16": (0x18,),
}
POOL_REACH = 256
# Programs start with their code, so a word there that looks like a pointer most likely is one.
START_UP, CODE = 1 << 10, 16 << 10


class Cartridge(Platform):
    name = "gba"
    formats = ("lz10", "lz11", "gba-rle", "gba-huffman", "gba-diff8", "gba-diff16")
    layouts = ("gba4", "gba8")
    screen = (240, 160)
    bitmaps = ("gba8", "bgr555")
    header = range(0xC0)
    title = range(0xA0, 0xAC)
    alignment = 4
    largest = 32 << 20
    pointer_size = 4
    base = 0x08000000
    mirrors = 3  # the cartridge is seen three times over, with different wait states

    def score(self, rom: memoryview) -> int:
        if len(rom) < self.header.stop:
            return 0
        branches = rom[3] == 0xEA
        if rom[0xB2] == 0x96 and (branches or (sum(rom[0xA0:0xBE]) + 0x19) & 0xFF == 0):
            return 10
        # Homebrew often leaves the header unfinished, but it always starts with a branch over it.
        entry = 8 + 4 * int.from_bytes(rom[:3], "little")
        unfinished = rom[4:12] == LOGO_START or not any(rom[4:0xA0])
        return 5 if branches and 0xA0 <= entry < len(rom) and unfinished else 0

    def address(self, offset: int) -> int | None:
        return self.base + offset if 0 <= offset < self.largest else None

    def offset(self, address: int) -> int | None:
        return address % self.largest if 0 <= address - self.base < self.mirrors * self.largest else None

    def pointers(self, rom: memoryview) -> Pointers:
        return self._pointers(rom, self.mirrors, len(rom))

    def pointer(self, old: bytes, target: int) -> bytes:
        mirror = int.from_bytes(old, "little") // self.largest * self.largest
        return (mirror + target).to_bytes(4, "little")

    def look_alikes(self, rom: memoryview) -> Pointers:
        skewed = [(skew, self._pointers(rom[skew:], 1, len(rom))) for skew in (1, 2, 3)]
        sites = array("i", [skew + site for skew, found in skewed for site in found.sites])
        return Pointers(sites, sum((found.targets for _, found in skewed), array("i")))

    def calls(self, rom: memoryview, site: int, format: str) -> bool:
        """Code keeps its constants in a pool just after it. Look there for the SWI, in ARM and in Thumb."""
        code = bytes(rom[max(0, site - POOL_REACH) : site])
        spelt = [each for swi in SWIS.get(format, ()) for each in (bytes([0, 0, swi, 0xEF]), bytes([swi, 0xDF]))]
        return any(match.start() % len(each) == 0 for each in spelt for match in re.finditer(re.escape(each), code))

    def reserved(self, rom: memoryview) -> Iterable[range]:
        """A save chip of the EEPROM kind takes the last 256 addresses. Nintendo's library for it leaves its name."""
        has_eeprom = re.search(b"EEPROM_V", rom)
        return self.header, range(self.largest - 256 if has_eeprom else self.largest, self.largest)

    def _places_named(self, rom: memoryview, within: int) -> set[int]:
        """The places of the image that the pointers in its first bytes lead to."""
        return {at for at in self._pointers(rom[:within], 1, len(rom)).targets if at >= self.header.stop}

    def _pointers(self, rom: memoryview, mirrors: int, limit: int) -> Pointers:
        return find_pointers(rom[: self.largest], 4, False, self.base, mirrors * self.largest, self.largest - 1, limit)


class Multiboot(Cartridge):
    name = "multiboot"
    largest = 256 << 10
    base = 0x02000000
    mirrors = 1

    def score(self, rom: memoryview) -> int:
        """The header is a cartridge's, so only the pointers tell: they lead into work RAM, not into the cartridge."""
        score = super().score(rom)
        if not score or len(rom) > self.largest:
            return 0
        if len(CARTRIDGE._places_named(rom, START_UP)) >= 3:  # start-up code that copies its data from the cartridge
            return 0
        ours = self._places_named(rom, CODE)
        # A small demo may have no pointers at all, and pixels that look like these.
        meant = self._places_named(rom, START_UP) or any(PROBE.judge(rom, at) >= TIDY for at in ours)
        return score + 1 if meant and len(ours) > 3 * len(CARTRIDGE._places_named(rom, CODE)) else 0

    def reserved(self, rom: memoryview) -> Iterable[range]:
        return (self.header,)

    def growth(self, rom: memoryview) -> range:
        """The program keeps its variables after its image, so new data goes past the last address that it names."""
        return range(max([len(rom), *self._pointers(rom, 1, self.largest).targets]), self.largest)

    def mend(self, old: memoryview, rom: bytearray) -> Iterable[str]:
        if len(rom) > len(old):
            return ("the image has grown, and a multiboot program may use the memory after it as its heap; try it",)
        return ()


CARTRIDGE = Cartridge()
MULTIBOOT = Multiboot()
