"""A console's colours to RGB and back. Colours are rows of three bytes, or four where the console has alpha.

Files often have bits set that the console ignores. So that a picture loses nothing, those are kept as a slight
change of the colour, called a mark.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from retropack.core.errors import DataError
from retropack.graphics.layouts import Layout

Pixels: TypeAlias = NDArray[np.uint8]
Values: TypeAlias = NDArray[np.int64]

BLUE_MARK = np.array([0, 0, 1], np.uint8)
MARK_BITS = (3, 2, 2)  # how many of the ignored bits red, green and blue carry, where there are several


def to_rgb(values: Values, layout: Layout) -> Pixels:
    shifts, widths = np.array(layout.parts).T
    colours = _widened(values[:, None] >> shifts & (1 << widths) - 1, widths)
    spare = _spare_bits(layout)
    if not spare or not (values & sum(1 << bit for bit in spare)).any():
        return colours
    if layout.bits == 24:  # a byte a part, so a bit beyond it means that these are not such colours
        parts = values[:, None] >> shifts & 255
        at = int((parts >> widths > 0).argmax())
        raise DataError(f"at 0x{at:X}, a part of a colour is {parts.flat[at]}, and a VGA palette's go up to 63", at)
    if len(spare) == 1:
        return np.asarray(colours ^ (values[:, None] >> spare[0] & 1) * BLUE_MARK, np.uint8)
    steps = np.ones(colours.shape, np.int64)
    for bit, part, place in _mark_places(spare):
        steps[:, part] += (values >> bit & 1) << place
    marked = (steps > 1).any(axis=1, keepdims=True)
    return np.asarray(colours + marked * np.where(colours == 255, -steps, steps), np.uint8)


def plain_from_rgb(colours: Pixels, layout: Layout) -> Values:
    """Any colour becomes one of the console's. Each of the usual ways to widen a colour is undone exactly."""
    shifts, widths = np.array(layout.parts).T
    wide = colours.astype(np.int64)
    if shifts[0] == shifts[1]:  # the layout has only greys
        wide[:, :3] = brightness(colours)[:, None]
    # Dropping the low bits undoes every widening. VGA's colours go to the nearest, unless all were widened by 4.
    parts = _nearest(wide, widths) if layout.bits == 24 and (wide & 3).any() else wide >> 8 - widths
    return np.asarray(np.bitwise_or.reduce(parts << shifts, axis=1))


def from_rgb(colours: Pixels, layout: Layout) -> Values:
    """The same, but a colour with a mark gets its ignored bits back."""
    values = plain_from_rgb(colours, layout)
    shifts, widths = np.array(layout.parts).T
    wide = colours.astype(np.int64)
    spare = _spare_bits(layout)
    if not spare or layout.bits == 24 or _widened_otherwise(wide, widths):
        return values
    if len(spare) == 1:
        marked = values | 1 << spare[0]
    else:
        nearest = _nearest(wide, widths)
        marked = np.bitwise_or.reduce(nearest << shifts, axis=1)
        steps = np.abs(wide - _widened(nearest, widths)) - 1
        for bit, part, place in _mark_places(spare):
            marked |= (steps[:, part] >> place & 1) << bit
    return np.where((to_rgb(marked, layout) == colours).all(axis=1), marked, values)


def without_marks(values: Values, layout: Layout) -> Values:
    return values if layout.bits == 24 else values & ~sum(1 << bit for bit in _spare_bits(layout))


def as_shown(colours: Pixels, layout: Layout) -> Pixels:
    """RGB colours as the console would show them, so that two are equal if they look alike there."""
    widths = np.array(layout.parts[:3])[:, 1]
    return _widened(colours[..., :3].astype(np.int64) >> 8 - widths, widths)


def to_numbers(colours: Pixels) -> Values:
    """Each colour as 0xRRGGBB, without its alpha."""
    red, green, blue = (colours[..., part].astype(np.int64) for part in range(3))
    return np.asarray(red << 16 | green << 8 | blue)


def brightness(colours: Pixels) -> Values:
    """From 0 to 255, with the weights of ITU-R BT.601."""
    return np.asarray((colours[..., :3] @ np.array([299, 587, 114]) + 500) // 1000, np.int64)


def _widened(parts: Values, widths: Values) -> Pixels:
    """The largest value becomes 255. Five bits are repeated, as most emulators do; the others are scaled."""
    most = (1 << widths) - 1
    return np.asarray(np.where(widths == 5, parts << 3 | parts >> 2, (parts * 255 + most // 2) // most), np.uint8)


def _nearest(wide: Values, widths: Values) -> Values:
    return np.asarray((wide * ((1 << widths) - 1) + 127) // 255)


def _widened_otherwise(wide: Values, widths: Values) -> bool:
    """Whether all the colours follow another program's way to widen them. What looks like a mark is then none."""
    most, parts = (1 << widths) - 1, wide >> 8 - widths
    ways = (parts << 8 - widths, parts * (255 // most), parts * 255 // most, (parts * 255 + most // 2) // most)
    return any((wide == way).all() for way in ways)


def _spare_bits(layout: Layout) -> list[int]:
    return [bit for bit in range(layout.bits) if not any(0 <= bit - low < width for low, width in layout.parts)]


def _mark_places(spare: list[int]) -> list[tuple[int, int, int]]:
    """For each ignored bit: the bit, the part of the colour that carries it, and its place in that part's step."""
    places = sorted((place, part) for part, count in enumerate(MARK_BITS) for place in range(count))
    return [(bit, part, place) for bit, (place, part) in zip(spare, places, strict=False)]
