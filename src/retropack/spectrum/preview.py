"""Frames as an animated GIF."""

import io
from itertools import groupby

import numpy as np
from PIL import Image

from retropack.graphics.zx_screen import PALETTE, to_pixels
from retropack.spectrum.animation import MAX_DELAY, Frame

# Index 16 * a + b is the mean of colours a and b: what the eye makes of interlaced fields.
MIXES = [bytes((x + y) // 2 for x, y in zip(a, b, strict=True)) for a in PALETTE for b in PALETTE]
# One index for each colour, so that frames that look alike are alike.
SAME_COLOUR = np.array([MIXES.index(mix) for mix in MIXES], np.uint8)


def write_gif(frames: list[Frame], once: bool) -> bytes:
    pictures = []
    durations = []
    for picture, group in groupby(frames, _picture):
        pictures.append(picture)
        durations.append(20 * min(MAX_DELAY, sum(frame.delay for frame in group)))
    out = io.BytesIO()
    looping = {} if once else {"loop": 0}
    pictures[0].save(out, "GIF", save_all=True, append_images=pictures[1:], duration=durations, **looping)
    return out.getvalue()


def _picture(frame: Frame) -> Image.Image:
    first, second = to_pixels(frame.screens[0]), to_pixels(frame.screens[-1])
    picture = Image.fromarray(SAME_COLOUR[first << 4 | second])
    picture.putpalette(b"".join(MIXES))
    return picture
