"""Chooses colour 0 and fits the other colours into the console's palettes, or says why they do not fit."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from retropack.core.errors import LimitError
from retropack.graphics.converting.cells import OR_REDUCE, Cells, and_others
from retropack.graphics.converting.packing import Colours, Packer
from retropack.graphics.converting.rgb import CLEAR
from retropack.graphics.converting.settings import Settings
from retropack.graphics.indexing import KEY_COLOURS

# Tries of the search: to compare choices of colour 0, to improve the best of them, and before a picture is refused.
QUICK, THOROUGH, LAST = 6, 100, 200
FAR_OFF = 3  # from so many times the palettes that there are, taking them away one by one is too slow
NEAR_MISS = 2  # the last search is long only if at most so many palettes are missing


def zeros_for(cells: Cells, settings: Settings) -> list[int | None]:
    """What index 0 of every palette might be, the most natural first. None leaves it to each palette."""
    if is_reserved(cells, settings):
        return [CLEAR]
    # The backdrop takes no room, so the best one is that which the most kinds of cell have.
    widespread = Counter(colour for colours in dict.fromkeys(cells.colour_sets()) for colour in sorted(colours))
    zeros: list[int | None] = [colour for colour in KEY_COLOURS if colour in widespread]
    zeros += [cells.commonest()[0], *(colour for colour, _ in widespread.most_common(3))]
    if not settings.backdrop:
        zeros.append(None)
    elif settings.first_palette:  # the backdrop belongs to another picture's palette
        zeros.insert(0, CLEAR)
    return list(dict.fromkeys(zeros))


def packed(cells: Cells, zeros: list[int | None], settings: Settings) -> tuple[int | None, list[Colours]]:
    """The choice for index 0, and the other colours of each palette."""
    if zeros[0] == CLEAR and len(zeros) > 1:  # leaving index 0 unused is worth more than saving a palette
        try:
            return packed(cells, zeros[:1], settings)
        except LimitError:
            return packed(cells, zeros[1:], settings)
    sets, most = cells.colour_sets(), settings.max_palettes
    packers = {
        zero: Packer((colours - {zero} for colours in sets), settings.row - (zero is not None))
        for zero in _possible(cells, sets, zeros, settings)
    }
    _search(packers.values(), most)
    zero = min(packers, key=lambda zero: len(packers[zero]))
    if len(packers[zero]) > most:
        raise _too_many_palettes(cells, [colours - {zero} for colours in sets], packers[zero].palettes, settings)
    return zero, packers[zero].palettes


def _search(packers: Iterable[Packer], most: int) -> None:
    """Spends most of the effort on the best choice of colour 0, and more where it may save a refusal."""
    hopeful = [packer for packer in packers if packer.least <= most]
    for packer in hopeful:
        if len(packer) <= FAR_OFF * most or packer.reach(most, QUICK):
            packer.search(QUICK)
    for rank, packer in enumerate(sorted(hopeful, key=len)):
        if rank == 0 and len(packer) <= FAR_OFF * most:
            packer.search(THOROUGH)
        fewest = min(map(len, hopeful))
        if fewest > most:
            packer.reach(most, LAST if rank == 0 and fewest <= most + NEAR_MISS else LAST // 10)


def _possible(cells: Cells, sets: list[Colours], zeros: list[int | None], settings: Settings) -> list[int | None]:
    """Those choices for index 0 that plain counting does not rule out."""
    row, most = settings.row, settings.max_palettes
    what = settings.cell_name
    reserved = zeros == [CLEAR]
    beside = " beside the transparent one" if reserved else ""
    sizes = [len(colours - {CLEAR}) for colours in sets]
    if over := [cell for cell, size in enumerate(sizes) if size > row - reserved]:
        others = int(cells.counts[over].sum()) - 1
        raise LimitError(
            f"the {what} at {cells.place(over[0])} has {sizes[over[0]]} colours, and a palette holds "
            f"{row - reserved}{beside}{and_others(others, 'with too many')}; use fewer, {OR_REDUCE}"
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
        f"allowed; the first that is left out is the {settings.cell_name} at "
        f"{cells.place(left[0])}, of {sum(counts[cell] for cell in left):,} in all; {_advice(settings)}"
    )


def _advice(settings: Settings) -> str:
    more = settings.max_palettes + settings.first_palette < settings.entries.palettes
    return f"use fewer colours, {'allow more palettes, ' if more else ''}{OR_REDUCE}"


def is_reserved(cells: Cells, settings: Settings) -> bool:
    """Whether index 0 is for transparent pixels alone."""
    return settings.opaque or settings.key is not None or cells.has_clear
