"""Nintendo's LZ10 (GBA BIOS SWI 0x11, 0x12) and its DS successor LZ11. See docs/formats/gba-bios.md.

After the header, a flag byte governs eight tokens, top bit first: 0 is a literal, 1 a big-endian copy whose
low 12 bits are the distance less 1. Above them:

    LZ10   4 bits: length - 3
    LZ11   a nibble of 2-15: length - 1    nibble 0, 8 bits: length - 17    nibble 1, 16 bits: length - 273
"""

from collections.abc import Callable, Iterator

from retropack.codecs import gba_cost, nintendo
from retropack.codecs.codec import GOALS, Codec, Decoded, Facts, Format, Stream, deferred
from retropack.codecs.gba_lz import spelling
from retropack.codecs.options import Option, Options
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, too_large
from retropack.core.trace import Trace

LZ11_MAX_SIZE = 64 << 20  # the header's long form allows 4 GiB; a DSi has 16 MiB
VRAM_SAFE = Option("vram_safe", bool, True, ("write",), "Avoid copies from 1 back, which go wrong in VRAM.")
PREFER = Option("prefer", str, "near", ("write",), "For the goal original: which of equal matches.", ("near", "far"))
OVERFLOW = Option(
    "overflow", int, 0, ("write",), "For the goal original: zero bytes packed beyond the declared size.", range(256)
)

unpack: Callable[..., tuple[bytes, int, int]] = deferred("gba_lz.decoder", "unpack")
pack: Callable[..., bytes] = deferred("gba_lz.encoder", "pack")


def decode_lz10(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    _, size, body = nintendo.read_header(src, offset, (0x10,))
    raw, end, extra = unpack(src, body, size, spelling.LZ10, trace)
    return raw, end, nintendo.overrun(extra)


def decode_lz11(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    _, size, body = nintendo.read_header(src, offset, (0x11,))
    if not size and len(src) - body >= 4:  # by convention, a 32-bit size follows
        size = int.from_bytes(src[body : body + 4], "little")
        if size > LZ11_MAX_SIZE:
            raise too_large(f"the size declared at 0x{body:X}", size, LZ11_MAX_SIZE, "check the format and the offset")
        body += 4
    raw, end, extra = unpack(src, body, size, spelling.LZ11, trace)
    return raw, end, nintendo.overrun(extra)


def encode_lz10(
    raw: Bytes, goal: str, vram_safe: bool, prefer: str = "near", pad: bool = True, overflow: int = 0
) -> bytes:
    data = bytes(raw) + bytes(overflow) if overflow and goal == "original" else raw
    return nintendo.stream(0x10, len(raw), pack(data, spelling.LZ10, 2 if vram_safe else 1, goal, prefer), pad)


def encode_lz11(raw: Bytes, goal: str, prefer: str, pad: bool) -> bytes:
    body = pack(raw, spelling.LZ11, 2 if goal == "original" else 1, goal, prefer)
    if len(raw) > nintendo.MAX_SIZE:
        return nintendo.stream(0x11, 0, len(raw).to_bytes(4, "little") + body, pad)
    return nintendo.stream(0x11, len(raw), body, pad)


def originals_lz10(src: Bytes, offset: int, raw: bytes) -> Iterator[Options]:
    body = nintendo.read_header(src, offset)[2]
    vram_safe = successor_lz10(src, offset, "original")["vram_safe"] is True
    for prefer in ("near", "far"):
        options: Options = {"vram_safe": vram_safe, "prefer": prefer}
        yield options
        # The other options change only the tokens of the last 18 bytes, and the flag bytes that govern those.
        start = encode_lz10(raw, "original", vram_safe, prefer, pad=False)[4:-40]
        if src[body : body + len(start)] == start:
            overflows = list(_overflows(src, body, len(raw)))
            yield from ({**options, "overflow": overflow} for overflow in overflows)
            yield from ({**options, "overflow": overflow, "pad": False} for overflow in (*overflows[::-1], 0))


def _overflows(src: Bytes, body: int, size: int) -> Iterator[int]:
    """The counts of zeros beyond the size at which a token of the stream ends, up to twice what games have shown."""
    for overflow in range(1, 33):
        try:
            data, _, extra = unpack(src, body, size + overflow, spelling.LZ10, None)
        except DataError:
            return
        if data[-1]:
            return
        if not extra:
            yield overflow


def successor_lz10(src: Bytes, offset: int, goal: str) -> Options:
    """If the old stream copies from 1 back, the game cannot be unpacking it to VRAM, so the new one may do so too."""
    trace = Trace()
    decode_lz10(src, offset, trace)
    return {"vram_safe": trace.nearest != 1}


def describe_lz10(src: Bytes, offset: int, stream: Stream, trace: Trace, source: str, destination: str) -> Facts:
    read, write = gba_cost.MEMORIES[source].narrow, gba_cost.MEMORIES[destination].narrow
    literals, copies, copied = trace.counts["literal"], trace.counts["copy"], trace.lengths["copy"]
    written = literals + copied  # a last copy is written in full, even past the declared size
    cycles = (literals + copies + 7) // 8 * (9 + read)
    if destination == "vram":
        cycles += literals * (20 + read) + copies * (25 + 3 * read) + copied * (21 + write) + written // 2 * write
    else:
        cycles += literals * (16 + read + write) + copies * (22 + 3 * read) + copied * (7 + 2 * write)
    vram_safe = trace.nearest != 1 and written & ~1 >= len(stream.data)
    return gba_cost.facts(0x12 if destination == "vram" else 0x11, written, vram_safe, cycles, destination)


def describe_lz11(src: Bytes, offset: int, stream: Stream, trace: Trace) -> Facts:
    """No BIOS reads it: each game brings a decoder, with costs of its own."""
    return {"swi": None, "room": trace.lengths.total(), "cycles": None}


LZ10 = Codec(
    Format(
        "lz10",
        "GBA BIOS LZ77 (SWI 0x11, 0x12)",
        nintendo.MAX_SIZE,
        GOALS,
        (VRAM_SAFE, nintendo.PAD, PREFER, OVERFLOW, *gba_cost.MEMORY_OPTIONS),
    ),
    suffix=".lz",
    decode=decode_lz10,
    encode=encode_lz10,
    describe=describe_lz10,
    caution=lambda raw, packed, vram_safe, **_: gba_cost.odd_size(len(raw), 0x12) if vram_safe else None,
    successor=successor_lz10,
    originals=originals_lz10,
    magic=(b"\x10",),
    prefixes=nintendo.PREFIXES,
    alignment=nintendo.ALIGNMENT,
    probe=nintendo.PROBE,
    variants=({}, {"vram_safe": False}),
)
LZ11 = Codec(
    Format("lz11", "Nintendo DS LZ11", LZ11_MAX_SIZE, GOALS, (nintendo.PAD, PREFER._replace(default="far"))),
    suffix=".lz11",
    decode=decode_lz11,
    encode=encode_lz11,
    describe=describe_lz11,
    originals=lambda src, offset, raw: [
        {"prefer": side, "pad": pad} for side in ("far", "near") for pad in (True, False)
    ],
    magic=(b"\x11",),
    prefixes=nintendo.PREFIXES,
    alignment=nintendo.ALIGNMENT,
    probe=nintendo.PROBE,
)
