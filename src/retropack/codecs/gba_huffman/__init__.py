"""Huffman as the GBA BIOS reads it (SWI 0x13). See docs/formats/gba-huffman.md.

    0x20 + symbol width, size:u24, T, a table of 2(T+1) bytes counting T, then code bits in 32-bit words

The table is pairs of siblings; pair 0 is T and the root. A node's low 6 bits say how many pairs to skip to its
children, and bits 7 and 6 that its first and second child is a symbol.
"""

from retropack.codecs import gba_cost, nintendo
from retropack.codecs.codec import GOALS, Codec, Format, deferred
from retropack.codecs.options import Option, Options
from retropack.core.buffers import Bytes

OPTIONS = (
    Option("bits", int, None, ("write",), "Symbol width; the smaller result if left out.", (4, 8)),
    Option("shared_table", bool, False, ("write",), "Search for a table whose bytes serve as nodes and leaves."),
    Option("heavy_first", bool, False, ("write",), "For the goal original: the heavier child is bit 0."),
    Option("bios", bool, False, ("read",), "Give what the console writes: whole words, wrong where it goes wrong."),
    *gba_cost.MEMORY_OPTIONS,
)


def originals(src: Bytes, offset: int, raw: bytes, bios: bool) -> list[Options]:
    bits = nintendo.read_header(src, offset)[0] & 15
    return [{"bits": bits, "heavy_first": heavy_first} for heavy_first in (False, True)]


CODEC = Codec(
    Format("gba-huffman", "GBA BIOS Huffman (SWI 0x13)", nintendo.MAX_SIZE, GOALS, OPTIONS),
    suffix=".huff",
    decode=deferred("gba_huffman.reading", "decode"),
    encode=deferred("gba_huffman.encoder", "encode"),
    describe=deferred("gba_huffman.console", "describe"),
    successor=lambda src, offset, goal: {"shared_table": goal == "smallest"},  # a replacement has to fit
    originals=originals,
    magic=(b"\x24", b"\x28"),
    prefixes=nintendo.PREFIXES,
    alignment=nintendo.ALIGNMENT,
    probe=nintendo.PROBE,
    variants=({"bits": 4}, {"bits": 8}, {"bits": 8, "shared_table": True}),
)
