"""Nintendo's Yaz0, from the N64 to the Switch. See docs/formats/nintendo-lz.md.

The header holds "Yaz0", the raw size, an alignment and a zero. Then a flag byte governs eight tokens, top bit first:
1 is a literal, 0 a big-endian link whose low 12 bits are the distance less 1. Its top nibble is the length less 2; if
that is 0, one more byte is the length less 18.
"""

from retropack.codecs.codec import EVIDENT, GOALS, NO, POSSIBLE, Codec, Facts, Format, Stream, deferred
from retropack.codecs.options import Option, Options
from retropack.codecs.yaz0.header import HEADER, probe, read_header
from retropack.core.buffers import Bytes
from retropack.core.trace import Trace

MAGIC = b"Yaz0"
MAX_SIZE = 128 << 20  # the header allows 4 GiB
ALIGNMENT = Option(
    "alignment", int, 0, ("write",), "The raw buffer's alignment, which Wii U and Switch games read.", range(1 << 32)
)


def successor(src: Bytes, offset: int, goal: str) -> Options:
    """A game that finds an alignment in the header may crash without it."""
    return {"alignment": read_header(src, offset, MAGIC, MAX_SIZE)[1]}


def describe(src: Bytes, offset: int, stream: Stream, trace: Trace) -> Facts:
    return dict(successor(src, offset, "smallest"))


def _verdict(data: Bytes, offset: int, size: int, alignment: int, zero: int) -> int:
    if data[offset + HEADER.size] < 0x80:  # the first token must be a literal
        return NO
    return POSSIBLE if zero or alignment & (alignment - 1) else EVIDENT


CODEC = Codec(
    Format("yaz0", "Nintendo Yaz0 (N64, GameCube, Wii and later)", MAX_SIZE, GOALS, (ALIGNMENT,)),
    suffix=".yaz0",
    decode=deferred("yaz0.stream", "decode"),
    encode=deferred("yaz0.stream", "encode"),
    describe=describe,
    successor=successor,
    magic=(MAGIC,),
    probe=probe(MAGIC, MAX_SIZE, _verdict),
)
