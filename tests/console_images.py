"""Stand-in Mega Drive, Game Boy and SNES images, with streams and the pointers to them."""

import random
import struct

from images import snes_image

TABLE = 0x1000


def tiles(seed, size=2048):
    """Rows that recur, runs and pairs, as in real tiles."""
    rng = random.Random(seed)
    raw = bytearray(rng.randbytes(8))
    while len(raw) < size:
        kind, length = rng.randrange(6), rng.randint(4, 12)
        if kind < 2:
            at = rng.randrange(len(raw))
            raw += raw[at : at + length]
        else:
            raw += (rng.randbytes(length // 2), rng.randbytes(1) * length, rng.randbytes(2) * length, bytes(length))[
                kind - 2
            ]
    return bytes(raw[:size])


def laid_out(streams, start, gap=0, alignment=1):
    """Each stream by its offset."""
    places = {}
    for stream in streams:
        start += -start % alignment
        places[start] = stream
        start += len(stream) + gap
    return places


def _filled(size, parts):
    rom = bytearray(random.Random(3).randbytes(size))
    for at, part in parts.items():
        rom[at : at + len(part)] = part
    return rom


def md_sum(rom):
    return sum(struct.unpack(f">{len(rom) // 2 - 0x100}H", rom[0x200:])) & 0xFFFF


def md_image(parts, size=0x20000):
    rom = _filled(size, {0x100: b"SEGA MEGA DRIVE".ljust(0x100), 0x150: b"STAND-IN", **parts})
    struct.pack_into(">II", rom, 0x1A0, 0, size - 1)
    struct.pack_into(">H", rom, 0x18E, md_sum(rom))
    return bytes(rom)


def smd(rom):
    blocks = [rom[at : at + 0x4000] for at in range(0, len(rom), 0x4000)]
    header = bytes([len(blocks), 3, 0, 0, 0, 0, 0, 0, 0xAA, 0xBB, 6]).ljust(512, b"\0")
    return header + b"".join(block[1::2] + block[::2] for block in blocks)


def gb_sum(rom):
    return sum(rom[:0x14E] + rom[0x150:]) & 0xFFFF


def gb_image(parts, banks=8):
    """Each bank but the first ends in 4 KiB of padding."""
    padding = {at - 0x1000: b"\xff" * 0x1000 for at in range(0x8000, 0x4000 * banks + 1, 0x4000)}
    rom = _filled(0x4000 * banks, {0x104: b"\xce\xed\x66\x66", 0x134: b"STAND-IN".ljust(16, b"\0"), **padding, **parts})
    rom[0x14D] = -sum(rom[0x134:0x14D]) - 25 & 0xFF
    struct.pack_into(">H", rom, 0x14E, gb_sum(rom))
    return bytes(rom)


def gb_word(offset):
    return struct.pack("<H", 0x4000 + offset % 0x4000)


def lorom_long(offset):
    return (offset >> 15 << 16 | 0x8000 | offset & 0x7FFF).to_bytes(3, "little")


def lorom_image(parts, **header):
    return snes_image("lorom", parts, 0x40000, **header)
