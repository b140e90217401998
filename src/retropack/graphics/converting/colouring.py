"""Finds palettes for the cells, and turns their colours into indices."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from retropack.core.errors import LimitError
from retropack.graphics.colours import Values
from retropack.graphics.converting import quantising, sharing
from retropack.graphics.converting.cells import CLEAR, UNUSED, Cells, Indexed, to_parts
from retropack.graphics.converting.packing import Colours, Packer
from retropack.graphics.converting.settings import Settings
from retropack.graphics.converting.sharing import Look, Slots
from retropack.graphics.indexing import KEY_COLOURS

# Tries of the search: to compare choices of colour 0, to improve the best of them, and before a picture is refused.
QUICK, THOROUGH, LAST = 6, 100, 300
HOPELESS = 3  # no search is made if the greedy pass needs this many times the palettes that there are
OR_REDUCE = "or ask to reduce the picture"


def searched(cells: Cells, settings: Settings) -> tuple[Indexed, list[str]]:
    """The cells in as few palettes as can be found, and warnings."""
    if settings.sprite and not is_reserved(cells, settings):
        corner = cells.pixels[0, 0, 0]
        result, notes = searched(cells._replace(pixels=np.where(cells.pixels == corner, CLEAR, cells.pixels)), settings)
        result.palettes[:, 0] = corner
        return result, notes
    cells = _within_colours(cells, settings)
    zeros = _zeros(cells, settings)
    warnings = []
    try:
        zero, sets = _packed(cells, zeros, settings)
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
    palettes = sharing.arrange(sets, zero, looks, _commonest(cells), settings.row)
    if settings.layout.shades:
        palettes = [_by_shade(palettes[0], None if settings.mapped and zero != CLEAR else zero, settings.row)]
    elif settings.mapped and settings.max_palettes > 1:
        most_tiles = None if len(cells.grids) > 1 and settings.share != "tiles" else settings.max_tiles
        palettes = sharing.with_swaps(palettes, zero, looks, settings.max_palettes, most_tiles)
    table = np.full((len(palettes), settings.row), UNUSED)
    for row, slots in enumerate(palettes):
        table[row, list(slots.values())] = list(slots)
    return indexed(cells, table, palettes, looks), warnings


def is_reserved(cells: Cells, settings: Settings) -> bool:
    """Whether index 0 is for transparent pixels alone."""
    return settings.opaque or settings.key is not None or bool((cells.pixels == CLEAR).any())


def looks_of(cells: Cells, settings: Settings, palettes: int) -> list[Look]:
    """Patterns are of use only to a map with several palettes."""
    if settings.mapped and palettes > 1:
        return sharing.looks_of(cells.pixels, settings.entries)
    return [Look(colours) for colours in sets_of(cells)]


def sets_of(cells: Cells) -> list[Colours]:
    return list(map(frozenset, cells.pixels.reshape(len(cells.pixels), -1).tolist()))


def indexed(cells: Cells, table: Values, palettes: Sequence[Slots], looks: Sequence[Look]) -> Indexed:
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


def _commonest(cells: Cells) -> list[int]:
    found, counts = cells.histogram()
    return list(found[np.argsort(-counts, kind="stable")].tolist())


def _zeros(cells: Cells, settings: Settings) -> list[int | None]:
    """What index 0 of every palette might be, the most natural first. None leaves it to each palette."""
    if is_reserved(cells, settings):
        return [CLEAR]
    # The backdrop takes no room, so the best one is that which the most kinds of cell have.
    widespread = Counter(colour for colours in dict.fromkeys(sets_of(cells)) for colour in sorted(colours))
    zeros: list[int | None] = [colour for colour in KEY_COLOURS if colour in widespread]
    zeros += [_commonest(cells)[0], *(colour for colour, _ in widespread.most_common(3))]
    if not settings.backdrop:
        zeros.append(None)
    elif settings.first_palette:  # the backdrop belongs to another picture's palette
        zeros.insert(0, CLEAR)
    return list(dict.fromkeys(zeros))


def _packed(cells: Cells, zeros: list[int | None], settings: Settings) -> tuple[int | None, list[Colours]]:
    """The choice for index 0, and the other colours of each palette."""
    if zeros[0] == CLEAR and len(zeros) > 1:
        try:
            return _packed(cells, zeros[:1], settings)
        except LimitError:
            return _packed(cells, zeros[1:], settings)
    sets, most = sets_of(cells), settings.max_palettes
    packers = {}
    for zero in _possible(cells, sets, zeros, settings):
        packer = packers[zero] = Packer((colours - {zero} for colours in sets), settings.row - (zero is not None))
        if len(packer) <= HOPELESS * most and packer.least <= most:
            packer.search(QUICK)
    hopeful = [packer for packer in packers.values() if len(packer) <= HOPELESS * most and packer.least <= most]
    if hopeful:
        min(hopeful, key=len).search(THOROUGH)
    for packer in sorted(hopeful, key=len):
        if min(map(len, hopeful)) == most + 1:
            packer.search(LAST, most)
    zero = min(packers, key=lambda zero: len(packers[zero]))
    if len(packers[zero]) > most:
        raise _too_many_palettes(cells, [colours - {zero} for colours in sets], packers[zero].palettes, settings)
    return zero, packers[zero].palettes


def _possible(cells: Cells, sets: list[Colours], zeros: list[int | None], settings: Settings) -> list[int | None]:
    """Those choices for index 0 that plain counting does not rule out."""
    row, most = settings.row, settings.max_palettes
    what = "frame" if settings.sprite else "cell"
    reserved = zeros == [CLEAR]
    beside = " beside the transparent one" if reserved else ""
    sizes = [len(colours - {CLEAR}) for colours in sets]
    if over := [cell for cell, size in enumerate(sizes) if size > row - reserved]:
        others = int(cells.counts[over].sum()) - 1
        raise LimitError(
            f"the {what} at {cells.place(over[0])} has {sizes[over[0]]} colours, and a palette holds "
            f"{row - reserved}{beside}{f' ({others:,} more have too many)' if others else ''}; use fewer, {OR_REDUCE}"
        )
    count = len(frozenset().union(*sets) - {CLEAR})
    room = most * row if None in zeros else most * (row - 1) + (not reserved)
    if count > room:
        holders = "one palette holds" if most == 1 else f"{most} palettes hold"
        raise LimitError(
            f"there are {count:,} colours, {count - room:,} more than the {room} that {holders}{beside}; "
            f"{_advice(settings)}"
        )
    # A cell that fills a palette must have the colour at index 0.
    full = [cell for cell, colours in enumerate(sets) if len(colours) == row]
    if not full:
        return zeros
    common = sets[full[0]]
    for cell in full:
        common &= sets[cell]
        if not common and None not in zeros:
            raise LimitError(
                f"the {what} at {cells.place(cell)} has {row} colours, as has the one at {cells.place(full[0])}, but "
                f"all palettes share colour 0, and no colour is in every such {what}; use fewer, {OR_REDUCE}"
            )
    return [zero for zero in zeros if zero is None or zero in common] or list(sorted(common)[:3])


def _too_many_palettes(cells: Cells, sets: list[Colours], found: list[Colours], settings: Settings) -> LimitError:
    most = settings.max_palettes
    counts = cells.counts.tolist()
    users = [sum(n for colours, n in zip(sets, counts, strict=True) if colours <= palette) for palette in found]
    kept = [found[row] for row in np.argsort(np.negative(users), kind="stable")[:most]]
    left = [cell for cell, colours in enumerate(sets) if not any(colours <= palette for palette in kept)]
    return LimitError(
        f"the best packing that was found needs {len(found):,} palettes, {len(found) - most:,} more than the {most} "
        f"allowed; the first that is left out is the {'frame' if settings.sprite else 'cell'} at "
        f"{cells.place(left[0])}, of {sum(counts[cell] for cell in left):,} in all; {_advice(settings)}"
    )


def _advice(settings: Settings) -> str:
    more = settings.max_palettes + settings.first_palette < settings.entries.palettes
    return f"use fewer colours, {'allow more palettes, ' if more else ''}{OR_REDUCE}"


def _by_shade(slots: Slots, zero: int | None, size: int) -> Slots:
    """Lightest first. Each colour takes the nearest shade, unless two would then take the same."""
    others = [colour for colour in slots if colour != zero]
    darkness = 255 - to_parts(np.array(others, np.int64))[:, :3] @ np.array([299, 587, 114]) // 1000
    shades = (darkness * (size - 1) + 127) // 255
    first = int(zero is not None)
    if len(set(shades)) < len(others) or (shades < first).any():
        shades = darkness.argsort(kind="stable").argsort() + first
    return ({} if zero is None else {zero: 0}) | dict(zip(others, shades.tolist(), strict=True))
