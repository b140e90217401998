"""The bytes and T-states of Spectrum animations in each dialect."""

from harness import Rows, frame_pairs, table
from inputs import named_files

from retropack.spectrum import dialects

METHOD = """\
The deltas between frames as `anim` writes them, without keyframe or way back, and the players' T-states without
contention."""
DIALECTS = ("printed", "prose", "compact", "code")
SCREEN_ADDRESS = 0x4000


def rows() -> Rows:
    for name, frames in named_files("spectrum/*.frames").items():
        pairs = frame_pairs(frames)
        for dialect in DIALECTS if pairs else ():
            size = time = 0
            for previous, raw in pairs:
                delta = dialects.encode(dialect, raw, previous, SCREEN_ADDRESS)
                size += len(delta)
                time += dialects.play(dialect, delta, 0, bytearray(previous), SCREEN_ADDRESS)[1]
            yield [name, len(pairs), f"`{dialect}`", size, round(time / len(pairs))]


def report() -> None:
    table("Spectrum animations", ("Animation", "Deltas", "Dialect", "Bytes", "Mean T-states"), rows(), METHOD)
