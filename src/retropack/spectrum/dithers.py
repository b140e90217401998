"""Dither patterns. Each is fixed to the screen, so that a part of a picture that holds still gives the same pixels."""

import numpy as np
from numpy.typing import NDArray

from retropack.graphics.zx_screen import HEIGHT, WIDTH


def thresholds(pattern: str | None) -> NDArray[np.int32]:
    """For each pixel, the share of the second colour, in 128ths, from which the pixel shows that colour."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    if pattern == "bayer":
        digits = [((x ^ y) >> bit & 1) * 2 + (y >> bit & 1) for bit in range(3)]
        found = 32 * digits[0] + 8 * digits[1] + 2 * digits[2] + 1
    elif pattern == "noise":  # steps by the plastic number's two fractions scatter evenly and never line up
        found = (x * 49472 + y * 37345) % 65536 >> 9
    elif pattern == "dots":  # as in a newspaper: dots that grow from their centres
        height = np.rint(1000 * np.cos((x[:4, :4] + 0.1) * np.pi / 2) + 1001 * np.cos((y[:4, :4] + 0.2) * np.pi / 2))
        found = (8 * height.argsort(axis=None, kind="stable").argsort().reshape(4, 4) + 4)[y & 3, x & 3]
    elif pattern == "lines":  # whole bytes are set or clear, which makes the smallest deltas
        found = np.array([16, 80, 48, 112])[y & 3]
    elif pattern == "checker":  # one half-tone
        found = np.where((x ^ y) & 1, 88, 40)
    else:
        found = np.full_like(x, 64)
    # The extremes are drawn in, or nearly flat colours would be specked with stray dots.
    return np.asarray(np.clip(found, 9, 119), np.int32)
