"""Raw bytes to a PNG and back, for every layout."""

from typing import Any

from retropack.core.buffers import Bytes, as_view
from retropack.core.errors import DataError, OptionError
from retropack.core.numbers import whole
from retropack.graphics import palettes, png, tilemaps, zx_picture
from retropack.graphics import tiles as sheets
from retropack.graphics.layouts import layout_named
from retropack.graphics.zx_screen import Pixels


def to_png(
    data: Any,
    layout: str,
    *,
    width: int | None = None,
    tile: str | None = None,
    palette: Any = None,
    palette_row: int = 0,
    tiles: Any = None,
) -> bytes:
    """Draw raw bytes, `width` tiles across; by default, as many as leave no gap. Greys stand in for a `palette`.

    `tile` is a size such as "16x16". With `tiles`, which are in `layout`, the data is a tilemap of them.
    """
    return View(layout, width, tile, palette, palette_row, tiles).draw(as_view(data))


def from_png(
    data: Any,
    layout: str,
    *,
    width: int | None = None,
    tile: str | None = None,
    palette: Any = None,
    palette_row: int = 0,
    tiles: Any = None,
    size: int | None = None,
    original: Any = None,
) -> bytes:
    """The reverse of to_png. `size` is the number of bytes, if the picture has room for more.

    `original`, the bytes before the edit, gives the size and settles what the colours alone leave open.
    """
    view = View(layout, width, tile, palette, palette_row, tiles)
    return view.read(bytes(as_view(data)), size, None if original is None else as_view(original))


class View:
    """One way to look at bytes."""

    def __init__(
        self,
        name: str,
        width: int | None,
        tile: str | None,
        palette: Any,
        palette_row: int,
        tiles: Any,
        kind: str | None = None,
    ) -> None:
        """`kind` is the palette's layout, if not the one that goes with these pixels."""
        self.name = name
        self.layout = layout = layout_named(name, tile)
        self.width = width
        for what, value, least in (("width", 1 if width is None else width, 1), ("palette row", palette_row, 0)):
            whole(what, value, least)
        if layout.colours is None and (palette is not None or tiles is not None):
            raise OptionError(f"the layout {name} has colours of its own, and takes no palette or tiles")
        self.tiles = None if tiles is None else sheets.unpack(as_view(tiles, "tiles"), layout)
        self.unit = sheets.tile_bytes(layout) if tiles is None else 2  # bytes that a cell of the picture stands for
        self.greys = palette is None
        self.palette = None
        if layout.colours:
            colours = (
                None if palette is None else palettes.read_palette(as_view(palette, "palette"), kind or layout.colours)
            )
            rows = 1 if tiles is None else tilemaps.fields(layout).palettes
            self.palette = palettes.fitted(colours, layout.bits, rows << layout.bits, palette_row)
            self.palette[:: 1 << layout.bits] = self.palette[0]  # the backdrop shows through colour 0 of each row

    def across(self, size: int) -> int:
        return self.width or sheets.full_width(self._count(size), self.layout.across if self.tiles is None else 32)

    def spare(self, size: int) -> int:
        """How many more bytes the picture of `size` bytes has room for."""
        return 0 if self.name == "zx" else -size % (self.across(size) * self.unit)

    def draw(self, raw: Bytes) -> bytes:
        if self.name == "zx":
            return zx_picture.to_png(raw)
        if not len(raw):
            raise DataError("there is no data to draw")
        png.check_size(*self._shape(len(raw), self.across(len(raw))))
        return png.write(sheets.to_sheet(self._cells(raw), self.across(len(raw))), self.palette)

    def read(self, data: bytes, size: int | None = None, original: Bytes | None = None) -> bytes:
        picture = png.load(data)
        width, height = self.layout.tile
        across = self.width or max(1, picture.width // width)
        size = len(original) if size is None and original is not None else size
        if self.name == "zx":
            expected = self.layout.tile
        elif size is None:
            expected = (self.width or -(-picture.width // width)) * width, -(-picture.height // height) * height
        else:  # at any width that holds the data, or else as it was drawn
            expected = self._shape(size, across if picture.size == self._shape(size, across) else self.across(size))
        if picture.size != expected:
            cells = "" if self.name == "zx" or self.layout.tile == (1, 1) else f", in tiles of {width}x{height}"
            raise DataError(
                f"the picture is {picture.width}x{picture.height}, and {expected[0]}x{expected[1]} is expected{cells}"
            )
        if self.name == "zx":
            return zx_picture.from_picture(picture, original)

        if self.palette is None:
            pixels = png.rgb(picture)
        else:
            before = None
            if original is not None and self._shape(len(original), across) == expected:
                before = sheets.to_sheet(self._cells(original), across)
            pixels = png.indices(picture, self.palette, before, self.greys, 1 << self.layout.bits)
        cells_read = sheets.from_sheet(pixels, self.layout.tile)
        if self.tiles is not None:
            count = len(cells_read) if size is None else self._count(size)
            return tilemaps.find(cells_read[:count], across, self.tiles, self.layout, original or b"")[:size]
        raw = sheets.pack(cells_read, self.layout)
        if size is not None and (stray := len(raw[size:].rstrip(b"\0"))):
            k = (size + stray - 1) // self.unit
            raise DataError(
                f"the tile at pixel ({k % across * width}, {k // across * height}) is drawn on, "
                f"but lies past the end of the {size:,} bytes"
            )
        return raw[:size]

    def doubts(self, data: bytes) -> tuple[str, ...]:
        """Warnings about a PNG that can be read in two ways."""
        if self.greys and self.palette is not None and png.regreyed(png.load(data), self.palette):
            return (f"its colours are the greys that stand in for a palette, and were read as such; {png.OWN_COLOURS}",)
        return ()

    def _count(self, size: int) -> int:
        return -(-size // self.unit)

    def _shape(self, size: int, across: int) -> tuple[int, int]:
        return across * self.layout.tile[0], -(-self._count(size) // across) * self.layout.tile[1]

    def _cells(self, raw: Bytes) -> Pixels:
        return sheets.unpack(raw, self.layout) if self.tiles is None else tilemaps.draw(raw, self.tiles, self.layout)
