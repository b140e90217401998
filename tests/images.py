"""Stand-in ROM images. No commercial ROM is used anywhere."""

import random
import struct

import art
import gba

import retropack
from retropack.games.dkc3 import catalogue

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
