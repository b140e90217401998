"""Checks a frame's size and hands it to its dialect. Each dialect is a module with the same functions:

play(reader, frame, trace)       draw one delta on `frame`
encode(raw, previous, goal)      the delta between two frames of one size
"""

from retropack.codecs.codec import Decoded, Facts, Stream
from retropack.codecs.zx_delta import compact, printed, prose
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, OptionError
from retropack.core.streams import Reader
from retropack.core.trace import Trace

MODULES = {"printed": printed, "prose": prose, "compact": compact}


def decode(
    src: Bytes, offset: int, trace: Trace | None, previous: Bytes | None, dialect: str, frame_size: int
) -> Decoded:
    frame = bytearray(_starting_frame(previous, dialect, frame_size))
    reader = Reader(src, offset)
    MODULES[dialect].play(reader, frame, trace)
    return bytes(frame), reader.at, ()


def encode(raw: Bytes, goal: str, previous: Bytes | None, dialect: str, frame_size: int) -> bytes:
    if len(raw) != frame_size:
        raise DataError(f"the frame has {len(raw):,} bytes, not {frame_size:,}; set the frame size if that is meant")
    packed: bytes = MODULES[dialect].encode(raw, _starting_frame(previous, dialect, frame_size), goal)
    return packed


def describe(src: Bytes, offset: int, stream: Stream, trace: Trace, dialect: str, **_: object) -> Facts:
    if dialect == "compact":
        return {"t_states": compact.play(Reader(src, offset), bytearray(stream.data), None)}
    return {"t_states": prose.t_states(trace, src[offset] == 1) if dialect == "prose" else printed.t_states(trace)}


def _starting_frame(previous: Bytes | None, dialect: str, frame_size: int) -> Bytes:
    if dialect == "printed" and not 6144 <= frame_size <= 6912:
        raise OptionError(
            f"the printed routine draws frames of 6,144 to 6,912 bytes, not {frame_size:,}; "
            "use the prose dialect or compact"
        )
    if previous is None:
        return bytes(frame_size)
    if len(previous) != frame_size:
        raise DataError(f"the previous frame has {len(previous):,} bytes, not the frame size of {frame_size:,}")
    return previous
