"""`convert`: cuts pictures into cells, finds their palettes, and writes the console's bytes."""

from collections.abc import Sequence
from typing import NamedTuple, Unpack, overload

import numpy as np

from retropack.core.buffers import Buffer, as_view
from retropack.core.errors import LimitError, OptionError
from retropack.graphics import colours, png, tilemaps
from retropack.graphics import tiles as sheets
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.converting import cells as cutting
from retropack.graphics.converting import colouring, given, thinning, tileset
from retropack.graphics.converting.cells import CLEAR, Cells, Indexed, Picture, naming, stored, to_parts
from retropack.graphics.converting.settings import Keywords, Settings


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


@overload
def convert(pictures: Buffer, layout: str, **options: Unpack[Keywords]) -> Converted: ...
@overload
def convert(pictures: list[Buffer] | list[bytes], layout: str, **options: Unpack[Keywords]) -> list[Converted]: ...
def convert(
    pictures: Buffer | list[Buffer] | list[bytes], layout: str, **options: Unpack[Keywords]
) -> Converted | list[Converted]:
    """Turn a PNG into tiles, a map and palettes; or a list of them, which may `share` these. See docs/convert.md."""
    settings = Settings(layout, options)
    if not isinstance(pictures, list | tuple):
        return convert_named([("", pictures)], settings)[0]
    if not pictures:
        raise OptionError("there are no pictures to convert")
    return convert_named([(f"picture {number}", data) for number, data in enumerate(pictures, 1)], settings)


def convert_named(files: Sequence[tuple[str, Buffer]], settings: Settings) -> list[Converted]:
    """Errors say which picture is meant by the name beside it."""
    pictures = []
    for name, data in files:
        with naming(name):
            pictures.append(Picture(name, png.load(bytes(as_view(data, "a picture")))))
    if settings.share and len(pictures) > 1:
        return _together(pictures, settings)
    results = []
    for name, image in pictures:
        with naming(name):
            alone = Picture("", image)
            results += [_direct(alone, settings)] if settings.layout.parts else _together([alone], settings)
    return results


def _together(pictures: Sequence[Picture], settings: Settings) -> list[Converted]:
    """Pictures with the same palettes."""
    if settings.keep_order:
        cells, indexed, warnings = given.kept(pictures, settings)
    else:
        cells, warnings = cutting.read(pictures, settings)
        if settings.palette is None:
            indexed, more = colouring.searched(cells, settings)
            warnings += more
        else:
            indexed = given.matched(cells, settings.palette, settings)
    if settings.share == "tiles" or len(pictures) == 1:
        return _written(cells, indexed, settings, warnings)
    results = []
    for name, grid in zip(cells.names, cells.grids, strict=True):
        first, numbers = cutting.distinct(grid.ravel())
        own = grid.ravel()[first]
        with naming(name):
            results += _written(
                Cells(cells.pixels[own], [numbers.reshape(grid.shape)], [""]),
                Indexed(indexed.palettes, indexed.rows[own], indexed.pixels[own]),
                settings,
                warnings,
            )
    return results


