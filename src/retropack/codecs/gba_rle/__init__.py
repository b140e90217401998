"""Run lengths as the GBA BIOS reads them (SWI 0x14, 0x15). See docs/formats/gba-bios.md.

After the header, a control byte c below 128 is followed by c + 1 literals; any other by a byte to repeat
c - 125 times.
"""

from retropack.codecs import gba_cost, nintendo
from retropack.codecs.codec import GOALS, Codec, Facts, Format, Stream, deferred
from retropack.core.buffers import Bytes
from retropack.core.trace import Trace


def describe(src: Bytes, offset: int, stream: Stream, trace: Trace, source: str, destination: str) -> Facts:
    read, write = gba_cost.MEMORIES[source].narrow, gba_cost.MEMORIES[destination].narrow
    blocks, literals = trace.counts["literal run"], trace.lengths["literal run"]
    runs, repeated = trace.counts["repeat"], trace.lengths["repeat"]
    written = literals + repeated
    if destination == "vram":
        cycles = blocks * (20 + read) + literals * (15 + read) + runs * (27 + 2 * read) + repeated * 15
        cycles += written // 2 * (1 + write)
    else:
        cycles = blocks * (12 + read) + literals * (9 + read + write) + runs * (17 + 2 * read) + repeated * (6 + write)
    vram_safe = written & ~1 >= len(stream.data)
    return gba_cost.facts(0x15 if destination == "vram" else 0x14, written, vram_safe, cycles, destination)


CODEC = Codec(
    Format(
        "gba-rle",
        "GBA BIOS run lengths (SWI 0x14, 0x15)",
        nintendo.MAX_SIZE,
        GOALS,
        (nintendo.PAD, *gba_cost.MEMORY_OPTIONS),
    ),
    suffix=".rle",
    decode=deferred("gba_rle.blocks", "decode"),
    encode=deferred("gba_rle.blocks", "encode"),
    describe=describe,
    caution=lambda raw, packed, pad: gba_cost.odd_size(len(raw), 0x15),
    originals=lambda src, offset, raw: [{}, {"pad": False}],
    magic=(b"\x30",),
    prefixes=nintendo.PREFIXES,
    alignment=nintendo.ALIGNMENT,
    probe=nintendo.PROBE,
)
