"""The flags that make a command write or read a PNG in place of raw bytes."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from retropack.cli.console import read_input
from retropack.cli.params import PATH, F, Names, number, stacked
from retropack.core.files import MAX_FILE, read_file
from retropack.core.numbers import parse_number
from retropack.graphics.layouts import LAYOUTS

if TYPE_CHECKING:
    from retropack.graphics.view import View

LAYOUT = Names("layouts", LAYOUTS, "--help lists the layouts.")

size_option = click.option(
    "--size",
    type=number,
    metavar="N",
    help="Raw bytes, if the PNG has room for more or the format does not store them.",
)


def drawing_options(function: F) -> F:
    return stacked(
        function,
        click.option(
            "--layout",
            type=LAYOUT,
            metavar="NAME",
            help=f"The raw side is a PNG of pixels in this layout: {', '.join(LAYOUTS)}.",
        ),
        click.option(
            "--width", type=number, metavar="N", help="Tiles across; by default, a number that leaves no gap."
        ),
        click.option("--tile", metavar="WxH", help="The size of a frame; WxH/8x8 for a sprite made of tiles."),
        click.option(
            "--palette", metavar="FILE", help="A palette file or PNG, or its offset or address in the ROM; else greys."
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


class Look(NamedTuple):
    """What those flags say."""

    layout: str
    width: int | None
    tile: str | None
    palette: str | None
    palette_row: int | None
    tiles: Path | None

    @classmethod
    def take(cls, flags: dict[str, Any], *files: str | None) -> "Look | None":
        """Remove the flags from `flags`. `files` are the names on the raw side."""
        values = [flags.pop(name) for name in cls._fields]
        if values[0] is not None:
            return cls(*values)
        if any(value is not None for value in values):
            raise click.UsageError("say how the pixels are stored with --layout")
        if any(Path(name or "").suffix.lower() == ".png" for name in files):
            raise click.UsageError("a PNG needs --layout, to say how the console stores its pixels")
        return None

    @property
    def files(self) -> list[Path]:
        return [Path(name) for name in (self.palette, self.tiles) if name]

    def view(self, rom: bytes | None = None, kind: str | None = None) -> "View":
        """`rom` is the image in which a palette that is given as a number lies, and `kind` its kind."""
        from retropack.graphics.tiles import tile_bytes
        from retropack.graphics.view import View

        palette, colours, place = None, None, self._palette_place()
        if rom is not None and place is not None and (colours := LAYOUTS[self.layout].colours):
            from retropack.platforms.image import Image

            palette = Image(rom, kind).colours_at(place, tile_bytes(LAYOUTS[colours]))
        elif rom is None and place is not None:
            raise click.UsageError(f"there is no ROM here to find {self.palette} in; give --palette a file or a PNG")
        elif self.palette is not None:
            palette = read_file(Path(self.palette))
        tiles = read_file(self.tiles) if self.tiles else None
        return View(self.layout, self.width, self.tile, palette, self.palette_row or 0, tiles, colours)

    def _palette_place(self) -> int | None:
        """The number that was given as the palette. A file of that name comes first."""
        if self.palette is None or Path(self.palette).exists():
            return None
        try:
            parse_number(self.palette)
        except ValueError:
            return None
        return number(self.palette)


def files_read(look: Look | None, flags: dict[str, Any]) -> list[Path]:
    """The files that the drawing flags and a format's flags name."""
    return [*(look.files if look else ()), *(value for value in flags.values() if isinstance(value, Path))]
