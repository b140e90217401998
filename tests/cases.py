"""The inputs of the shared suite. Every registered format needs a Case in one of the files cases_FAMILY.py."""

import importlib
import random
from pathlib import Path

import art

FAMILIES = [importlib.import_module(path.stem) for path in sorted(Path(__file__).parent.glob("cases_*.py"))]
CASES = [case for family in FAMILIES for case in family.CASES]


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
