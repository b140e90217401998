"""Writes PNGs, and gets indices back from them however an editor has saved them."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, PngImagePlugin

from retropack.core.errors import DataError, LimitError
from retropack.graphics.layouts import MAX_PIXELS
from retropack.graphics.zx_screen import Pixels

SIGNATURE = b"\x89PNG\r\n\x1a\n"
OWN_COLOURS = "for art in its own colours, save it as an indexed PNG and give that as the palette too"


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise LimitError(f"a picture of {width:,}x{height:,} is over the limit of {MAX_PIXELS:,} pixels")


def write(pixels: Pixels, palette: Pixels | None = None) -> bytes:
    """Indices with their palette, or RGB."""
    picture = Image.fromarray(np.ascontiguousarray(pixels))
    if palette is not None:
        picture.putpalette(palette.tobytes())
    out = io.BytesIO()
    picture.save(out, "PNG")
    return out.getvalue()


def load(data: bytes) -> Image.Image:
    if not data.startswith(SIGNATURE):
        raise DataError("this is not a PNG file; save the picture as one")
    try:
        picture: Image.Image = PngImagePlugin.PngImageFile(io.BytesIO(data))
        check_size(*picture.size)
        picture.load()
    except LimitError:
        raise
    except (OSError, SyntaxError, ValueError, EOFError, struct.error, zlib.error) as error:
        raise DataError(f"the PNG is damaged: {error}") from None
    return narrow_greys(picture)


def narrow_greys(picture: Image.Image) -> Image.Image:
    """Scale 16-bit greys to 8 bits, where Pillow would clip them. Any other picture is left as it is."""
    return Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8)) if picture.mode[0] == "I" else picture


def rgb(picture: Image.Image) -> Pixels:
    return np.asarray(picture.convert("RGBA"))[..., :3]


def palette_of(data: bytes) -> Pixels:
    """An indexed picture's palette, or the pixels of any other."""
    picture = load(data)
    return _own_palette(picture) if picture.mode == "P" else rgb(picture).reshape(-1, 3)


def kept_indices(picture: Image.Image, palette: Pixels) -> Pixels | None:
    """The file's own indices, if each one in use still has its colour."""
    if picture.mode != "P":
        return None
    own, used = _own_palette(picture), _used(picture)
    same = used[-1] < min(len(own), len(palette)) and (own[used] == palette[used]).all()
    return np.asarray(picture) if same else None


def indices(
    picture: Image.Image, palette: Pixels, original: Pixels | None = None, greys: bool = False, row: int = 256
) -> Pixels:
    """The picture in `palette`. `original`, the indices before the edit, tells equal colours apart where it can.

    With `greys`, no palette was asked for, so an indexed picture in colours of its own keeps its indices.
    Indices that are multiples of `row` all stand for the backdrop.
    """
    kept = kept_indices(picture, palette)
    if kept is not None:
        if original is None:
            return kept
        # An editor that merges equal colours drops the later ones from the end of the palette.
        merged = (original >= len(_own_palette(picture))) & (palette[original] == palette[kept]).all(axis=2)
        return np.where(merged, original, kept)
    if greys and picture.mode == "P" and not regreyed(picture, palette):
        kept = np.asarray(picture)
        if original is not None and _renumbered(original, kept):
            raise DataError(
                "this is the old picture with its colours numbered anew, as saving through RGB leaves it; "
                "use only the colours that it was drawn in, and give their palette if they were not greys"
            )
        if kept.max() >= len(palette):
            x, y = _first(kept >= len(palette))
            raise DataError(f"pixel ({x}, {y}) has index {kept[y, x]}, and this layout has {len(palette)} colours")
        return kept
    foreign = f"which is none of the {min(row, len(palette))} greys that stand in for a palette; {OWN_COLOURS}"
    rgba = np.asarray(picture.convert("RGBA"))
    return _by_colour(rgba, palette, original, row, foreign if greys else "which is not in the palette")


def regreyed(picture: Image.Image, greys: Pixels) -> bool:
    """Whether an indexed picture holds our greys at other indices, and is not art with a palette of its own."""
    if picture.mode != "P":
        return False
    own, used = _own_palette(picture), _used(picture)
    ours = np.isin(_keys(own[used]), _keys(greys))
    moved = int((ours & (own[used] != greys[np.minimum(used, len(greys) - 1)]).any(axis=1)).sum())
    if ours.all():  # a key colour among the unused entries gives black and white art away
        return moved > 0 and bool((own[: used[-1]] == own[: used[-1], :1]).all())
    return moved >= 4 and 2 * int(ours.sum()) > len(used)


def _renumbered(old: Pixels, new: Pixels) -> bool:
    """Whether `new` is much the same picture with most indices changed, or with the unused ones squeezed out."""
    pairs = np.bincount(old.ravel().astype(np.intp) << 8 | new.ravel(), minlength=1 << 16).reshape(256, 256)
    used = np.flatnonzero(pairs.any(axis=1))
    whole = used[pairs[used].max(axis=1) >= 0.75 * pairs[used].sum(axis=1)]  # the indices that stayed together
    became = pairs[whole].argmax(axis=1)
    moved = int((became != whole).sum())
    squeezed = np.array_equal(became, np.arange(len(used)))
    return len(set(became)) == len(whole) > 1 and (2 * moved > len(used) or (moved > 0 and squeezed))


def _by_colour(rgba: Pixels, palette: Pixels, original: Pixels | None, row: int, foreign: str) -> Pixels:
    keys, ours = _keys(rgba), _keys(palette)
    distinct = np.array([index for index in range(len(palette)) if index % row or not index], np.uint8)
    known, first, counts = np.unique(ours[distinct], return_index=True, return_counts=True)
    place = np.searchsorted(known, keys).clip(max=len(known) - 1).astype(np.uint8)
    opaque, clear = rgba[..., 3] == 255, rgba[..., 3] == 0
    result = distinct[first][place]
    settled = opaque & (known[place] == keys) & (counts == 1)[place]
    if original is not None:
        unchanged = opaque & (ours[original] == keys)
        result[unchanged] = original[unchanged]
        settled |= unchanged
    result[clear] = 0  # which consoles leave transparent
    if not (settled | clear).all():
        x, y = _first(~(settled | clear))
        candidates = distinct[ours[distinct] == keys[y, x]]
        fault = foreign
        if not opaque[y, x]:
            fault = "but partly transparent, which the console cannot show"
        elif len(candidates):
            fault = f"the colour of both index {candidates[0]} and index {candidates[1]}; save it as an indexed PNG"
        raise DataError(f"pixel ({x}, {y}) is #{keys[y, x]:06X}, {fault}")
    return result


def _own_palette(picture: Image.Image) -> Pixels:
    """Padded with black, if the file uses indices that it has no colours for."""
    colours = np.array(picture.getpalette() or [], np.uint8).reshape(-1, 3)
    return np.pad(colours, ((0, max(0, _used(picture)[-1] + 1 - len(colours))), (0, 0)))


def _used(picture: Image.Image) -> list[int]:
    return [index for index, count in enumerate(picture.histogram()) if count]


def _keys(colours: Pixels) -> np.ndarray[tuple[int, ...], np.dtype[np.uint32]]:
    red, green, blue = (colours[..., part].astype(np.uint32) for part in range(3))
    return np.asarray(red << 16 | green << 8 | blue, np.uint32)


def _first(mask: np.ndarray[tuple[int, ...], np.dtype[np.bool_]]) -> tuple[int, int]:
    y, x = divmod(int(mask.argmax()), mask.shape[1])
    return x, y
