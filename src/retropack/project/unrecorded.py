"""Finds what was painted on a picture of which the lock has no record, as in a folder of the first release.

Nothing says then which state of the assets the picture shows: the game's, today's, or one in between.
"""

from contextlib import suppress

import numpy as np

from retropack.core.errors import DataError, Error
from retropack.graphics import png, tilemaps
from retropack.graphics.painting.strokes import Comparison, Stroke, corner
from retropack.graphics.scenes import Mask, Stage
from retropack.project import lock
from retropack.project.folder import Folder

ADVICE = "if it is not painted on, delete it and extract again"


def strokes(state: Folder, file: str, data: bytes, first: Stage, now: Stage) -> list[Stroke]:
    """The cells that show neither the `first` state nor that of `now`."""
    picture = png.load(data)
    if picture.mode == "P" and any(np.array_equal(np.asarray(picture), stage.pixels()) for stage in (first, now)):
        return []
    try:
        comparison = Comparison(picture, first, now)
        doubtful = _edited_cells(first, now)
        if doubtful.any():
            with suppress(Error):
                comparison.painted &= Comparison(picture, now, first).painted
        doubtful &= comparison.painted
        # A picture that differs nearly everywhere may have been drawn under another manifest.
        if (doubtful.any() or comparison.painted.mean() > 0.5) and _is_as_written(state, file, data):
            return []
        if doubtful.any():
            y, x = np.argwhere(doubtful)[0].tolist()
            files = [state.file_of(name) for name in first.scene.assets if first.raws[name] != now.raws[name]]
            raise DataError(
                f"it and the edits in {' and '.join(files)} disagree about the cell at {corner(first, y, x)}"
            )
        return comparison.strokes()
    except DataError as error:
        if _is_as_written(state, file, data):
            return []
        raise DataError(f"{error}; {ADVICE}") from None


def _edited_cells(first: Stage, now: Stage) -> Mask:
    """The cells whose entry or tile differs between two states."""
    old, new = first.words(), now.words()
    if old.shape != new.shape:
        return np.ones(old.shape, bool)
    count = min(len(first.tiles), len(now.tiles))
    edited = np.flatnonzero((first.tiles[:count] != now.tiles[:count]).any(axis=(1, 2)))
    numbers = tilemaps.tile_numbers(old, first.entries)
    return np.asarray((old != new) | np.isin(numbers, edited) | (numbers >= count) & (numbers < len(now.tiles)))


def _is_as_written(state: Folder, file: str, data: bytes) -> bool:
    """Whether `extract` was the last to write a picture: it is no newer than the lock, and saved in our own way."""
    picture, record = png.load(data), state.path / lock.NAME
    return (
        record.exists()
        and state.inside(file).stat().st_mtime_ns <= record.stat().st_mtime_ns
        and picture.mode == "P"
        and png.write(np.asarray(picture), png.own_palette(picture)) == data
    )
