"""The Mega Drive, or Genesis. The facts are from Sonic Retro."""

import re
import struct
from array import array
from collections.abc import Iterable

from retropack.codecs import CODECS
from retropack.codecs.codec import EVIDENT, POSSIBLE, TIDY, Codec
from retropack.core.buffers import Bytes
from retropack.core.pointers import Pointers, find_pointers
from retropack.platforms.platform import Platform

CHECKSUM, LAST_BYTE, SAVE_RAM, BODY = 0x18E, 0x1A4, 0x1B0, 0x200
ADDRESSES = 1 << 24  # the 68000 ignores the top byte of an address
GROWTH_STEP = 128 << 10
RECORD = 24  # how far apart the pointers of a table's neighbouring entries may be
# The instructions that take an address of data: lea, pea, and move.l or movea.l of a constant.
LOADS = re.compile(
    rb"(?:[\x41\x43\x45\x47\x49\x4b\x4d]\xf9|\x48\x79|[\x20-\x2f][\x3c\x7c\xbc\xfc])(?=(\0...))", re.DOTALL
)
# lea and pea of a 16-bit address or, where the low byte ends in A, of a distance from the operand.
SHORT_LOADS = re.compile(rb"(?:[\x41\x43\x45\x47\x49\x4b\x4d][\xf8\xfa]|\x48[\x78\x7a])(?=(..))", re.DOTALL)
SMD_HEADER, SMD_BLOCK = 512, 0x4000


