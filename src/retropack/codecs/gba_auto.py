"""`gba-auto`: not a format, but the smallest single stream of any that the GBA BIOS reads."""

from typing import NoReturn

from retropack.codecs import gba_cost, gba_diff, gba_huffman, gba_lz, gba_rle, nintendo
from retropack.codecs.codec import Codec, Format
from retropack.core.buffers import Bytes

VRAM_SWIS = {0x10: 0x12, 0x30: 0x15, 0x81: 0x17}  # by type byte, the routines that write halfwords


def encode(raw: Bytes, goal: str, vram_safe: bool) -> bytes:
    # Quickest to unpack first, since the first wins a tie. A filter is the smallest way to store noise.
    streams = [
        gba_rle.CODEC.encode(raw, goal),
        gba_diff.DIFF8.encode(raw, goal),
        gba_lz.LZ10.encode(raw, goal, vram_safe),
        gba_huffman.CODEC.encode(raw, goal, bits=None, shared_table=False),
    ]
    # A shared table saves at most 256 bytes, so the slow search for one is skipped if that would not win.
    if goal == "smallest" and len(streams[3]) - 256 < min(map(len, streams)):
        streams.append(gba_huffman.CODEC.encode(raw, goal, bits=None, shared_table=True))
    return min(streams, key=len)


def caution(raw: Bytes, packed: bytes, vram_safe: bool) -> str | None:
    return gba_cost.odd_size(len(raw), VRAM_SWIS[packed[0]]) if vram_safe and packed[0] in VRAM_SWIS else None


def _no_decoder() -> NoReturn:
    raise AssertionError("a stream is read by the format that its header names")


CODEC = Codec(
    Format("gba-auto", "The smallest stream that the GBA BIOS reads", nintendo.MAX_SIZE, options=(gba_lz.VRAM_SAFE,)),
    suffix=".packed",
    decode=_no_decoder,
    encode=encode,
    caution=caution,
)
