"""Raw bytes to a PNG and back, for every layout."""

from typing import SupportsIndex

import numpy as np
from PIL import Image

from retropack.core.buffers import Buffer, Bytes, as_view
from retropack.core.errors import DataError, OptionError
from retropack.core.numbers import whole
from retropack.graphics import indexing, palettes, png, tilemaps, zx_picture
from retropack.graphics import tiles as sheets
from retropack.graphics.colours import Pixels
from retropack.graphics.indexing import Palette
from retropack.graphics.layouts import entries_of, layout_named


def to_png(
    data: Buffer,
    layout: str,
    *,
    width: SupportsIndex | None = None,
    tile: str | None = None,
    palette: Buffer | None = None,
    palette_row: SupportsIndex = 0,
    tiles: Buffer | None = None,
) -> bytes:
    """Draw raw bytes, `width` tiles across; by default, as many as leave no gap. Greys stand in for a `palette`.

    `tile` is a size such as "16x16". With `tiles`, which are in `layout`, the data is a tilemap of them.
    """
    return View(layout, width, tile, palette, palette_row, tiles).draw(as_view(data))


def from_png(
    data: Buffer,
    layout: str,
    *,
    width: SupportsIndex | None = None,
    tile: str | None = None,
    palette: Buffer | None = None,
    palette_row: SupportsIndex = 0,
    tiles: Buffer | None = None,
    size: SupportsIndex | None = None,
    original: Buffer | None = None,
) -> bytes:
    """The reverse of to_png. `size` is the number of bytes, if the picture has room for more.

    `original`, the bytes before the edit, gives the size and settles what the colours alone leave open.
    """
    view = View(layout, width, tile, palette, palette_row, tiles)
    size = None if size is None else whole("size", size, 1)
    return view.read(bytes(as_view(data)), size, None if original is None else as_view(original))


