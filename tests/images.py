"""Stand-in ROM images. No commercial ROM is used anywhere."""

import random
import struct

import art
import gba

import retropack
from retropack.games.dkc3 import catalogue
from retropack.games.micro_machines import sms_catalogue

POINTERS = 0x200


def gba_image(streams, padding=0x8000):
    """Streams back to back between noise, with a table of pointers. Returns the image and their offsets.

    Run in an emulator, it unpacks the first stream through a second pointer, in its code.
    """
    rng = random.Random(1)
    rom = gba.caller(0x11, gba.ROM + 0x2000) + bytes(0x100) + rng.randbytes(0x1E00)
    rom[0xA0:0xAC] = b"STAND-IN\0\0\0\0"
    offsets = []
    for number, stream in enumerate(streams):
        offsets.append(len(rom))
        struct.pack_into("<I", rom, POINTERS + 4 * number, gba.ROM + len(rom))
        rom += stream + bytes(-len(stream) & 3)
    return bytes(rom + rng.randbytes(0x4000) + b"\xff" * padding), offsets


def with_checksum(rom, header):
    """For sizes that are a power of two, or one and a half times that."""
    rom[header + 0x1C : header + 0x20] = b"\xff\xff\0\0"
    total = sum(rom) + (sum(rom[len(rom) * 2 // 3 :]) if len(rom) % 3 == 0 else 0)
    struct.pack_into("<HH", rom, header + 0x1C, ~total & 0xFFFF, total & 0xFFFF)
    return bytes(rom)


def snes_image(kind, streams, size=0x100000, title="STAND-IN", region=0):
    """`streams` maps offsets to bytes. The rest is noise, but for padding at the end of each of the last two banks."""
    rom = bytearray(random.Random(2).randbytes(size))
    rom[-0x14000:-0x10000] = bytes(0x4000)
    rom[-0x800:] = b"\xff" * 0x800
    header = 0xFFC0 if kind == "hirom" else 0x7FC0
    rom[header : header + 0x1C] = title.encode().ljust(21) + bytes(
        [0x30 + (kind == "hirom"), 2, 12, 1, region, 0x33, 0]
    )
    for offset, stream in streams.items():
        rom[offset : offset + len(stream)] = stream
    return with_checksum(rom, header)


def entry(format, offset, vram, count):
    return struct.pack("<BHHH", (format == "dkc3-tilemap") << 6 | offset >> 16, offset & 0xFFFF, vram | 0x8000, count)


DKC3_ASSETS = {
    "k3": art.tilemap(),
    "k3_tiledata": art.snes_tiles(),
    "gameover_screen": art.tilemap(32, 24),  # four entries, and it crosses a bank in the game
    "boss_photos": art.tilemap(32, 20),  # loaded by code
}


def dkc3_image(assets=DKC3_ASSETS, **header):
    """The given assets at their USA addresses, with their loader entries."""
    streams = {0x3D1B03: bytes(0x1000)}
    for name, raw in assets.items():
        asset = catalogue.by_name()[name]
        packed = retropack.compress(raw, asset.format, "original" if asset.format == "dkc3-tilemap" else "fast")
        assert len(packed) <= asset.room
        streams[asset.offset] = packed
        for at, vram in zip(asset.entries, asset.vram, strict=True):
            streams[at] = entry(asset.format, asset.offset, vram, len(raw))
    return snes_image("hirom", streams, 0x400000, **({"title": "DONKEY KONG COUNTRY 3", "region": 1} | header))


def with_sega_checksums(rom, codemasters):
    """For a header at 0x7FF0 whose range is the whole image."""
    if codemasters:
        rom[0x7FE0], rom[0x7FE6:0x7FEA] = len(rom) >> 14, bytes(4)
        total = sum(word for at, (word,) in enumerate(struct.iter_unpack("<H", rom)) if at >> 3 != 0x7FF)
        struct.pack_into("<HH", rom, 0x7FE6, total & 0xFFFF, -total & 0xFFFF)
    later = rom[:0x4000] * (len(rom) // 0x4000 - 2) if codemasters else rom[0x8000:]
    struct.pack_into("<H", rom, 0x7FFA, sum(rom[:0x7FF0] + later) & 0xFFFF)
    return bytes(rom)


def sms_image(parts, codemasters=False, region=4):
    """256 KiB of noise, with `parts` at their offsets."""
    rom = bytearray(random.Random(3).randbytes(0x40000))
    rom[0x7FE0:0x8000] = bytes(16) + b"TMR SEGA" + bytes(7) + bytes([region << 4])
    if codemasters:
        rom[0x3FFF::0x4000] = [0, region << 4, *range(2, 16)]
    for offset, data in parts.items():
        rom[offset : offset + len(data)] = data
    return with_sega_checksums(rom, codemasters)


def micro_machines_raw(name):
    """Stand-in data of a stream's size. It is the same short pattern over and over, so that it fits any slot."""
    listed = sms_catalogue.streams()[name]
    pattern = bytes(random.Random(name).choices(range(20 if listed.kind in ("layout", "map") else 256), k=7))
    return (pattern * listed.size)[: listed.size]


def micro_machines_image(raws=None, parts=None):
    """Stand-ins for all the streams, or the given `raws`, at their places and with their pointers."""
    placed = {}
    for name, listed in sms_catalogue.streams().items():
        placed[listed.offset] = retropack.compress((raws or {}).get(name) or micro_machines_raw(name), "micro-machines")
        assert len(placed[listed.offset]) <= listed.room
        for low, high, bank in listed.pointers:
            address = 0x8000 + listed.offset % 0x4000
            placed |= {low: bytes([address & 255]), high: bytes([address >> 8]), bank: bytes([listed.offset >> 14])}
    for number in range(8):
        placed[0x17EC2 + 2 * number] = struct.pack("<H", 0xBED2 + 32 * number)
        placed[0x17ED2 + 32 * number] = bytes(range(number, 32 + number))
        placed[0x4225 + 64 * number] = bytes((7 * k + number) % 50 for k in range(64))
        placed[0x4000 * (3 + number) + 0x10] = struct.pack("<H", 0xBE00)
    return sms_image(placed | (parts or {}), codemasters=True)
