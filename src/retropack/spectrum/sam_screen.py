"""The SAM Coupé's mode 4: 192 plain rows of 256 pixels, two to a byte, in sixteen of the machine's 128 colours."""

import numpy as np
from numpy.typing import NDArray

from retropack.graphics.zx_screen import HEIGHT, WIDTH, Pixels
from retropack.spectrum import colours

# From bit 6 down: green, red and blue worth 4, a bit worth 1 in all three, then green, red and blue worth 2.
COLOURS = np.array(
    [
        [round(255 / 7 * (4 * (n >> 4 + bit & 1) + 2 * (n >> bit & 1) + (n >> 3 & 1))) for bit in (1, 2, 0)]
        for n in range(128)
    ]
)
START_UP_PALETTE = (0, 16, 32, 48, 64, 80, 96, 120, 0, 17, 34, 51, 68, 85, 102, 127)
BLACK_AND_WHITE = (0, *[127] * 15)


def to_pixels(screen: bytes) -> Pixels:
    """Indices into the palette, as 192 rows of 256."""
    pairs = np.frombuffer(screen, np.uint8)
    return np.stack((pairs >> 4, pairs & 15), axis=1).reshape(HEIGHT, WIDTH).astype(np.uint8, copy=False)


def from_pixels(pixels: Pixels) -> bytes:
    return (pixels[:, ::2] << 4 | pixels[:, 1::2]).tobytes()


def choose_palette(counts: NDArray[np.int64]) -> tuple[int, ...]:
    """The sixteen colours that are nearest to a clip, given how many of its pixels have each key. The darkest is first.

    Each place in turn takes the colour that helps most beside the other fifteen, until none changes.
    """
    keys = np.flatnonzero(counts)
    distances = colours.squared_distances(colours.to_lab(COLOURS), colours.to_lab(colours.colours_of(keys)))
    errors = np.rint(colours.UNIT * distances).astype(np.int64) * counts[keys]
    chosen = [int(errors.sum(axis=1).argmin())] * 16
    before: list[int] = []
    while chosen != before:
        before = chosen.copy()
        for place in range(16):
            others = errors[chosen[:place] + chosen[place + 1 :]].min(axis=0)
            totals = np.minimum(errors, others).sum(axis=1)
            if totals.min() < totals[chosen[place]]:
                chosen[place] = int(totals.argmin())
    return tuple(sorted(chosen, key=lambda n: (colours.to_lab(COLOURS[n])[0], n)))
