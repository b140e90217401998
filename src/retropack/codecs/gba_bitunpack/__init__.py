"""The GBA BIOS's BitUnPack (SWI 0x10), which widens narrow units. See docs/formats/gba-bios.md.

There is no header: the caller passes the widths, the addend and the length, which are options here.
"""

from collections.abc import Callable

from retropack.codecs import gba_cost
from retropack.codecs.codec import Codec, Decoded, Facts, Format, Stream, deferred
from retropack.codecs.options import Option
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, too_large, truncated
from retropack.core.trace import Trace

MAX_SOURCE = 0xFFFF
BOTH = ("read", "write")
OPTIONS = (
    Option("source_bits", int, 1, BOTH, "Width of a packed unit.", (1, 2, 4, 8)),
    Option("output_bits", int, 4, BOTH, "Width of a raw unit.", (1, 2, 4, 8, 16, 32)),
    Option("addend", int, 0, BOTH, "Added to each unit that is not zero.", range(1 << 31)),
    Option("add_to_zeros", bool, False, BOTH, "Add the addend to zeros too."),
    Option("source_length", int, None, ("read",), "Packed bytes; the rest of the input if left out.", range(1 << 16)),
    *gba_cost.MEMORY_OPTIONS,
)

widen = deferred("gba_bitunpack.units", "widen")
narrow: Callable[..., bytes] = deferred("gba_bitunpack.units", "narrow")


def decode(
    src: Bytes,
    offset: int,
    trace: Trace | None,
    source_bits: int,
    output_bits: int,
    addend: int,
    add_to_zeros: bool,
    source_length: int | None,
) -> Decoded:
    length = len(src) - offset if source_length is None else source_length
    if length > MAX_SOURCE:
        raise too_large(f"the input from 0x{offset:X} on", length, MAX_SOURCE, "give the source length")
    bits = 8 * length // source_bits * output_bits
    if length > len(src) - offset:
        raise truncated(len(src), (len(src) - offset) * output_bits // source_bits, bits // 8)
    raw = widen(src, offset, length, source_bits, output_bits, addend, add_to_zeros, trace)
    warning = f"the last {bits % 32} bits fill no word, so the console never stores them"
    return raw, offset + length, (warning,) if bits % 32 else ()


def encode(raw: Bytes, goal: str, source_bits: int, output_bits: int, addend: int, add_to_zeros: bool) -> bytes:
    """Not padded: with no header to give the size, padding would unpack as data."""
    block = max(4, output_bits // source_bits)
    if len(raw) % block:
        raise DataError(f"the console writes whole words from whole bytes: pad {len(raw):,} to a multiple of {block}")
    if len(raw) * source_bits // output_bits > MAX_SOURCE:
        raise too_large("the packed data", len(raw) * source_bits // output_bits, MAX_SOURCE)
    return narrow(raw, source_bits, output_bits, addend, add_to_zeros)


def describe(
    src: Bytes, offset: int, stream: Stream, trace: Trace, source: str, destination: str, **_: object
) -> Facts:
    size = len(stream.data)
    cycles = stream.packed_size * (12 + gba_cost.MEMORIES[source].narrow)
    cycles += 24 * trace.counts["unit"] + 22 * trace.counts["zero"]
    cycles += size // 4 * (1 + gba_cost.MEMORIES[destination].word)
    return gba_cost.facts(0x10, size, True, cycles, destination)


CODEC = Codec(
    Format("gba-bitunpack", "GBA BIOS bit widening (SWI 0x10)", 32 * MAX_SOURCE, options=OPTIONS),
    suffix=".bits",
    decode=decode,
    encode=encode,
    describe=describe,
    extent=lambda size, packed_size: {"source_length": packed_size},
    variants=[{"source_bits": few, "output_bits": many} for many in (4, 8) for few in (1, 2, 4) if few < many],
)
