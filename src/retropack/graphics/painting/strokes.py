"""Finds the cells of a scene's picture that were painted, and the palette row and pixels that each now needs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retropack.core.errors import DataError
from retropack.graphics import indexing, png, tiles
from retropack.graphics.colours import Pixels
from retropack.graphics.indexing import Palette
from retropack.graphics.scenes import Mask, Stage

Keys = NDArray[np.uint32]  # colours as 0xRRGGBB

SHIFTS = np.array([16, 8, 0], np.uint32)
CLEAR = 1 << 24  # the key of a transparent pixel


class Reading(NamedTuple):
    """One way to draw a cell. `alike` gives each index of the row the first one that would do as well."""

    row: int
    pixels: Pixels
    alike: Pixels

    def drawn_by(self, cell: Pixels) -> bool:
        """`cell` counts its indices from the start of the whole palette."""
        size = len(self.alike)
        return int(cell.flat[0]) // size == self.row and bool(
            (self.alike[cell & size - 1] == self.alike[self.pixels]).all()
        )


class Stroke(NamedTuple):
    """A painted cell, by its place in the grid. Equal colours may leave several readings, and the best is first."""

    y: int
    x: int
    readings: list[Reading]


def corner(stage: Stage, y: int, x: int) -> str:
    """A cell's place as a paint program shows it."""
    return f"pixel ({x * stage.layout.tile[0]}, {y * stage.layout.tile[1]})"


