"""How the shared suite drives each format. Every registered format needs an entry in CASES."""

import random
from collections.abc import Callable
from typing import NamedTuple

import art
import brute_force

import retropack
from retropack.codecs import named


def as_is(raw):
    return raw, {}


class Case(NamedTuple):
    format: str
    options: dict
    fit: Callable = as_is  # any bytes -> an input that the format takes, and options that depend on it
    minimum: Callable | None = None  # the brute-force size, where the format claims to be minimal
    goal: str = "smallest"

    @property
    def id(self):
        return "-".join([self.format, self.goal, *(f"{key}={value}" for key, value in self.options.items())])

    def prepare(self, data):
        """Return the raw input, the options for packing and those for reading."""
        codec = named(self.format)
        raw, extra = self.fit(data[: codec.format.max_size])
        options = self.options | extra
        return raw, codec.only("write", options), codec.only("read", options)

    def pack(self, data):
        raw, writing, reading = self.prepare(data)
        return raw, retropack.compress(raw, self.format, self.goal, **writing), reading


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
]


def patterned(rng, size):
    """Noise, runs, ramps, copies and mirrored copies: something for every kind of token."""
    alphabet = rng.choice([b"\0\1", b"\0\1\2\3", bytes(range(256))])
    out = bytearray()
    while len(out) < size:
        length = rng.choice([1, 2, 3, 4, 5, 9, 17, 19, 25, 35, rng.randint(1, max(1, size // 2))])
        kind = rng.randrange(6) if out else 0
        if kind == 0:
            out += bytes(rng.choices(alphabet, k=length))
        elif kind == 1:
            out += bytes([rng.choice([0, out[-1]])]) * length
        elif kind == 2:
            out += bytes((out[-1] + 1 + k) & 255 for k in range(length))
        elif kind == 3:
            out += out[: rng.randint(1, len(out))][::-1][:length]
        elif kind == 4:
            first, step = rng.randrange(65536), rng.choice([-1, 0, 1])
            out += b"".join(((first + step * k) & 0xFFFF).to_bytes(2, "little") for k in range(length))
        else:
            distance = rng.randint(1, len(out))
            for _ in range(length):
                out.append(out[-distance])
    return bytes(out[:size])


SAMPLES = {
    "empty": b"",
    "one byte": b"\x41",
    "zeros": bytes(700),
    "all values": bytes(range(256)) * 3,
    "noise": random.Random(1).randbytes(900),
    "patterned": patterned(random.Random(2), 1500),
    "tiles": art.gba_tiles(24),
    "tilemap": art.tilemap(),
}
