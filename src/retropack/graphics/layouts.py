"""The ways in which consoles store pixels. This module stays light, since the command line reads it at start-up."""

import re
from typing import NamedTuple

from retropack.core.errors import OptionError

MAX_PIXELS = 1 << 24


class Layout(NamedTuple):
    bits: int  # a pixel
    tile: tuple[int, int]  # width and height
    across: int  # the most tiles in a row, unless a width is given
    colours: str | None = None  # the layout of its palette; None if it needs none
    planar: bool = False


LAYOUTS = {
    "linear8": Layout(8, (1, 1), 320, "vga"),
    "gba4": Layout(4, (8, 8), 16, "bgr555"),
    "gba8": Layout(8, (8, 8), 16, "bgr555"),
    "snes2": Layout(2, (8, 8), 16, "bgr555", planar=True),
    "snes4": Layout(4, (8, 8), 16, "bgr555", planar=True),
    "snes8": Layout(8, (8, 8), 16, "bgr555", planar=True),
    "bgr555": Layout(16, (1, 1), 16),
    "vga": Layout(24, (1, 1), 16),
    "zx": Layout(1, (256, 192), 1),  # and then the attributes
}


def layout_named(name: str, tile: str | None = None) -> Layout:
    """`tile` is a size such as "16x16", for the layouts that store a tile's pixels row by row."""
    if name not in LAYOUTS:
        raise OptionError(f"there is no layout {name!r}; the layouts are: {', '.join(LAYOUTS)}")
    layout = LAYOUTS[name]
    if tile is None:
        return layout
    match = re.fullmatch(r"\s*([1-9]\d{0,3})\s*[xX]\s*([1-9]\d{0,3})\s*", str(tile))
    if not match:
        raise OptionError(f"the tile size must be like 16x16, not {tile!r}")
    size = int(match[1]), int(match[2])
    if size != layout.tile and (layout.planar or name == "zx" or size[0] * layout.bits % 8):
        raise OptionError(f"the layout {name} has no tiles of {tile}")
    return layout._replace(tile=size, across=max(1, layout.across * layout.tile[0] // size[0]))
