"""How the shared suite drives the core formats and their neighbours."""

import brute_force
from case import Case


def as_tilemap(raw):
    """2,976 words always fit the game's bit reader."""
    return (raw + bytes(len(raw) & 1))[:5952] or b"\0\0", {}


def as_screen(raw):
    """The bytes straddle the end of the bitmap, where the printed dialect is delicate."""
    return (bytes(max(0, 6144 - len(raw) // 2)) + raw).ljust(6912, b"\0")[:6912], {}


def as_frame(raw):
    return raw or b"\0", {"frame_size": len(raw) or 1}


def as_narrow_units(raw):
    units = bytes(byte & 3 and 16 + (byte & 3) for byte in raw[: len(raw) & ~3]) or bytes(4)
    return units, {"source_length": len(units) // 4}


CASES = [
    Case("micro-machines", {}, minimum=brute_force.micro_machines),
    Case("micro-machines", {"long_counts": True}, minimum=brute_force.micro_machines),
    Case("gba-huffman", {}),
    Case("gba-huffman", {"bits": 4}),
    Case("gba-huffman", {"bits": 8}),
    Case("gba-huffman", {"bits": 8, "shared_table": True}),
    Case("dkc3-tilemap", {}, as_tilemap, brute_force.dkc3_tilemap),
    Case("dkc3-tilemap", {}, as_tilemap, goal="original"),
    Case("zx-delta", {}, as_screen, brute_force.zx_printed),
    Case("zx-delta", {}, as_screen, goal="original"),
    Case("zx-delta", {"dialect": "prose"}, as_frame, brute_force.zx_prose),
    Case("zx-delta", {"dialect": "prose"}, as_frame, goal="original"),
    Case("lz10", {}, minimum=brute_force.lz10),
    Case("lz10", {"vram_safe": False}, minimum=brute_force.lz10),
    Case("lz11", {}, minimum=brute_force.lz11),
    Case("gba-rle", {}, minimum=brute_force.rle),
    Case("gba-diff8", {}),
    Case("gba-diff16", {}),
    Case("gba-bitunpack", {"source_bits": 2, "output_bits": 8, "addend": 16}, as_narrow_units),
    Case("dkc-graphics", {}),
    Case("zx-delta", {"dialect": "compact"}, as_frame),
    Case("zx0", {}, lambda raw: (raw or b"\0", {})),
    Case("zx0", {"version": 1}, lambda raw: (raw or b"\0", {})),
    Case("raw", {}, lambda raw: (raw or b"\0", {"size": len(raw) or 1})),
]
