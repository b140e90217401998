"""The GBA BIOS difference filters (SWI 0x16-0x18). See docs/formats/gba-bios.md.

After the header, each 8- or 16-bit unit is the difference from the one before. Nothing gets smaller, but
smooth data packs better afterwards.
"""

from functools import partial

from retropack.codecs import gba_cost, nintendo
from retropack.codecs.codec import Codec, Decoded, Facts, Format, Stream, deferred
from retropack.core.buffers import Bytes
from retropack.core.errors import truncated
from retropack.core.trace import Trace

sums = deferred("gba_diff.filters", "sums")
differences = deferred("gba_diff.filters", "differences")


def decode(unit: int, src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    # NitroPaint numbers the two filters one lower.
    _, size, body = nintendo.read_header(src, offset, (0x80 + unit, 0x7F + unit))
    if size > len(src) - body:
        raise truncated(len(src), len(src) - body, size)
    return sums(src, body, size, unit, trace), body + size, ()


def encode(unit: int, raw: Bytes, goal: str) -> bytes:
    return nintendo.stream(0x80 + unit, len(raw), differences(raw, unit))


def describe(unit: int, src: Bytes, offset: int, stream: Stream, trace: Trace, source: str, destination: str) -> Facts:
    read, write = gba_cost.MEMORIES[source].narrow, gba_cost.MEMORIES[destination].narrow
    size = len(stream.data)
    if unit == 2:
        halfwords = (size + 1) // 2
        return gba_cost.facts(0x18, 2 * halfwords, True, halfwords * (11 + read + write), destination)
    if destination == "vram":
        return gba_cost.facts(0x17, size, not size & 1, size * (16 + read) + size // 2 * (4 + write), destination)
    return gba_cost.facts(0x16, size, not size & 1, size * (11 + read + write), destination)


def caution(unit: int, raw: Bytes, packed: bytes) -> str | None:
    if unit == 2 and len(raw) & 1:
        return "the size is odd, so the console writes one byte more (SWI 0x18)"
    return gba_cost.odd_size(len(raw), 0x17)


DIFF8, DIFF16 = (
    Codec(
        Format(
            f"gba-diff{8 * unit}",
            f"GBA BIOS {8 * unit}-bit differences (SWI {swis})",
            nintendo.MAX_SIZE,
            options=gba_cost.MEMORY_OPTIONS,
        ),
        suffix=".diff",
        decode=partial(decode, unit),
        encode=partial(encode, unit),
        describe=partial(describe, unit),
        caution=partial(caution, unit),
        magic=(bytes([0x80 + unit]),),
        prefixes=nintendo.PREFIXES,
        alignment=nintendo.ALIGNMENT,
        probe=nintendo.PROBE,
        variants=(),  # alone, a filter makes nothing smaller
        behind=("gba-huffman", "lz10", "lz11", "gba-rle"),
    )
    for unit, swis in ((1, "0x16, 0x17"), (2, "0x18"))
)