class View:
    """One way to look at bytes."""

    def __init__(
        self,
        name: str,
        width: SupportsIndex | None,
        tile: str | None,
        palette: Buffer | None,
        palette_row: SupportsIndex,
        tiles: Buffer | None,
        kind: str | None = None,
    ) -> None:
        """With `kind`, the palette is known to be colours in that layout. Otherwise it is a file of any sort."""
        self.name = name
        self.layout = layout = layout_named(name, tile)
        self.width = None if width is None else whole("width", width, 1)
        row = whole("palette row", palette_row)
        if layout.colours is None and (palette is not None or tiles is not None):
            raise OptionError(f"the layout {name} has colours of its own, and takes no palette or tiles")
        self.tiles = None if tiles is None else sheets.unpack(as_view(tiles, "tiles"), layout)
        self.entries = None if tiles is None else entries_of(layout)
        # How many bits a cell of the picture stands for.
        self.unit = 8 * self.entries.size if self.entries else sheets.tile_bits(layout)
        self.palette = None
        if layout.colours:
            given = None
            if palette is not None:
                reader = palettes.console_colours if kind else palettes.read_palette
                given = reader(as_view(palette, "palette"), kind or layout.colours)
            rows = self.entries.palettes if self.entries else 1
            colours = palettes.fitted(given, layout.bits, rows << layout.bits, row)
            # On most consoles the backdrop shows through colour 0 of each row.
            step = 256 if given is not None and self.entries and not self.entries.backdrop else 1 << layout.bits
            colours[::step] = colours[0]
            self.palette = Palette(colours, layout.colours, step, greys=given is None)

    def stretch_greys(self, white: int) -> None:
        """Spread the greys that stand in for a palette over the indices up to `white`. Later ones become blues."""
        assert self.palette
        colours = self.palette.colours.copy()
        colours[: white + 1] = (np.arange(min(white + 1, len(colours))) * 255 // white)[:, None]
        colours[white + 1 :, :2] //= 2
        self.palette = self.palette._replace(colours=colours)

    def across(self, size: int) -> int:
        return self.width or sheets.full_width(self._count(size), self.layout.across if self.tiles is None else 32)

    def spare(self, size: int) -> int:
        """How many more bytes the picture of `size` bytes has room for."""
        return 0 if self.layout.attributes else -8 * size % (self.across(size) * self.unit) // 8

    def draw(self, raw: Bytes) -> bytes:
        if self.layout.attributes:
            return zx_picture.to_png(raw)
        if not len(raw):
            raise DataError("there is no data to draw")
        if self.layout.whole_planes and len(raw) % sheets.tile_bytes(self.layout):
            raise DataError(f"the layout {self.name} holds whole planes, and {len(raw):,} bytes are not whole tiles")
        png.check_size(*self._shape(len(raw), self.across(len(raw))))
        return png.write(
            sheets.to_sheet(self._cells(raw), self.across(len(raw))), self.palette and self.palette.colours
        )

    def read(self, data: bytes, size: int | None = None, original: Bytes | None = None) -> bytes:
        picture = png.load(data)
        if self.layout.attributes:
            _expect_size(picture, self.layout.tile)
            return zx_picture.from_picture(picture, original)
        width, height = self.layout.tile
        across = self.width or max(1, picture.width // width)
        size = len(original) if size is None and original is not None else size
        if size is None:
            expected = (self.width or -(-picture.width // width)) * width, -(-picture.height // height) * height
        else:  # at any width that holds the data, or else as it was drawn
            expected = self._shape(size, across if picture.size == self._shape(size, across) else self.across(size))
        _expect_size(picture, expected, "" if self.layout.tile == (1, 1) else f", in tiles of {width}x{height}")
        cells = sheets.from_sheet(self._pixels(picture, across, original), self.layout.tile)
        count = len(cells) if size is None else self._count(size)
        if self.tiles is not None and self.entries:
            old = tilemaps.to_words(original or b"", self.entries)
            words = tilemaps.find(cells[:count], across, self.tiles, self.entries, self.layout.bits, old)
            return tilemaps.from_words(words, self.entries)[:size]
        raw = sheets.pack(cells[:count], self.layout) + sheets.pack(cells[count:], self.layout)
        if self.palette is None and original is not None and self.unit % 8 == 0:
            raw = self._with_untouched(raw, cells, original)
        if size is not None and (stray := len(raw[size:].rstrip(b"\0"))):
            k = 8 * (size + stray - 1) // self.unit
            raise DataError(
                f"the tile at pixel ({k % across * width}, {k // across * height}) is drawn on, "
                f"but lies past the end of the {size:,} bytes"
            )
        return raw[:size]

    def read_growing(self, data: bytes, before: Bytes, least: int) -> bytes:
        """Like `read`, for a sheet of tiles that may have been added to, in new rows or in the rest of the last one.

        It is never shorter than `least` bytes, or than `before` while the picture still has room for that.
        """
        picture, unit = png.load(data), self.unit // 8
        across = self.across(least)
        room = picture.height // self.layout.tile[1] * across * unit
        if room < least or picture.size != self._shape(room, across):
            return self.read(data, original=before)  # for its error
        size = len(before) if len(before) <= room else least
        raw = self.read(data, original=bytes(before[:size]).ljust(room, b"\0"))
        used = len(raw.rstrip(b"\0"))
        return raw[: size if used <= size else used + -used % unit]

    def doubts(self, data: bytes) -> tuple[str, ...]:
        """Warnings about a PNG that can be read in two ways."""
        if self.palette and self.palette.greys and indexing.regreyed(png.load(data), self.palette.colours):
            advice = indexing.OWN_COLOURS
            return (f"its colours are the greys that stand in for a palette, and were read as such; {advice}",)
        return ()

    def _pixels(self, picture: Image.Image, across: int, original: Bytes | None) -> Pixels:
        """Indices into the palette, or colours if the layout has no palette."""
        if self.palette is None:
            return png.rgba(picture)[..., : len(self.layout.parts)]
        before = None
        if original is not None and self._shape(len(original), across) == picture.size:
            before = sheets.to_sheet(self._cells(original), across)
        if self.palette.greys and self.tiles is None:
            picture = indexing.within_rows(picture, (8, 8) if self.layout.tiled else (1, 1), self.palette.row)
        return indexing.indices(picture, self.palette, before)

    def _with_untouched(self, raw: bytes, cells: Pixels, original: Bytes) -> bytes:
        """Cells of colours that look as they did keep their very bytes, with any bits that the console ignores."""
        size = self.unit // 8
        count = min(len(cells), len(original) // size)
        same = (sheets.unpack(original[: count * size], self.layout) == cells[:count]).all(axis=(1, 2, 3))
        old, new = (np.frombuffer(data[: count * size], np.uint8).reshape(count, size) for data in (original, raw))
        return np.where(same[:, None], old, new).tobytes() + raw[count * size :]

    def _count(self, size: int) -> int:
        return -(-8 * size // self.unit)

    def _shape(self, size: int, across: int) -> tuple[int, int]:
        return across * self.layout.tile[0], -(-self._count(size) // across) * self.layout.tile[1]

    def _cells(self, raw: Bytes) -> Pixels:
        if self.tiles is None or self.entries is None:
            return sheets.unpack(raw, self.layout)
        return tilemaps.draw(tilemaps.to_words(raw, self.entries), self.tiles, self.entries, self.layout.bits)


def _expect_size(picture: Image.Image, size: tuple[int, int], hint: str = "") -> None:
    if picture.size != size:
        raise DataError(f"the picture is {picture.width}x{picture.height}, and {size[0]}x{size[1]} is expected{hint}")
