"""Rob Northen's ProPack, methods 1 and 2. See docs/formats/rnc.md.

An 18-byte header (`RNC`, the method, both sizes, both CRCs, the leeway, the number of chunks), then groups of bits
among whole bytes. The first two bits are "locked" and "keyed".

    method 1   a chunk is three Huffman tables, a count, and that many literal runs with a copy between each two
    method 2   fixed codes for a literal, a block of literals, a copy, and the end of a chunk
"""

from retropack.codecs.codec import GOALS, Codec, Facts, Format, Probe, Stream, deferred
from retropack.codecs.options import Option, Options
from retropack.codecs.rnc import header
from retropack.core.buffers import Bytes
from retropack.core.trace import Trace

SNES_LIMIT = 0x10000
OPTIONS = (
    Option("method", int, 1, ("write",), "1 is smaller and 2 unpacks faster; a game usually reads only one", (1, 2)),
    Option("key", int, 0, ("read", "write"), "The key that hides the literals; 0 for none", range(0x10000)),
)


def describe(src: Bytes, offset: int, stream: Stream, trace: Trace, key: int) -> Facts:
    fields = header.read(src, offset)
    keyed = header.is_keyed(src, offset)
    return {"method": fields.method, "keyed": keyed, "leeway": fields.leeway, "chunks": fields.chunks}


def caution(raw: Bytes, packed: bytes, method: int, key: int) -> str | None:
    cautions = []
    if header.read(packed, 0).leeway == header.MOST_LEEWAY:
        cautions.append("the stream cannot be unpacked in place, so give the routine a separate buffer")
    if max(len(raw), len(packed)) > SNES_LIMIT:
        cautions.append(f"the SNES routines stop at {SNES_LIMIT:,} bytes, though the 68000's read this stream")
    return "; ".join(cautions) or None


def successor(src: Bytes, offset: int, goal: str) -> Options:
    """A key is not stored, so a keyed stream's successor takes the one that the stream was read with."""
    method = header.read(src, offset).method
    return {"method": method} if header.is_keyed(src, offset) else {"method": method, "key": 0}


CODEC = Codec(
    Format("rnc", "Rob Northen's ProPack, methods 1 and 2 (many machines)", header.MAX_SIZE, GOALS, OPTIONS),
    suffix=".rnc",
    decode=deferred("rnc.decoder", "decode"),
    encode=deferred("rnc.encoder", "encode"),
    describe=describe,
    caution=caution,
    successor=successor,
    magic=(b"RNC\1", b"RNC\2"),
    probe=Probe(deferred("rnc.checksum", "judge"), deferred("rnc.checksum", "sift"), everywhere=True),
    variants=({"method": 1}, {"method": 2}),
)
