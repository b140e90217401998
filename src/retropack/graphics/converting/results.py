"""Writes what was found in the console's bytes, with a preview and the error."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from retropack.graphics import colours, png
from retropack.graphics import tiles as sheets
from retropack.graphics.colours import Values
from retropack.graphics.converting import frames, thinning, tileset
from retropack.graphics.converting.cells import Cells, Indexed, check_shape, clear_or_solid
from retropack.graphics.converting.rgb import CLEAR, stored, to_parts, without_key
from retropack.graphics.converting.settings import Settings


class Converted(NamedTuple):
    """One picture in the console's bytes. A part that it does not have is empty."""

    tiles: bytes
    map: bytes
    palette: bytes
    attributes: bytes  # the high bytes of the entries, if the map is split
    width: int  # of the picture, in pixels
    height: int
    tile_count: int
    palette_count: int
    backdrop: str | None  # the colour of the picture that index 0 stands for, and that is therefore see-through
    error: float  # of reducing: the root mean square of the changes to red, green and blue, from 0 to 255
    preview: bytes | None  # a PNG of what the console shows
    warnings: tuple[str, ...]


def of_cells(cells: Cells, indexed: Indexed, settings: Settings, warnings: list[str]) -> list[Converted]:
    """A result for each picture. They all have the same tiles and palettes."""
    if settings.mapped:
        indexed, found = thinning.within_limit(cells, indexed, settings)
        if not settings.keep_order:
            found = tileset.ordered(found, indexed.rows, cells.grids, settings)
        tiles = sheets.pack(found.tiles, settings.layout)
        maps = [tileset.map_of(found, indexed.rows, grid, settings) for grid in cells.grids]
    else:
        order = cells.grids[0].ravel()
        tiles = frames.stored(indexed.pixels[order], settings)
        maps = [frames.palette_numbers(indexed.rows[order], settings)]

    palette = _palette(indexed.palettes, cells.has_clear, settings)
    drawn = indexed.drawn(settings.backdrop, cells.has_clear)
    colour_0_is_drawn = settings.backdrop and (drawn[indexed.pixels == 0] != CLEAR).any()
    results = []
    for grid, entries in zip(cells.grids, maps, strict=True):
        entries, attributes = _split(entries, settings)
        preview = sheets.to_sheet(to_parts(drawn)[grid.ravel()], grid.shape[1]) if settings.preview else None
        results.append(
            Converted(
                tiles=tiles,
                map=entries,
                palette=palette,
                attributes=attributes,
                width=grid.shape[1] * settings.layout.tile[0],
                height=grid.shape[0] * settings.layout.tile[1],
                tile_count=0 if settings.bitmap else len(tiles) // (8 * settings.layout.bits),
                palette_count=len(indexed.palettes),
                backdrop=f"#{indexed.palettes[0, 0]:06X}" if colour_0_is_drawn else None,
                error=_error(cells.pixels, drawn, grid) if settings.reduce else 0.0,
                preview=None if preview is None else png.write(preview),
                warnings=tuple(warnings),
            )
        )
    return results


def of_colours(image: Image.Image, settings: Settings) -> Converted:
    """A bitmap whose pixels are colours, with no palette."""
    layout = settings.layout
    width, height = image.size
    check_shape(width, height, settings)
    alpha_bits = sum(bits for _, bits in layout.parts[3:])
    rgba = (png.rgba(image) if alpha_bits > 1 else clear_or_solid(image, settings)).reshape(-1, 4).copy()
    keyed, warnings = without_key(colours.to_numbers(rgba), settings)
    if not alpha_bits:  # a program can then only test for the transparent colour
        rgba[rgba[:, 3] == 0] = to_parts(np.array(settings.key or 0))
    rgba[keyed == CLEAR, 3] = 0
    values = stored(rgba, layout)
    preview = png.write(colours.to_rgb(values, layout).reshape(height, width, -1)) if settings.preview else None
    pixels = sheets.from_values(values, layout)
    return Converted(pixels, b"", b"", b"", width, height, 0, 0, None, 0.0, preview, tuple(warnings))


def _palette(table: Values, has_clear: bool, settings: Settings) -> bytes:
    rgba = to_parts(table)
    rgba[table == CLEAR, :3] = to_parts(np.array(settings.key or 0))[:3]
    if has_clear:  # for palettes that have alpha, even if they were kept or given
        rgba[:, 0, 3] = 0
    return sheets.from_values(stored(rgba.reshape(-1, 4), settings.colours), settings.colours)


def _split(entries: bytes, settings: Settings) -> tuple[bytes, bytes]:
    """The entries' low bytes and their high bytes, if that is asked for."""
    if not settings.split_map:
        return entries, b""
    return (entries[1::2], entries[::2]) if settings.entries.big_endian else (entries[::2], entries[1::2])


def _error(wanted: Values, drawn: Values, grid: Values) -> float:
    """The root mean square of the changes to one picture, without the pixels that stay transparent."""
    changes = to_parts(wanted)[..., :3].astype(np.int32) - to_parts(drawn)[..., :3]
    squares = (changes**2).sum(axis=(1, 2, 3))[grid].sum()
    pixels = ((wanted != CLEAR) | (drawn != CLEAR)).sum(axis=(1, 2))[grid].sum()
    return float(np.sqrt(squares / max(1, 3 * pixels)))
