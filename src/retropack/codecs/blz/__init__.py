"""Nintendo's backward LZ, for DS and 3DS code. See docs/formats/nintendo-lz.md.

A stream is a raw prefix, a body, 0xFF bytes up to a multiple of 4, and a footer of little-endian numbers:

    3 bytes   span: the size of the body, the padding and the footer
    1 byte    the size of the padding and the footer
    4 bytes   growth: the raw size less the packed size

It is read from the end, and unpacked in place. Reversed, the body is that of LZ10 with distances from 3 up, and it
yields the raw data after the prefix, reversed.
"""

import struct
from typing import NamedTuple

from retropack.codecs.codec import GOALS, Codec, Facts, Format, Stream, deferred
from retropack.codecs.options import Option, Options
from retropack.core.buffers import Bytes
from retropack.core.errors import Error, cut_short, damaged, too_large
from retropack.core.trace import Trace

MAX_SIZE = 64 << 20
FOOTER = 8
WORD = struct.Struct("<I")
ARM9_PREFIX = 0x4000  # it holds the code that unpacks the rest
PREFIX = Option("prefix", int, 0, ("write",), "The first bytes that stay raw; 0x4000 for an arm9.", range(1 << 32))
PACKED_SIZE = Option(
    "packed_size", int, None, ("read",), "Packed bytes; the rest of the input if left out.", range(1 << 32)
)


class Layout(NamedTuple):
    """Offsets in the input, and the raw size."""

    body: int
    body_end: int
    end: int
    size: int


def read_footer(src: Bytes, offset: int, packed_size: int | None = None) -> Layout:
    end = len(src) if packed_size is None else offset + packed_size
    if end > len(src):
        raise cut_short(len(src), f"a stream of {end - offset:,} bytes")
    if end - offset < 4:
        raise cut_short(end, "the footer")
    growth = WORD.unpack_from(src, end - 4)[0]
    if not growth:  # stored: all of it is prefix
        layout = Layout(end - 4, end - 4, end, end - 4 - offset)
    elif end - offset < FOOTER:
        raise cut_short(end, "the footer")
    else:
        span, tail = WORD.unpack_from(src, end - 8)[0] & 0xFFFFFF, src[end - 5]
        if not FOOTER <= tail < FOOTER + 4:
            raise damaged(end - 5, f"the footer gives its own size as {tail}, not 8 to 11 (BLZ is read from its end)")
        if not tail <= span <= end - offset:
            raise damaged(end - 8, f"the footer's span is {span:,} bytes in a stream of {end - offset:,}")
        layout = Layout(end - span, end - tail, end, end - offset + growth)
    if layout.size > MAX_SIZE:
        raise too_large(f"the size declared at 0x{end - 4:X}", layout.size, MAX_SIZE, "check where the stream ends")
    return layout


def describe(src: Bytes, offset: int, stream: Stream, trace: Trace, packed_size: int | None) -> Facts:
    return {"prefix": read_footer(src, offset, packed_size).body - offset}


def caution(raw: Bytes, packed: bytes, prefix: int) -> str | None:
    if len(packed) > len(raw):
        return "the data does not shrink, so it is stored with four zero bytes after it; no console reads that"
    return None


def successor(src: Bytes, offset: int, goal: str) -> Options:
    """A stream with a long prefix may be an arm9. One that does not end with the input cannot be examined."""
    try:
        return {"prefix": ARM9_PREFIX if read_footer(src, offset).body - offset >= ARM9_PREFIX else 0}
    except Error:
        return {}


def originals(src: Bytes, offset: int, raw: bytes, packed_size: int | None) -> list[Options]:
    """The packer may have left more raw than it was asked to, so the stream gives only a bound."""
    left_raw = read_footer(src, offset, packed_size).body - offset
    return [{"prefix": prefix} for prefix in sorted({0, ARM9_PREFIX, left_raw}) if prefix <= left_raw]


CODEC = Codec(
    Format("blz", "Nintendo backward LZ (DS and 3DS code)", MAX_SIZE, GOALS, (PREFIX, PACKED_SIZE)),
    suffix=".blz",
    decode=deferred("blz.body", "decode"),
    encode=deferred("blz.body", "encode"),
    describe=describe,
    caution=caution,
    successor=successor,
    originals=originals,
    extent=lambda size, packed_size: {"packed_size": packed_size},
    alignment=4,
)
