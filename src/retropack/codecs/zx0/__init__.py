"""Einar Saukas's ZX0, forwards in versions 1 and 2, and backwards. See docs/formats/zx0.md.

No header. Control bits and whole bytes share the stream. A number starts at 1; each 0 bit appends the bit after it.

    literals  n, then n bytes                               first, or 0 after a copy
    repeat    n: copy n from the last distance              0 after literals
    copy      h, a byte b, n: copy n+1 from h*128-(b>>1)    1; bit 0 of b is the first bit of n; h = 256 ends

Version 2 inverts the appended bits of h. A backward stream is read from its end: each 1 bit of a number appends
a bit, h is never inverted, and the distance is (h-1)*128+(b>>1)+1.
"""

from retropack.codecs.codec import Codec, Format, deferred
from retropack.codecs.options import Option
from retropack.core.buffers import Bytes

MAX_SIZE = 16 << 20  # the format has no limit of its own
MAX_DISTANCE = 32640
BOTH = ("read", "write")
OPTIONS = (
    Option("version", int, 2, BOTH, "The version of the format.", (2, 1)),
    Option("backwards", bool, False, BOTH, "The stream is unpacked from its last byte to its first."),
    Option("prefix", bytes, None, BOTH, "Bytes already in memory before the output; backwards, after it."),
)


def history(prefix: Bytes | None, backwards: bool) -> bytes:
    """As much of the prefix as a copy can reach, in the order in which the unpacker would have written it."""
    if prefix is None:
        return b""
    return bytes(prefix[:MAX_DISTANCE])[::-1] if backwards else bytes(prefix[-MAX_DISTANCE:])


CODEC = Codec(
    Format("zx0", "ZX0, for the ZX Spectrum and other 8-bit machines", MAX_SIZE, options=OPTIONS),
    suffix=".zx0",
    decode=deferred("zx0.decoder", "decode"),
    encode=deferred("zx0.encoder", "encode"),
    describe=deferred("zx0.cost", "describe"),
)
