"""Bytes that are stored as they are, so that every command serves unpacked assets too. See docs/formats/raw.md."""

from retropack.codecs.codec import Codec, Decoded, Format
from retropack.codecs.options import Option
from retropack.core.buffers import Bytes
from retropack.core.errors import too_large, truncated
from retropack.core.trace import Trace

MAX_SIZE = 64 << 20
SIZE = Option("size", int, None, ("read",), "Raw bytes; the rest of the input if left out.", range(MAX_SIZE + 1))


def decode(src: Bytes, offset: int, trace: Trace | None, size: int | None) -> Decoded:
    left = len(src) - offset
    if size is None:
        if left > MAX_SIZE:
            raise too_large(f"the input from 0x{offset:X} on", left, MAX_SIZE, "give the size")
        size = left
    if size > left:
        raise truncated(len(src), left, size)
    if trace is not None and size:
        trace.stored(offset, size)
    return bytes(src[offset : offset + size]), offset + size, ()


CODEC = Codec(
    Format("raw", "Bytes that are stored unpacked", MAX_SIZE, options=(SIZE,)),
    suffix=".bin",
    decode=decode,
    encode=lambda raw, goal: bytes(raw),
    extent=lambda size, packed_size: {"size": size},
    variants=(),
)
