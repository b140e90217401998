"""Gets a picture's palette indices back, however an editor has saved it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retropack.core.errors import DataError
from retropack.graphics import colours, png
from retropack.graphics.colours import Pixels, to_numbers
from retropack.graphics.layouts import LAYOUTS

OWN_COLOURS = "for art in its own colours, save it as an indexed PNG and give that as the palette too"
KEY_COLOURS = (0xFF00FF, 0xF800F8)  # what artists paint for "nothing here"


class Palette(NamedTuple):
    """The colours that a picture is drawn in."""

    colours: Pixels
    kind: str | None = None  # the console's layout of colours; two that it shows alike are equal
    row: int = 256  # indices that are multiples of this all stand for the backdrop
    greys: bool = False  # no palette was asked for, and greys stand in for one

    def shown(self, rgb: Pixels) -> Pixels:
        return rgb if self.kind is None or self.greys else colours.as_shown(rgb, LAYOUTS[self.kind])


def kept_indices(picture: Image.Image, palette: Palette) -> Pixels | None:
    """The file's own indices, if each one in use still has its colour. What is transparent becomes index 0."""
    if picture.mode != "P":
        return None
    own, (pixels, opaque) = png.own_palette(picture), _own_indices(picture, palette.row)
    if opaque and opaque[-1] >= len(palette.colours):
        return None
    ours = palette.shown(palette.colours)
    # Editors often give the backdrop a key colour, which is then no other colour of the palette.
    if len(opaque) > 1 and opaque[0] == 0 and int(to_numbers(own[0])) in KEY_COLOURS:
        opaque = opaque if (ours == palette.shown(own[0])).all(axis=1).any() else opaque[1:]
    return pixels if (palette.shown(own[opaque]) == ours[opaque]).all() else None


def indices(picture: Image.Image, palette: Palette, original: Pixels | None = None) -> Pixels:
    """The picture in `palette`. `original`, the indices before the edit, tells equal colours apart where it can.

    If greys stand in for the palette, an indexed picture in colours of its own keeps its indices.
    """
    ours = palette.colours
    kept = kept_indices(picture, palette)
    if kept is not None:
        if original is None:
            return kept
        # An editor that merges equal colours drops the later ones from the end of the palette.
        merged = (original >= len(png.own_palette(picture))) & (ours[original] == ours[kept]).all(axis=2)
        return np.where(merged, original, kept)
    if palette.greys and picture.mode == "P" and not regreyed(picture, ours):
        return _in_own_colours(picture, palette, original)
    return _by_colour(png.rgba(picture), palette, original)