class Comparison:
    """A picture beside the scene that it was drawn from. `painted` is the grid of the cells that differ.

    `newer` is the scene in its colours of today, which may be used too.
    """

    def __init__(self, picture: Image.Image, drawn: Stage, newer: Stage) -> None:
        self.stage = drawn
        self.size = 1 << drawn.layout.bits  # of a palette row
        self.backdrop = drawn.scene.colour_0 != "own"
        self.before = before = drawn.pixels()
        if picture.size != before.shape[::-1]:
            raise DataError(
                f"the picture is {picture.width}x{picture.height}, and {before.shape[1]}x{before.shape[0]} is expected"
            )
        greys = not drawn.scene.palettes
        self.palette = Palette(drawn.palette, drawn.layout.colours, self.size if self.backdrop else 256, greys)
        self.old_keys, self.new_keys = (self._snapped(_keys(stage.palette)) for stage in (drawn, newer))
        self.indices = self._own_indices(picture, newer.palette)
        if self.indices is None:
            self.keys = self._colour_keys(picture)
            differ = (self.keys != self.old_keys[before]) & (self.keys != self.new_keys[before])
            differ &= (self.keys != CLEAR) | (before & self.size - 1 > 0)
        else:
            plain = np.arange(256, dtype=np.uint8)
            plain[:: self.palette.row] = 0
            differ = plain[self.indices] != plain[before]
        width, height = drawn.layout.tile
        self.painted: Mask = (
            tiles.from_sheet(differ, (width, height)).any(axis=(1, 2)).reshape(-1, picture.width // width)
        )

    def strokes(self) -> list[Stroke]:
        width, height = self.stage.layout.tile
        known: dict[bytes, list[Reading]] = {}
        strokes = []
        for y, x in np.argwhere(self.painted).tolist():
            box = np.s_[y * height : (y + 1) * height, x * width : (x + 1) * width]
            cell, old = (self.keys if self.indices is None else self.indices)[box], self.before[box]
            key = cell.tobytes() + old.tobytes()
            if key not in known:
                known[key] = self._readings(cell, old, y, x)
            strokes.append(Stroke(y, x, known[key]))
        return strokes

    def _own_indices(self, picture: Image.Image, newer: Pixels) -> Pixels | None:
        """The file's indices, if they still mean what they did."""
        if picture.mode != "P":
            return None
        kept = indexing.kept_indices(picture, self.palette)
        if kept is None:
            kept = indexing.kept_indices(picture, self.palette._replace(colours=newer))
        if kept is None:
            is_art = self.palette.greys and not indexing.regreyed(picture, self.palette.colours)
            return indexing.indices(picture, self.palette, self.before) if is_art else None
        # An editor that merges equal colours leaves no pixel at the index that it has dropped.
        dropped = np.ones(256, bool)
        dropped[png.used_indices(picture)] = False
        merged = dropped[self.before]
        merged[merged] = self.old_keys[self.before[merged]] == self.old_keys[kept[merged]]
        return np.where(merged, self.before, kept)

    def _colour_keys(self, picture: Image.Image) -> Keys:
        rgba = png.rgba(picture)
        alpha = rgba[..., 3]
        if (partial := (alpha > 0) & (alpha < 255)).any():
            x, y = indexing.first_of(partial)
            raise DataError(f"pixel ({x}, {y}) is partly transparent, which the console cannot show")
        self.rgba = rgba
        keys = _keys(rgba)
        odd = keys != self.old_keys[self.before]
        keys[odd] = self._snapped(keys[odd])
        keys[alpha == 0] = CLEAR
        return keys

    def _snapped(self, keys: Keys) -> Keys:
        """Colours that the console shows alike get one key. The greys that stand in for colours keep their own."""
        distinct, places = np.unique(keys, return_inverse=True)
        rgb = (distinct[:, None] >> SHIFTS).astype(np.uint8)
        stand_in = np.isin(distinct, _keys(self.stage.palette[~self.stage.given]))
        return np.where(stand_in, distinct, _keys(self.palette.shown(rgb)))[places]

    def _readings(self, cell: Keys | Pixels, old: Pixels, y: int, x: int) -> list[Reading]:
        size = self.size
        old_row = int(old.flat[0]) // size
        if self.indices is not None:
            pixels = (cell & size - 1).astype(np.uint8)
            rows = {index // size for index in np.unique(cell[pixels > 0] if self.backdrop else cell).tolist()}
            if len(rows) < 2:
                return [Reading(rows.pop() if rows else old_row, pixels, np.arange(size, dtype=np.uint8))]
            cell = np.where((pixels == 0) & self.backdrop, CLEAR, self.old_keys[cell]).astype(np.uint32)
        keys = np.asarray(cell, np.uint32)
        others = [row for row in range(self.stage.entries.palettes) if row != old_row and not self.palette.greys]
        tries = [(row, self._in_row(keys, old, row)) for row in (old_row, *others)]
        readings = [
            Reading(row, pixels.astype(np.uint8), self._alike(row)) for row, pixels in tries if pixels.min() >= 0
        ]
        if not readings:
            raise self._refusal(keys, [(row, pixels < 0) for row, pixels in tries], y, x)
        return readings

    def _in_row(self, keys: Keys, old: Pixels, row: int) -> NDArray[np.int16]:
        """Each pixel's index within a row of the palette, or -1 if the row lacks its colour."""
        first, low = row * self.size, old & self.size - 1
        # Where a row has the backdrop's colour once more, a cell that was solid stays solid.
        order = np.roll(np.arange(self.size), -1 if self.backdrop and low.all() else 0)
        pixels = np.where(keys == CLEAR, 0, -1).astype(np.int16)
        for palette in (self.new_keys, self.old_keys):  # the colours as drawn have the last word
            colours = palette[first : first + self.size]
            equal = keys[..., None] == colours[order]
            pixels = np.where(equal.any(axis=2), order[equal.argmax(axis=2)], pixels)
            pixels = np.where(colours[low] == keys, low, pixels)
        return pixels

    def _alike(self, row: int) -> Pixels:
        colours = self.old_keys[row * self.size : (row + 1) * self.size]
        return np.asarray((colours[:, None] == colours).argmax(axis=1), np.uint8)

    def _refusal(self, keys: Keys, lacking: list[tuple[int, Mask]], y: int, x: int) -> DataError:
        foreign = np.logical_and.reduce([missing for _, missing in lacking])
        row, missing = min(lacking, key=lambda pair: int(pair[1].sum()))
        left, top = indexing.first_of(foreign if foreign.any() else missing)
        left, top = left + x * keys.shape[1], top + y * keys.shape[0]
        rgb = self.rgba[top, left] if self.indices is None else self.stage.palette[self.indices[top, left]]
        pixel = f"pixel ({left}, {top}) is #{int(_keys(rgb)):06X}"
        if self.palette.greys:
            return DataError(f"{pixel}, which is none of the greys that stand in for a palette; give the scene one")
        if foreign.any():
            return DataError(f"{pixel}, which is not in the palette; colours are changed in the palette's own file")
        return DataError(
            f"the cell at {corner(self.stage, y, x)} mixes colours of two palette rows, and can show only one: "
            f"row {row} has most of them, but {pixel}"
        )


def _keys(colours: Pixels) -> Keys:
    return np.asarray(colours[..., :3] @ (np.uint32(1) << SHIFTS), np.uint32)
