"""Frames as an animated GIF. A `palette` is the SAM Coupé's, and is empty for Spectrum screens."""

import io
from itertools import groupby

import numpy as np
from PIL import Image

from retropack.graphics import zx_screen
from retropack.graphics.zx_screen import Pixels
from retropack.spectrum import sam_screen
from retropack.spectrum.animation import MAX_DELAY, Frame, Settings


def can_show(settings: Settings) -> bool:
    return settings.target.mode_4 or settings.frame_size == zx_screen.SCREEN_SIZE


def colours_of(palette: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [tuple(sam_screen.COLOURS[number].tolist()) for number in palette] or list(zx_screen.PALETTE)


def pixels_of(screen: bytes, palette: tuple[int, ...]) -> Pixels:
    return sam_screen.to_pixels(screen) if palette else zx_screen.to_pixels(screen)


def write_gif(frames: list[Frame], once: bool, palette: tuple[int, ...] = ()) -> bytes:
    colours = colours_of(palette)
    # Index 16 * a + b is the mean of colours a and b: what the eye makes of interlaced fields.
    mixes = [bytes((x + y) // 2 for x, y in zip(a, b, strict=True)) for a in colours for b in colours]
    # One index for each colour, so that frames that look alike are alike.
    same_colour = np.array([mixes.index(mix) for mix in mixes], np.uint8)

    def draw(frame: Frame) -> Image.Image:
        first, second = pixels_of(frame.screens[0], palette), pixels_of(frame.screens[-1], palette)
        picture = Image.fromarray(same_colour[first << 4 | second])
        picture.putpalette(b"".join(mixes))
        return picture

    pictures = []
    durations = []
    for picture, group in groupby(frames, draw):
        pictures.append(picture)
        durations.append(20 * min(MAX_DELAY, sum(frame.delay for frame in group)))
    out = io.BytesIO()
    looping = {} if once else {"loop": 0}
    pictures[0].save(out, "GIF", save_all=True, append_images=pictures[1:], duration=durations, **looping)
    return out.getvalue()