def _written(cells: Cells, indexed: Indexed, settings: Settings, warnings: list[str]) -> list[Converted]:
    """Pictures with the same tiles too."""
    if settings.mapped:
        indexed, found = _within_tiles(cells, indexed, settings)
        if not settings.keep_order:
            found = tileset.ordered(found, indexed.rows, cells.grids, settings)
        tiles = sheets.pack(found.tiles, settings.layout)
        maps = [tileset.map_of(found, indexed.rows, grid, settings) for grid in cells.grids]
    else:
        order = cells.grids[0].ravel()
        tiles = _frames(indexed.pixels[order], settings)
        several = settings.sprite and (indexed.rows.any() or (settings.palettes_asked and settings.max_palettes > 1))
        maps = [bytes((indexed.rows[order] + settings.first_palette).tolist()) if several else b""]

    parts = to_parts(indexed.palettes)
    parts[indexed.palettes == CLEAR, :3] = to_parts(np.array(settings.key or 0))[:3]
    drawn = _drawn(cells, indexed, settings)
    see_through = settings.backdrop and (drawn[indexed.pixels == 0] != CLEAR).any()
    solid = (cells.pixels != CLEAR) | (drawn != CLEAR)
    changes = ((to_parts(cells.pixels)[..., :3].astype(np.int32) - to_parts(drawn)[..., :3]) ** 2).sum(axis=(1, 2, 3))
    results = []
    for grid, entries in zip(cells.grids, maps, strict=True):
        low, high = (entries[::2], entries[1::2])[:: -1 if settings.entries.big_endian else 1]
        results.append(
            Converted(
                tiles=tiles,
                map=low if settings.split_map else entries,
                palette=sheets.from_values(stored(parts.reshape(-1, 4), settings.colours), settings.colours),
                attributes=high if settings.split_map else b"",
                width=grid.shape[1] * settings.layout.tile[0],
                height=grid.shape[0] * settings.layout.tile[1],
                tile_count=0 if settings.bitmap else len(tiles) // (8 * settings.layout.bits),
                palette_count=len(indexed.palettes),
                backdrop=f"#{indexed.palettes[0, 0]:06X}" if see_through else None,
                error=float(changes[grid].sum() / max(1, 3 * solid.sum(axis=(1, 2))[grid].sum())) ** 0.5,
                preview=png.write(sheets.to_sheet(to_parts(drawn)[grid.ravel()], grid.shape[1]))
                if settings.preview
                else None,
                warnings=tuple(warnings),
            )
        )
    return results


def _drawn(cells: Cells, indexed: Indexed, settings: Settings) -> Values:
    """The cells' colours on the console. Where pictures have transparency, that is what index 0 shows."""
    drawn = indexed.drawn(settings.backdrop)
    return np.where(indexed.pixels == 0, CLEAR, drawn) if (cells.pixels == CLEAR).any() else drawn


def _within_tiles(cells: Cells, indexed: Indexed, settings: Settings) -> tuple[Indexed, tileset.TileSet]:
    found = tileset.merged(indexed.pixels, settings.entries)
    count, most = len(found.tiles), settings.max_tiles
    if most is None or count <= most:
        return indexed, found
    if not settings.reduce:
        raise LimitError(
            f"there are {count:,} different tiles, {count - most:,} more than the {most:,} allowed; the first that "
            f"does not fit is at {cells.place(int((found.numbers == most).argmax()))}; "
            f"repeat more of them, {colouring.OR_REDUCE}",
            (count - most) * sheets.tile_bytes(settings.layout),
        )
    drawn = _drawn(cells, indexed, settings)
    sources, flips = thinning.stand_ins(cells.pixels, drawn, cells.counts, found, most, settings.entries)
    pixels = indexed.pixels[sources]
    for way, bits in tilemaps.flipped(pixels.copy(), settings.entries):
        pixels[flips == bits] = way[flips == bits]
    return Indexed(indexed.palettes, indexed.rows[sources], pixels), tileset.merged(pixels, settings.entries)


def _frames(frames: Pixels, settings: Settings) -> bytes:
    """A sprite's frames or a bitmap's pixels, as video memory holds them."""
    layout = settings.layout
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


def _direct(picture: Picture, settings: Settings) -> Converted:
    """A bitmap whose pixels are colours."""
    width, height = picture.image.size
    cutting.check_shape(width, height, settings)
    rgba = png.rgba(picture.image).reshape(-1, 4).copy()
    keyed, warnings = cutting.without_key(cutting.to_numbers(rgba), settings)
    if len(settings.layout.parts) == 3:  # without alpha, a program can only test for the transparent colour
        rgba[rgba[:, 3] == 0] = to_parts(np.array(settings.key or 0))
    rgba[keyed == CLEAR, 3] = 0
    values = stored(rgba, settings.layout)
    preview = None
    if settings.preview:
        preview = png.write(colours.to_rgb(values, settings.layout).reshape(height, width, -1))
    pixels = sheets.from_values(values, settings.layout)
    return Converted(pixels, b"", b"", b"", width, height, 0, 0, None, 0.0, preview, tuple(warnings))
