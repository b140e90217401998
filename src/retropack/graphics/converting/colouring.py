"""Finds palettes for the cells, and turns their colours into indices."""

from collections.abc import Sequence

import numpy as np

from retropack.core.errors import LimitError
from retropack.graphics.colours import Values, brightness
from retropack.graphics.converting import fitting, quantising, sharing
from retropack.graphics.converting.cells import OR_REDUCE, Cells, Indexed
from retropack.graphics.converting.rgb import CLEAR, UNUSED, to_parts
from retropack.graphics.converting.settings import Settings
from retropack.graphics.converting.sharing import Look, Slots


def searched(cells: Cells, settings: Settings) -> tuple[Indexed, list[str]]:
    """The cells in as few palettes as can be found, and warnings."""
    if settings.sprite and not fitting.is_reserved(cells, settings):
        # A sprite always has a transparent colour, and the top left pixel is taken to have it.
        corner = cells.pixels[0, 0, 0]
        result, notes = searched(cells._replace(pixels=np.where(cells.pixels == corner, CLEAR, cells.pixels)), settings)
        result.palettes[:, 0] = corner
        return result, notes
    cells = _within_colours(cells, settings)
    zeros = fitting.zeros_for(cells, settings)
    warnings = []
    try:
        zero, sets = fitting.packed(cells, zeros, settings)
    except LimitError:
        if not settings.reduce:
            raise
        # With one palette, any colour can take index 0 afterwards.
        zero = None if None in zeros or (settings.max_palettes == 1 and zeros[0] != CLEAR) else zeros[0]
        pixels, sets = quantising.to_palettes(cells, zero, settings)
        cells = cells._replace(pixels=pixels)
    if settings.first_palette and settings.mapped and settings.backdrop and zero not in (None, CLEAR):
        warnings.append(f"#{zero:06X} is drawn as the backdrop, so make it colour 0 of palette 0 too")
    looks = looks_of(cells, settings, settings.max_palettes)
    palettes = sharing.arrange(sets, zero, looks, cells.commonest(), settings.row)
    if settings.layout.shades:
        palettes = [_by_shade(palettes[0], None if settings.mapped and zero != CLEAR else zero, settings.row)]
    elif settings.mapped and settings.max_palettes > 1:
        # Pictures that share only their palettes each have the limit on tiles to themselves.
        most_tiles = None if len(cells.grids) > 1 and settings.share != "tiles" else settings.max_tiles
        palettes = sharing.with_swaps(palettes, zero, looks, settings.max_palettes, most_tiles)
    table = np.full((len(palettes), settings.row), UNUSED)
    for row, slots in enumerate(palettes):
        table[row, list(slots.values())] = list(slots)
    return indexed(cells, table, palettes, looks), warnings


def looks_of(cells: Cells, settings: Settings, palettes: int) -> list[Look]:
    """Only a map with several palettes can recolour a tile, so other cells need no patterns."""
    if settings.mapped and palettes > 1:
        return sharing.looks_of(cells.pixels, settings.entries)
    return [Look(colours) for colours in cells.colour_sets()]


def indexed(cells: Cells, table: Values, palettes: Sequence[Slots], looks: Sequence[Look]) -> Indexed:
    """Gives each cell a palette and its indices there. `table` is what will be written for those palettes."""
    rows = np.array(sharing.choose(looks, palettes))
    found, where = np.unique(cells.pixels.ravel(), return_inverse=True)
    indices = np.array([[slots.get(colour, 0) for colour in found.tolist()] for slots in palettes], np.uint8)
    return Indexed(table, rows, indices[rows[:, None, None], where.reshape(cells.pixels.shape)])


def _within_colours(cells: Cells, settings: Settings) -> Cells:
    most = settings.max_colours
    count = int((cells.histogram()[0] != CLEAR).sum())
    if most is None or count <= most:
        return cells
    if not settings.reduce:
        raise LimitError(
            f"there are {count:,} colours, {count - most:,} more than the {most:,} allowed; use fewer, {OR_REDUCE}"
        )
    return cells._replace(pixels=quantising.to_colours(cells, most, settings))


def _by_shade(slots: Slots, zero: int | None, size: int) -> Slots:
    """Lightest first. Each colour takes the nearest shade, unless two would then take the same."""
    others = [colour for colour in slots if colour != zero]
    darkness = 255 - brightness(to_parts(np.array(others, np.int64)))
    shades = (darkness * (size - 1) + 127) // 255
    first = int(zero is not None)
    if len(set(shades)) < len(others) or (shades < first).any():
        shades = darkness.argsort(kind="stable").argsort() + first
    return ({} if zero is None else {zero: 0}) | dict(zip(others, shades.tolist(), strict=True))
