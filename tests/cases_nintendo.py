"""How the shared suite drives Nintendo's later formats, and the original packers of the earlier ones."""

import brute_nintendo
from case import Case


class FromTheEnd(Case):
    """A stream that is read from its end is known to be cut short, or followed by more, only if its size is given."""

    def pack(self, data):
        raw, packed, reading = super().pack(data)
        return raw, packed, reading | {"packed_size": len(packed)}


CASES = [
    Case("yaz0", {}, minimum=brute_nintendo.yaz0),
    Case("yaz0", {"alignment": 0x2000}, goal="original"),
    Case("yay0", {}, minimum=brute_nintendo.yay0),
    Case("yay0", {}, goal="original"),
    Case("mio0", {}, minimum=brute_nintendo.mio0),
    Case("mio0", {}, goal="original"),
    FromTheEnd("blz", {}, minimum=brute_nintendo.blz),
    FromTheEnd("blz", {"prefix": 21}, minimum=brute_nintendo.blz),
    FromTheEnd("blz", {}, goal="original"),
    Case("micro-machines", {}, goal="original"),
    Case("gba-huffman", {"bits": 8}, goal="original"),
    Case("gba-huffman", {"bits": 4, "heavy_first": True}, goal="original"),
    Case("lz10", {}, goal="original"),
    Case("lz10", {"prefer": "far", "vram_safe": False}, goal="original"),
    Case("lz11", {}, goal="original"),
    Case("gba-rle", {"pad": False}, goal="original"),
]