class MegaDrive(Platform):
    """An address is an offset. The header of an .smd file goes with its interleaving, so offsets do not count it."""

    name = "md"
    formats = ("kosinski", "nemesis", "enigma")
    layouts = ("md4",)
    screen = (320, 224)
    header = range(BODY)
    title = range(0x150, 0x180)
    alignment = 2
    largest = 4 << 20
    pointer_size = 4
    look_alike = "in a 16-bit operand or in what may be other data"

    def score(self, rom: memoryview) -> int:
        return 10 if len(rom) >= BODY and b"SEGA" in bytes(rom[0x100:0x105]) else 0

    def straightened(self, file: memoryview) -> memoryview:
        if not _is_smd(file):
            return file
        rom = bytearray(len(file) - SMD_HEADER)
        for at in range(0, len(rom), SMD_BLOCK):
            block = file[SMD_HEADER + at : SMD_HEADER + at + SMD_BLOCK]
            rom[at + 1 : at + SMD_BLOCK : 2] = block[: SMD_BLOCK // 2]
            rom[at : at + SMD_BLOCK : 2] = block[SMD_BLOCK // 2 :]
        return memoryview(bytes(rom))

    def as_given(self, data: bytes, file: memoryview) -> bytes:
        if not _is_smd(file):
            return data
        header = bytearray(file[:SMD_HEADER])
        if len(data) != len(file) - SMD_HEADER:
            header[0] = len(data) // SMD_BLOCK & 0xFF
        halves = (data[at + odd : at + SMD_BLOCK : 2] for at in range(0, len(data), SMD_BLOCK) for odd in (1, 0))
        return b"".join([header, *halves])

    def address(self, offset: int) -> int | None:
        return offset if 0 <= offset < self.largest else None

    def offset(self, address: int) -> int | None:
        return self.address(address % ADDRESSES) if 0 <= address < 1 << 32 else None

    def show(self, address: int) -> str:
        return f"${address:06X}"

    def pointers(self, rom: memoryview) -> Pointers:
        """A pair of small words spells an address too, so a pointer must be an operand, or be borne out by streams."""
        streams = self._streams(rom)
        mentions = self._spelt(rom).to(streams)
        leads = {site: target for target, sites in mentions.items() for site in sites}
        found = {}
        for match in LOADS.finditer(rom, BODY):
            target = int.from_bytes(match[1], "big")
            if not match.start() & 1 and not target & 1 and BODY <= target < min(len(rom), self.largest):
                found[match.start(1)] = target
        for site, target in leads.items():
            others = {leads.get(site + gap, target) for gap in range(-RECORD, RECORD + 1, 2)} - {target}
            if sum(streams[other] - POSSIBLE for other in others) >= 2:  # an evident stream, or two tidy ones
                found[site] = target
        # Something must name an evident stream, so where only one place can, that is it.
        for target in mentions.keys() - found.values():
            plain = [site for site in mentions[target] if not rom[site]]
            if streams[target] == EVIDENT and len(plain) == 1:
                found[plain[0]] = target
        sites = sorted(found)
        return Pointers(array("i", sites), array("i", [found[site] for site in sites]))

    def pointer(self, old: bytes, target: int) -> bytes:
        return old[:1] + target.to_bytes(3, "big")

    def look_alikes(self, rom: memoryview) -> Pointers:
        """Long words that nothing bears out, and operands that are too short to lead to a new place."""
        spelt = self._spelt(rom).without(self.pointers(rom))
        short = {
            match.start(1): int.from_bytes(match[1], "big", signed=True) + (match.start(1) if match[0][1] & 2 else 0)
            for match in SHORT_LOADS.finditer(rom, BODY)
            if not match.start() & 1
        }
        return Pointers(array("i", [*spelt.sites, *short]), array("i", [*spelt.targets, *short.values()]))

    def reserved(self, rom: memoryview) -> Iterable[range]:
        """Save RAM hides the cartridge at its addresses, unless the game is large enough to switch between the two."""
        kind, first, last = struct.unpack_from(">2s2xII", rom, SAVE_RAM)
        hidden = kind == b"RA" and len(rom) <= first <= last < self.largest
        return self.header, range(first & ~1, self.largest) if hidden else range(0)

    def extend(self, rom: bytearray, size: int) -> None:
        rom += b"\xff" * (size + -size % GROWTH_STEP - len(rom))

    def mend(self, old: memoryview, rom: bytearray) -> Iterable[str]:
        """Only a checksum that was right is rewritten: a game with a wrong one ignores it, or sums in its own way."""
        if len(rom) > len(old):
            struct.pack_into(">I", rom, LAST_BYTE, len(rom) - 1)
        if old[CHECKSUM : CHECKSUM + 2] == _checksum(old):
            rom[CHECKSUM : CHECKSUM + 2] = _checksum(rom)
        return ()

    def _spelt(self, rom: memoryview) -> Pointers:
        """Every long word whose low three bytes are an offset. Some games keep other data in the top byte."""
        return find_pointers(rom[: self.largest], 2, True, 0, 1 << 32, ADDRESSES - 1, min(len(rom), self.largest))

    def _streams(self, rom: memoryview) -> dict[int, int]:
        """The probes' best verdict on each place where a stream may well start."""
        probes = [codec.probe for codec in CODECS.values() if codec.probe and self._looks_for(codec)]
        found = [pair for probe in probes if probe.sift for pair in probe.sift(rom, self.alignment, TIDY)]
        return {at: verdict for at, verdict in sorted(found) if at >= BODY}

    def _looks_for(self, codec: Codec) -> bool:
        return codec.name in self.formats or bool(codec.probe and codec.probe.everywhere)


def _is_smd(file: memoryview) -> bool:
    """Each block of such a file holds its odd bytes and then its even ones. Not every copier marked the header."""
    if len(file) % SMD_BLOCK != SMD_HEADER or len(file) < SMD_BLOCK or MEGA_DRIVE.score(file):
        return False
    odd, even = SMD_HEADER + 0x80, SMD_HEADER + SMD_BLOCK // 2 + 0x80
    return bytes(file[8:10]) == b"\xaa\xbb" or bytes([file[even], file[odd], file[even + 1], file[odd + 1]]) == b"SEGA"


def _checksum(rom: Bytes) -> bytes:
    """The sum of the words from the end of the header to the last byte that it declares."""
    body = bytes(rom[BODY : int.from_bytes(rom[LAST_BYTE : LAST_BYTE + 4], "big") // 2 * 2 + 2])
    return ((sum(body[::2]) << 8) + sum(body[1::2]) & 0xFFFF).to_bytes(2, "big")


MEGA_DRIVE = MegaDrive()
