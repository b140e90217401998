"""The flags that make a command write or read a PNG in place of raw bytes."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retropack.cli.console import read_input
from retropack.cli.params import PATH, F, number, stacked
from retropack.core.files import MAX_FILE, read_file
from retropack.graphics.layouts import LAYOUTS

if TYPE_CHECKING:
    from retropack.graphics.view import View

size_option = click.option("--size", type=number, metavar="N", help="Raw bytes, if the PNG has room for more.")


def drawing_options(function: F) -> F:
    return stacked(
        function,
        click.option("--layout", type=click.Choice(LAYOUTS), help="The raw side is a PNG of pixels in this layout."),
        click.option(
            "--width", type=number, metavar="N", help="Tiles across; by default, a number that leaves no gap."
        ),
        click.option("--tile", metavar="WxH", help="The size of a tile or frame, for layouts that are not planar."),
        click.option(
            "--palette", type=PATH, metavar="FILE", help="Console colours, a PNG, .pal, .gpl or .act; else greys."
        ),
        click.option("--palette-row", type=number, metavar="N", help="Which row of the palette to use."),
        click.option("--tiles", type=PATH, metavar="FILE", help="The data is a tilemap of these raw tiles."),
    )


def read_raw(name: str, view: "View | None", size: int | None, limit: int = MAX_FILE) -> tuple[bytes, tuple[str, ...]]:
    """An input's raw bytes, and warnings about how its picture was read."""
    if view is None:
        return read_input(name, limit), ()
    data = read_input(name)
    return view.read(data, size), view.doubts(data)


def take_view(flags: dict[str, Any], *files: str | None) -> "View | None":
    """Remove those flags from `flags`. `files` are the names on the raw side."""
    names = ("layout", "width", "tile", "palette", "palette_row", "tiles")
    values = layout, width, tile, palette, row, tiles = [flags.pop(name) for name in names]
    if layout is None:
        if any(value is not None for value in values):
            raise click.UsageError("say how the pixels are stored with --layout")
        if any(Path(name or "").suffix.lower() == ".png" for name in files):
            raise click.UsageError("a PNG needs --layout, to say how the console stores its pixels")
        return None
    from retropack.graphics.view import View

    return View(layout, width, tile, palette and read_file(palette), row or 0, tiles and read_file(tiles))
