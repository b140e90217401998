"""Einar Saukas's ZX0, forward streams, versions 1 and 2. See docs/formats/zx0.md.

No header. Control bits and whole bytes share the stream. A number starts at 1; each 0 bit appends the bit after it.

    literals  n, then n bytes                               first, or 0 after a copy
    repeat    n: copy n from the last distance              0 after literals
    copy      h, a byte b, n: copy n+1 from h*128-(b>>1)    1; bit 0 of b is the first bit of n; h = 256 ends

Version 2 inverts the appended bits of h.
"""

from retropack.codecs.codec import Codec, Format, deferred
from retropack.codecs.options import Option

MAX_SIZE = 16 << 20  # the format has no limit of its own
VERSION = Option("version", int, 2, ("read", "write"), "The version of the format.", (2, 1))

CODEC = Codec(
    Format("zx0", "ZX0, for the ZX Spectrum and other 8-bit machines", MAX_SIZE, options=(VERSION,)),
    suffix=".zx0",
    decode=deferred("zx0.decoder", "decode"),
    encode=deferred("zx0.encoder", "encode"),
    describe=deferred("zx0.decoder", "describe"),
)
