"""Many tests take whatever outside vectors they find, so a missing one would go unnoticed without these counts."""

import pytest
from support import SHARED, needs_shared

COUNTS = {
    "corpus/dos": 5,
    "corpus/gba": 30,
    "corpus/hard": 25,
    "corpus/snes": 46,
    "corpus/spectrum": 21,
    "vectors/blz": 20,
    "vectors/described": 38,
    "vectors/dkc-graphics": 8,
    "vectors/dkc3-tilemap": 57,
    "vectors/enigma": 27,
    "vectors/gba-huffman": 86,
    "vectors/gba-rle": 14,
    "vectors/hal": 18,
    "vectors/kosinski": 19,
    "vectors/lc-lz2": 11,
    "vectors/lc-lz3": 12,
    "vectors/lz10": 44,
    "vectors/lz11": 29,
    "vectors/micro-machines": 25,
    "vectors/mio0": 13,
    "vectors/nemesis": 18,
    "vectors/rnc": 27,
    "vectors/yay0": 13,
    "vectors/yaz0": 21,
    "vectors/zx-delta": 1,
    "vectors/zx0": 36,
}


@needs_shared
@pytest.mark.parametrize(("folder", "count"), COUNTS.items())
def test_no_file_is_missing(folder, count):
    assert sum(path.is_file() for path in (SHARED / folder).rglob("*")) >= count
