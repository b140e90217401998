"""How the shared suite drives lc-lz2, lc-lz3, hal and rnc."""

from functools import partial

import brute_snes
from case import Case


def not_empty(raw):
    return raw or b"\0", {}


CASES = [
    *(Case(name, {}, minimum=partial(brute_snes.snes_lz, name)) for name in ("lc-lz2", "lc-lz3", "hal")),
    Case("lc-lz2", {"little_endian": True}, minimum=partial(brute_snes.snes_lz, "lc-lz2")),
    Case("rnc", {}, not_empty),
    Case("rnc", {"key": 0xBEEF}, not_empty),
    Case("rnc", {"method": 2}, not_empty, brute_snes.rnc2),
    Case("rnc", {"method": 2, "key": 0x1234}, not_empty),
    Case("rnc", {}, not_empty, goal="original"),
    Case("rnc", {"method": 2}, not_empty, goal="original"),
]
