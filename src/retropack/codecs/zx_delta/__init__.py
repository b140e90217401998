"""Tiger's Claw's delta animation for the ZX Spectrum: one frame against the one before.

See docs/formats/zx-delta.md and docs/formats/zx-compact.md.
"""

from retropack.codecs.codec import GOALS, Codec, Format, deferred
from retropack.codecs.options import Option

MAX_SIZE = 65535
DIALECTS = ("printed", "prose", "compact")
BOTH = ("read", "write")
OPTIONS = (
    Option("previous", bytes, None, BOTH, "The frame before this one; zeros if left out."),
    Option("dialect", str, "printed", BOTH, "The layout of the stream.", DIALECTS),
    Option("frame_size", int, 6912, BOTH, "Bytes in a frame.", range(1, MAX_SIZE + 1)),
)

CODEC = Codec(
    Format("zx-delta", "ZX Spectrum delta animation, one frame", MAX_SIZE, GOALS, OPTIONS),
    suffix=".zxd",
    decode=deferred("zx_delta.frames", "decode"),
    encode=deferred("zx_delta.frames", "encode"),
    describe=deferred("zx_delta.frames", "describe"),
)
