"""Indices for palettes that are not ours to choose: a palette that is given, or an indexed picture's own."""

from collections.abc import Sequence

import numpy as np

from retropack.core.errors import DataError, LimitError
from retropack.graphics import indexing, png
from retropack.graphics.colours import Pixels, Values, to_numbers
from retropack.graphics.converting import colouring, fitting, quantising
from retropack.graphics.converting.cells import OR_REDUCE, Cells, Indexed, Picture, clear_or_solid, cut, naming
from retropack.graphics.converting.rgb import CLEAR, UNUSED, rounded
from retropack.graphics.converting.settings import Settings
from retropack.graphics.converting.sharing import Slots


def matched(cells: Cells, palette: Pixels, settings: Settings) -> Indexed:
    """Each cell in a row of the palette that has all its colours."""
    table = _table(palette, settings)
    reserved = fitting.is_reserved(cells, settings)
    palettes: list[Slots] = []
    for row in table.tolist():
        if reserved or settings.backdrop:
            row[0] = CLEAR if reserved else int(table[0, 0])
        palettes.append({colour: index for index, colour in reversed(list(enumerate(row))) if colour != UNUSED})
    if settings.reduce:
        cells = cells._replace(pixels=quantising.to_nearest(cells, [frozenset(slots) for slots in palettes]))
    looks = colouring.looks_of(cells, settings, len(palettes))
    for cell, look in enumerate(looks):
        if not any(look.colours <= slots.keys() for slots in palettes):
            raise _misfit(cells, cell, palettes, table, settings)
    return colouring.indexed(cells, table, palettes, looks)


def kept(pictures: Sequence[Picture], settings: Settings) -> tuple[Cells, Indexed, list[str]]:
    """The files' own indices. The high part of an index is the cell's palette."""
    sheets, own, clear = _own(pictures, settings)
    cells = cut(sheets, [picture.name for picture in pictures], settings)
    chosen = _palette_of_each(cells, settings)
    indices = cells.pixels % settings.row
    palette = own if settings.palette is None else settings.palette
    if (last := int((chosen[:, None, None] * settings.row + indices).max())) >= len(palette):
        raise DataError(f"the picture uses index {last}, and the palette has only {len(palette)} colours")
    table = _table(palette, settings)
    while settings.palette is None and len(table) > chosen.max() + 1 and len(set(table[-1]) - {UNUSED}) == 1:
        table = table[:-1]  # an editor's padding
    result = Indexed(table, chosen, indices.astype(np.uint8))

    # Index 16, say, is drawn as a colour 0, which need not be the colour that the artist saw there.
    shown = result.drawn(settings.backdrop)
    see_through = np.isin(cells.pixels, clear)
    meant = table.ravel()[np.minimum(cells.pixels, table.size - 1)]
    warnings = []
    if (other := (shown != meant) & ~see_through & (cells.pixels < table.size)).any():
        place, at = cells.first(other)
        warnings.append(
            f"{place} has index {cells.pixels[at]}, the first of a palette, where the console shows #{shown[at]:06X}"
        )
    return cells._replace(pixels=np.where((indices == 0) & see_through.any(), CLEAR, shown)), result, warnings


def _palette_of_each(cells: Cells, settings: Settings) -> Values:
    """Colour 0 of any palette may stand for that of the cell's own, so the other pixels say which it is."""
    rows, indices = np.divmod(cells.pixels, settings.row)
    drawn = indices > 0
    chosen = np.where(drawn.any(axis=(1, 2)), np.where(drawn, rows, 0).max(axis=(1, 2)), rows[:, 0, 0])
    if settings.backdrop:
        chosen[~drawn.any(axis=(1, 2))] = 0
    if (beyond := (rows >= settings.max_palettes) & (drawn | (not settings.backdrop))).any():
        place, at = cells.first(beyond)
        raise LimitError(
            f"{place} has index {cells.pixels[at]}, and there is room for only "
            f"{settings.max_palettes * settings.row} colours"
        )
    if (mixed := drawn & (rows != chosen[:, None, None])).any():
        place, at = cells.first(mixed)
        raise DataError(
            f"{place} has index {cells.pixels[at]}, of palette {rows[at]}, but other "
            f"pixels of its {settings.cell_name} are of palette {chosen[at[0]]}; "
            "use one palette there, or let retropack choose the order"
        )
    return np.asarray(chosen)


def _own(pictures: Sequence[Picture], settings: Settings) -> tuple[list[Values], Pixels, list[int]]:
    """Each picture's indices, the palette that they have in common, and the indices that are transparent."""
    sheets = []
    palette = np.zeros((0, 3), np.uint8)
    settled: set[int] = set()
    clear: set[int] = set()
    for name, image in pictures:
        with naming(name):
            if image.mode != "P":
                raise DataError("the picture is not indexed, so it has no order to keep; save it as an indexed PNG")
            own, sheet = png.own_palette(image), np.asarray(image)
            transparent = np.unique(sheet[clear_or_solid(image, settings)[..., 3] == 0]).tolist()
            used = [index for index in png.used_indices(image) if index not in transparent]
            if moved := [index for index in transparent if index % settings.row]:
                x, y = indexing.first_of(sheet == moved[0])
                raise DataError(
                    f"pixel ({x}, {y}) is transparent with index {moved[0]}, but only a palette's first colour can be; "
                    "move that colour to index 0, or let retropack choose the order"
                )
            palette = np.concatenate([palette, own[len(palette) :]])
            differing = [index for index in used if index in settled and (palette[index] != own[index]).any()]
            if differing and settings.palette is None:
                raise DataError(f"index {differing[0]} has another colour than in the pictures before it")
            palette[used] = own[used]
            settled.update(used)
            clear.update(transparent)
            sheets.append(sheet.astype(np.int64))
    return sheets, palette, sorted(clear)


def _table(palette: Pixels, settings: Settings) -> Values:
    """As many rows of a palette as the console can use."""
    if not len(palette):
        raise DataError("the palette has no colours")
    numbers = rounded(to_numbers(palette), settings.colours)[: settings.max_palettes * settings.row]
    return np.pad(numbers, (0, -len(numbers) % settings.row), constant_values=UNUSED).reshape(-1, settings.row)


def _misfit(cells: Cells, cell: int, palettes: list[Slots], table: Values, settings: Settings) -> DataError:
    pixels = cells.pixels[cell]
    strange = ~np.isin(pixels, [colour for slots in palettes for colour in slots])
    if not strange.any():
        return DataError(
            f"the {settings.cell_name} at {cells.place(cell)} has {len(np.unique(pixels))} "
            f"colours that are in no one row of the palette; repaint it, {OR_REDUCE}"
        )
    x, y = indexing.first_of(strange)
    fault = f"not among the palette's first {table.size} colours"
    if pixels[y, x] in table[:, 0]:
        fault = "in the palette only at a place that is transparent"
    elif settings.palette is not None and len(settings.palette) <= table.size:
        fault = "not in the palette"
    return DataError(
        f"{cells.place(cell, x, y)} is #{pixels[y, x]:06X} on the console, which is {fault}; repaint it, {OR_REDUCE}"
    )
