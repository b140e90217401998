"""Sega's format for 4bpp tiles on the Mega Drive. See docs/formats/mega-drive.md.

A word holds the XOR mode (bit 15) and the number of tiles. A table, which FF ends, gives codes to runs of 1 to 8
pixels: `1...cccc` selects a colour, and `0rrrwwww` is followed by the w-bit code for r + 1 pixels of it. The body is
codes, top bit first, and the escape `111111 rrr cccc` for a run that has none.
"""

from retropack.codecs.codec import GOALS, Codec, Format, Probe, deferred
from retropack.core.buffers import Bytes

TILE = 32
MOST_TILES = 8192  # the routine's count of rows has 16 bits
VIDEO_TILES = 2048


def caution(raw: Bytes, packed: bytes) -> str | None:
    tiles = len(raw) // TILE
    return f"there are {tiles:,} tiles, and video memory holds {VIDEO_TILES:,}" if tiles > VIDEO_TILES else None


CODEC = Codec(
    Format("nemesis", "Sega's codes for 4bpp tiles (Mega Drive)", MOST_TILES * TILE, GOALS),
    suffix=".nem",
    decode=deferred("nemesis.decoder", "decode"),
    encode=deferred("nemesis.encoder", "encode"),
    caution=caution,
    alignment=2,
    probe=Probe(deferred("nemesis.probe", "judge"), deferred("nemesis.probe", "sift")),
)
