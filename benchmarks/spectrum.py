"""The bytes and T-states of Spectrum animations in each dialect, and the time and error of fitting a clip."""

import io
from functools import partial

from harness import Rows, best_times, frame_pairs, table
from inputs import named_files
from PIL import Image, ImageOps, ImageSequence

import retropack
from retropack.spectrum import dialects

METHOD = """\
The deltas between frames as `anim` writes them, without keyframe or way back, and the players' T-states without
contention."""
CLIP_METHOD = """\
A GIF becomes a tape for the MB-02+, first with nothing lost and then with `--max-bytes` at half that size. Times are
multiples of what Pillow takes to decode and scale the frames."""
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


def decode_and_scale(gif: bytes) -> None:
    with Image.open(io.BytesIO(gif)) as clip:
        for frame in ImageSequence.Iterator(clip):
            ImageOps.contain(frame.convert("RGB"), (256, 192), Image.Resampling.BOX)


def animate(gif: bytes, max_bytes: int | None = None) -> tuple[int, int]:
    """The bytes of the deltas, and the wrong pixels."""
    made = retropack.animate(io.BytesIO(gif), io.BytesIO(), machine="mb02", max_bytes=max_bytes)
    return made["delta_size"], made.get("wrong_pixels", 0)


def clip_rows() -> Rows:
    for name, gif in named_files("spectrum/*.gif").items():
        try:
            size, _ = animate(gif)
            fitted = animate(gif, size // 2)
        except retropack.Error:  # unreadable, too long for the machine, or a still that cannot be halved
            continue
        jobs = partial(decode_and_scale, gif), partial(animate, gif), partial(animate, gif, size // 2)
        pillow, converting, fitting = best_times(*jobs)
        yield [name, size, f"{converting / pillow:.3g} x", *fitted, f"{fitting / pillow:.3g} x"]


def report() -> None:
    table("Spectrum animations", ("Animation", "Deltas", "Dialect", "Bytes", "Mean T-states"), rows(), METHOD)
    header = ("Clip", "Bytes", "Time", "Bytes in a budget of half", "Wrong pixels", "Time")
    table("Converting and fitting clips", header, clip_rows(), CLIP_METHOD)
