"""Stores what has no map: a sprite's frames, or a bitmap, whose frames are single pixels."""

import numpy as np

from retropack.core.errors import LimitError
from retropack.graphics import tiles as sheets
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.converting.settings import Settings


def stored(frames: Pixels, settings: Settings) -> bytes:
    """Every frame in turn, as video memory holds them."""
    layout = settings.objects
    if layout.tile != settings.layout.tile:
        frames = sheets.from_sheet(frames.reshape(-1, frames.shape[2]), layout.tile)
    if layout.sprite and (across := layout.sprite_sheet):
        sheet = sheets.to_sheet(frames, 8 * across // layout.tile[0])
        frames = sheets.from_sheet(np.pad(sheet, ((0, 0), (0, 8 * across - sheet.shape[1]))), (8, 8))
        layout = layout._replace(tile=(8, 8), sprite=False)
    count, most = frames.size // 64, settings.max_tiles
    if most is not None and count > most:
        raise LimitError(
            f"the frames take {count:,} tiles, {count - most:,} more than the {most:,} allowed; use fewer frames",
            (count - most) * 8 * layout.bits,
        )
    return sheets.pack(frames, layout)


def palette_numbers(rows: Values, settings: Settings) -> bytes:
    """A byte for each frame. Nothing, if all use the first palette and the user has not asked for more."""
    if settings.sprite and (rows.any() or (settings.palettes_asked and settings.max_palettes > 1)):
        return bytes((rows + settings.first_palette).tolist())
    return b""
