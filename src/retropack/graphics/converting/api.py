"""`convert`: cuts pictures into cells, finds their palettes, and writes the console's bytes."""

from collections.abc import Sequence
from typing import Unpack, overload

from retropack.core.buffers import Buffer, as_view
from retropack.core.errors import OptionError
from retropack.graphics import png
from retropack.graphics.converting import cells as cutting
from retropack.graphics.converting import colouring, given, results
from retropack.graphics.converting.cells import Cells, Indexed, Picture, naming
from retropack.graphics.converting.results import Converted
from retropack.graphics.converting.settings import Keywords, Settings

__all__ = ["Converted", "convert", "convert_named"]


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
    made = []
    for name, image in pictures:
        with naming(name):
            if settings.layout.parts:
                made.append(results.of_colours(image, settings))
            else:
                made += _together([Picture("", image)], settings)
    return made


def _together(pictures: Sequence[Picture], settings: Settings) -> list[Converted]:
    """Converts pictures that have the same palettes."""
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
        return results.of_cells(cells, indexed, settings, warnings)
    made = []
    for name, grid in zip(cells.names, cells.grids, strict=True):
        first, numbers = cutting.distinct(grid.ravel())
        own = grid.ravel()[first]
        with naming(name):
            made += results.of_cells(
                Cells(cells.pixels[own], [numbers.reshape(grid.shape)], [""]),
                Indexed(indexed.palettes, indexed.rows[own], indexed.pixels[own]),
                settings,
                warnings,
            )
    return made
