"""Colours as the numbers 0xRRGGBB, which numpy can sort and Python can keep in sets."""

import numpy as np

from retropack.graphics import colours
from retropack.graphics.colours import Pixels, Values, to_numbers
from retropack.graphics.converting.settings import Settings
from retropack.graphics.layouts import Layout

CLEAR = -1  # a transparent pixel
UNUSED = -2  # a place in a palette that no cell needs


def to_parts(numbers: Values) -> Pixels:
    """Red, green, blue and alpha. CLEAR and UNUSED are black."""
    parts = np.maximum(numbers, 0)[..., None] >> np.array([16, 8, 0, 0])
    parts[..., 3] = np.where(numbers == CLEAR, 0, 255)
    return np.asarray(parts, np.uint8)


def stored(rgba: Pixels, kind: Layout) -> Values:
    """The console's values for a list of colours."""
    return colours.plain_from_rgb(rgba[:, : len(kind.parts)], kind)


def rounded(numbers: Values, kind: Layout) -> Values:
    """A list of colours as the console shows them."""
    return np.where(numbers < 0, numbers, to_numbers(colours.to_rgb(stored(to_parts(numbers), kind), kind)))


def without_key(numbers: Values, settings: Settings) -> tuple[Values, list[str]]:
    """Makes the transparent colour CLEAR. One that only looks like it on the console counts if none is exact."""
    if settings.key is None:
        return numbers, []
    keyed = numbers == settings.key
    if not keyed.any():
        keyed = rounded(numbers, settings.colours) == rounded(np.array([settings.key]), settings.colours)
    warnings = [] if keyed.any() else [f"no pixel has the transparent colour #{settings.key:06X}"]
    return np.where(keyed, CLEAR, numbers), warnings
