"""The header of a DS cartridge: where its fields are, and its checksums. All numbers are little-endian."""

from collections.abc import Callable

from retropack.codecs.codec import deferred
from retropack.core.buffers import Bytes

SIZE = 0x160
UNIT = 0x12  # bit 1 is set in an image for the DSi
CHIP = 0x14  # the chip holds 128 KiB shifted left by this
ARM9, ARM7 = 0x20, 0x30  # each has an offset, an entry address, a load address and a size
NAMES, FILES, OVERLAYS9, OVERLAYS7 = 0x40, 0x48, 0x50, 0x58  # each table has an offset and a size
BANNER = 0x68
SECURE_CRC = 0x6C
USED = 0x80  # the bytes in use
LOGO_CRC = 0x15C
HEADER_CRC = 0x15E
DSI_USED = 0x210  # the bytes in use, with the DSi's own programs and hashes

LOGO = b"\x56\xcf"  # the CRC of the logo, which is the same in every game
SECURE_AREA = slice(0x4000, 0x8000)
ENCRYPTED = slice(0x4000, 0x4800)

_crc: Callable[[Bytes, int, int, int], int] = deferred("rnc.checksum", "crc")  # the same polynomial


def crc(data: Bytes) -> int:
    return _crc(data, 0, len(data), 0xFFFF)


def number(data: Bytes, at: int, size: int = 4) -> int:
    return int.from_bytes(data[at : at + size], "little")


def put(data: bytearray, at: int, value: int, size: int = 4) -> None:
    data[at : at + size] = value.to_bytes(size, "little")


def is_header(rom: Bytes) -> bool:
    """One of the two CRCs is enough, since hacks leave the header's stale and homebrew may have no logo."""
    if len(rom) < SIZE or number(rom, ARM9 + 8) >> 24 != 2:  # the arm9 is loaded into main memory
        return False
    return rom[LOGO_CRC:HEADER_CRC] == LOGO or crc(rom[:HEADER_CRC]) == number(rom, HEADER_CRC, 2)


def mend(old: Bytes, rom: bytearray) -> list[str]:
    """Bring the CRCs of the edited `rom` up to date, and return any warnings."""
    warnings = []
    before, after = old[SECURE_AREA], rom[SECURE_AREA]
    if SECURE_AREA.start <= number(rom, ARM9) < SECURE_AREA.stop and before != after:
        # The stored CRC covers the area with its start encrypted, and most dumps have that decrypted. But a CRC is
        # linear, so a change to the rest of the area changes both CRCs by the same bits.
        stored = number(old, SECURE_CRC, 2)
        put(rom, SECURE_CRC, stored ^ crc(before) ^ crc(after), 2)
        if old[ENCRYPTED] != rom[ENCRYPTED] and stored != crc(before):
            warnings.append(
                "the first 2 KiB of the secure area have changed, so its CRC at 0x6C cannot be worked out; "
                "only the console's own menu checks it"
            )
    if old[:HEADER_CRC] != rom[:HEADER_CRC]:
        put(rom, HEADER_CRC, crc(rom[:HEADER_CRC]), 2)
    if rom[UNIT] & 2 and old != rom:
        warnings.append("the signed hashes of a DSi image no longer match, so it runs only in DS mode or from a loader")
    return warnings
