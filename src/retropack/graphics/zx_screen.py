"""The ZX Spectrum's screen: 6,144 bytes of bitmap in the hardware's order, then an attribute for each 8x8 cell."""

import numpy as np
from numpy.typing import NDArray

from retropack.core.buffers import Bytes
from retropack.core.errors import DataError

Pixels = NDArray[np.uint8]

WIDTH, HEIGHT = 256, 192
BITMAP_SIZE, SCREEN_SIZE = 6144, 6912

NORMAL = 0xD7  # the level of a colour that is not bright
NORMAL_LEVELS = range(0xAA, 0xE1)  # emulators differ on that level: C0, CD and D7 are all common

# Index bright * 8 + colour; in a colour, 1 is blue, 2 red and 4 green.
PALETTE = tuple(
    (level * (colour >> 1 & 1), level * (colour >> 2), level * (colour & 1))
    for level in (NORMAL, 0xFF)
    for colour in range(8)
)


def to_pixels(screen: Bytes) -> Pixels:
    """Indices into PALETTE, as 192 rows of 256. Flashing cells are shown in their first phase."""
    if len(screen) != SCREEN_SIZE:
        raise DataError(f"a Spectrum screen has {SCREEN_SIZE:,} bytes, not {len(screen):,}")
    data = np.frombuffer(screen, np.uint8)
    # An address is third, pixel line, cell row, column.
    lines = data[:BITMAP_SIZE].reshape(3, 8, 8, 32).swapaxes(1, 2).reshape(24, 8, WIDTH // 8)
    attributes = data[BITMAP_SIZE:].reshape(24, 1, WIDTH // 8).repeat(8, axis=2)
    paper, towards_ink = attributes >> 3 & 15, (attributes ^ attributes >> 3) & 7
    return np.asarray(paper ^ np.unpackbits(lines).reshape(24, 8, WIDTH) * towards_ink, np.uint8).reshape(HEIGHT, WIDTH)


def from_cells(lines: Pixels, attributes: Pixels) -> bytes:
    """The screen of 768 cells in reading order, each with 8 bytes of `lines` and an attribute."""
    return lines.reshape(3, 8, 32, 8).transpose(0, 3, 1, 2).tobytes() + attributes.tobytes()
