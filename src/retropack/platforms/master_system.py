"""The Master System and the Game Gear. The facts are from SMS Power! and WLA DX."""

import struct
from collections.abc import Iterable, Iterator

from retropack.core.buffers import Bytes
from retropack.platforms.platform import Platform, padding_at_end, show_banked

BANK = 0x4000
HEADERS = (0x7FF0, 0x3FF0, 0x1FF0)  # where Sega's 16 bytes may be, in the order in which the BIOS looks
# How many KiB Sega's checksum covers, by the low nibble of the header's last byte.
SUMMED = {0xA: 8, 0xB: 16, 0xC: 32, 0xD: 48, 0xE: 64, 0xF: 128, 0x0: 256, 0x1: 512, 0x2: 1024}
GAME_GEAR_REGIONS = (5, 6, 7)
CODEMASTERS_SUM = 0x7FE6  # and after it, its negative
USUAL_START = b"\xf3\xed\x56"  # di, im 1


class MasterSystem(Platform):
    """An address is a bank and the place where that is usually paged in, such as $03:A480.

    Pointers have two bytes and leave the bank to the code, so only a known game's are rewritten.
    """

    name = "sms"
    formats: tuple[str, ...] = ("micro-machines",)
    layouts: tuple[str, ...] = ("sms4", "sms3")
    screen = (256, 192)
    bank = BANK
    largest = 4 << 20

    def score(self, rom: memoryview) -> int:
        header = _sega_header(rom)
        if header is not None:
            return 8 if (rom[header + 15] >> 4 in GAME_GEAR_REGIONS) == (self.name == "gg") else 0
        # Japanese games and some homebrew have no header, and nothing then tells the two consoles apart.
        return int(self.name == "sms" and not len(rom) % 0x2000 and bytes(rom[:3]) == USUAL_START)

    def copier_header(self, size: int) -> int:
        return 512 if size % BANK == 512 and size > BANK else 0

    def address(self, offset: int) -> int | None:
        bank, low = divmod(offset, BANK)
        return bank << 16 | min(bank, 2) * BANK + low if 0 <= offset < self.largest else None

    def offset(self, address: int) -> int | None:
        """Without a bank, an address is in one of the first three, as it is at power-on. RAM begins at $C000."""
        bank, low = divmod(address, 0x10000)
        if not 0 <= bank <= 0xFF or low >= 0xC000:
            return None
        return bank * BANK + low % BANK if bank else low

    def show(self, address: int) -> str:
        return show_banked(address)

    def reserved(self, rom: memoryview) -> Iterable[range]:
        header = _sega_header(rom)
        places = [] if header is None else [range(header, header + 16)]
        return places + [range(0x7FE0, 0x8000)] * _is_codemasters(rom)

    def growth(self, rom: memoryview) -> range:
        """A pointer cannot lead to a new bank."""
        return range(0)

    def padding(self, rom: memoryview) -> Iterator[range]:
        """Codemasters end each bank with its number, which the code reads to see what is paged in."""
        for start in range(0, len(rom) - BANK + 1, BANK):
            stop = start + BANK
            yield padding_at_end(rom, start, stop - (rom[stop - 1] == start // BANK))

    def mend(self, old: memoryview, rom: bytearray) -> Iterable[str]:
        """Only a checksum that was right is rewritten. Sega's covers Codemasters', so that comes first."""
        if _is_codemasters(old) and _word(old, CODEMASTERS_SUM) == _codemasters_sum(old):
            total = _codemasters_sum(rom)
            struct.pack_into("<HH", rom, CODEMASTERS_SUM, total, -total & 0xFFFF)
        header = _sega_header(old)
        if header is None:
            return ()
        for paged in (not _is_codemasters(old), _is_codemasters(old)):
            if _word(old, header + 10) == _sega_sum(old, header, paged):
                struct.pack_into("<H", rom, header + 10, _sega_sum(rom, header, paged))
                break
        return ()


class GameGear(MasterSystem):
    name = "gg"
    layouts = ("gg4", "sms3")
    screen = (160, 144)


def _word(rom: Bytes, at: int) -> int:
    return rom[at] | rom[at + 1] << 8


def _sega_header(rom: memoryview) -> int | None:
    return next((at for at in HEADERS if at + 16 <= len(rom) and bytes(rom[at : at + 8]) == b"TMR SEGA"), None)


def _sega_sum(rom: Bytes, header: int, paged: bool) -> int | None:
    """The sum that the BIOS finds. A cartridge that ignores its paging shows it bank 0 for each bank from the third."""
    size = SUMMED.get(rom[header + 15] & 15, 0) << 10
    if size <= header:
        return None
    total = sum(rom[:header]) + sum(rom[header + 16 : min(size, 2 * BANK)])
    total += sum(rom[2 * BANK : size]) if paged else max(0, size // BANK - 2) * sum(rom[:BANK])
    return total & 0xFFFF


def _is_codemasters(rom: memoryview) -> bool:
    if len(rom) < 2 * BANK:
        return False
    return _word(rom, CODEMASTERS_SUM) + _word(rom, CODEMASTERS_SUM + 2) == 0x10000 or (
        rom[0x7FE0] * BANK == len(rom) and _word(rom, CODEMASTERS_SUM) == _word(rom, CODEMASTERS_SUM + 2) == 0
    )


def _codemasters_sum(rom: Bytes) -> int:
    """The sum of all words but Sega's header. It and its negative cancel, so the two need not be left out."""
    data = bytes(rom[:0x7FF0]) + bytes(rom[0x8000:])
    return sum(data[::2]) + (sum(data[1::2]) << 8) & 0xFFFF


MASTER_SYSTEM = MasterSystem()
GAME_GEAR = GameGear()