def within_rows(picture: Image.Image, tile: tuple[int, int], row: int) -> Image.Image:
    """A sheet may be saved with every row of a large palette. If each tile keeps to one row, drop the rows."""
    if picture.mode != "P" or png.used_indices(picture)[-1] < row or tile == (1, 1):
        return picture
    pixels, _ = _own_indices(picture, row)
    cells = pixels.reshape(-1, tile[1], picture.width // tile[0], tile[0]).astype(np.int16)
    drawn = cells % row > 0
    if (np.where(drawn, cells // row, -1).max(axis=(1, 3)) > np.where(drawn, cells // row, 256).min(axis=(1, 3))).any():
        return picture
    if not drawn[cells >= row].any():  # only the first colours of later rows, which is likelier a slip
        return picture
    plain = Image.fromarray((pixels % row).astype(np.uint8))
    plain.putpalette(bytes(part for index in range(row) for part in (index, 0, 255)))  # colours that are not greys
    return plain


def regreyed(picture: Image.Image, greys: Pixels) -> bool:
    """Whether an indexed picture holds our greys at other indices, and is not art with a palette of its own."""
    if picture.mode != "P":
        return False
    own, used = png.own_palette(picture), png.used_indices(picture)
    ours = np.isin(to_numbers(own[used]), to_numbers(greys))
    moved = int((ours & (own[used] != greys[np.minimum(used, len(greys) - 1)]).any(axis=1)).sum())
    if ours.all():  # a key colour among the unused entries gives black and white art away
        return moved > 0 and bool((own[: used[-1]] == own[: used[-1], :1]).all())
    return moved >= 4 and 2 * int(ours.sum()) > len(used)


def _own_indices(picture: Image.Image, row: int) -> tuple[Pixels, list[int]]:
    """An indexed picture's pixels with 0 for the transparent ones, and the indices in use that are not transparent."""
    used = png.used_indices(picture)
    key = picture.info.get("transparency", b"")
    clear = {key} if isinstance(key, int) else {index for index, alpha in enumerate(key) if not alpha}
    table = np.arange(256, dtype=np.uint8)
    table[[index for index in clear if index < 256 and index % row]] = 0
    return table[np.asarray(picture)], [index for index in used if index not in clear]


def _in_own_colours(picture: Image.Image, palette: Palette, original: Pixels | None) -> Pixels:
    kept, _ = _own_indices(picture, 256)
    if original is not None and _renumbered(original, kept):
        raise DataError(
            "this is the old picture with its colours numbered anew, as saving through RGB leaves it; "
            "use only the colours that it was drawn in, and give their palette if they were not greys"
        )
    if kept.max() >= (count := len(palette.colours)):
        x, y = first_of(kept >= count)
        raise DataError(f"pixel ({x}, {y}) has index {kept[y, x]}, and this layout has {count} colours")
    return kept


def _renumbered(old: Pixels, new: Pixels) -> bool:
    """Whether `new` is much the same picture with most indices changed, or with the unused ones squeezed out."""
    pairs = np.bincount(old.ravel().astype(np.intp) << 8 | new.ravel(), minlength=1 << 16).reshape(256, 256)
    used = np.flatnonzero(pairs.any(axis=1))
    whole = used[pairs[used].max(axis=1) >= 0.75 * pairs[used].sum(axis=1)]  # the indices that stayed together
    became = pairs[whole].argmax(axis=1)
    moved = int((became != whole).sum())
    squeezed = np.array_equal(became, np.arange(len(used)))
    return len(set(became)) == len(whole) > 1 and (2 * moved > len(used) or (moved > 0 and squeezed))


def _by_colour(rgba: Pixels, palette: Palette, original: Pixels | None) -> Pixels:
    """Exact colours are matched first, and then those that the console shows alike."""
    opaque = rgba[..., 3] == 255
    settled = rgba[..., 3] == 0
    result = np.zeros(opaque.shape, np.uint8)  # consoles leave index 0 transparent
    distinct = np.array([index for index in range(len(palette.colours)) if index % palette.row or not index], np.uint8)
    for look in (lambda rgb: rgb, palette.shown):
        keys, ours = to_numbers(look(rgba)), to_numbers(look(palette.colours))
        if original is not None:
            unchanged = opaque & ~settled & (ours[original] == keys)
            result[unchanged] = original[unchanged]
            settled |= unchanged
        known, first, counts = np.unique(ours[distinct], return_index=True, return_counts=True)
        place = np.searchsorted(known, keys).clip(max=len(known) - 1).astype(np.uint8)
        found = opaque & ~settled & (known[place] == keys) & (counts == 1)[place]
        result[found] = distinct[first][place[found]]
        settled |= found
        if settled.all():
            return result
    x, y = first_of(~settled)
    colour, candidates = int(to_numbers(rgba[y, x])), distinct[ours[distinct] == keys[y, x]]
    if not opaque[y, x]:
        fault = "but partly transparent, which the console cannot show"
    elif len(candidates):
        fault = f"the colour of both index {candidates[0]} and index {candidates[1]}; save it as an indexed PNG"
    elif palette.greys:
        fault = f"which is none of the {min(palette.row, len(ours))} greys that stand in for a palette; {OWN_COLOURS}"
    else:
        fault = "which is not in the palette"
    advice = "; if it stands for transparency, make it transparent" if colour in KEY_COLOURS else ""
    raise DataError(f"pixel ({x}, {y}) is #{colour:06X}, {fault}{advice}")


def first_of(mask: NDArray[np.bool_]) -> tuple[int, int]:
    """The x and y of the first pixel that is set."""
    y, x = divmod(int(mask.argmax()), mask.shape[1])
    return x, y
