"""The ways in which consoles store pixels, colours and maps.

This module only declares them, and stays light, since the command line reads it at start-up.
"""

import re
from typing import NamedTuple

from retropack.core.errors import OptionError

MAX_PIXELS = 1 << 24


class Entries(NamedTuple):
    """A map's entry. The tile's number is in the low bits; the other fields are given by their lowest bit."""

    size: int  # in bytes
    tile_bits: int
    horizontal: int | None = None
    vertical: int | None = None
    palette: int = 0
    palettes: int = 1
    big_endian: bool = False
    bank: int | None = None  # one more bit of the tile's number, which lies apart from the others
    room: int | None = None  # the tiles that video memory usually has room for, if an entry can name more
    block: tuple[int, int] | None = None  # video memory holds a map in blocks of so many entries across and down
    backdrop: bool = True  # colour 0 of every palette is transparent; otherwise each palette draws its own

    @property
    def most_tiles(self) -> int:
        return 1 << self.tile_bits + (self.bank is not None)


ENTRIES = {
    "gba": Entries(2, 10, horizontal=10, vertical=11, palette=12, palettes=16, block=(32, 32)),
    "snes": Entries(2, 10, horizontal=14, vertical=15, palette=10, palettes=8, block=(32, 32)),
    "md": Entries(2, 11, horizontal=11, vertical=12, palette=13, palettes=4, big_endian=True),
    "sms": Entries(2, 9, horizontal=9, vertical=10, palette=11, palettes=2, room=448, block=(32, 28), backdrop=False),
    "gb": Entries(1, 8, block=(32, 32), backdrop=False),
    # The tile's byte and then its attributes, which the console keeps in a second map.
    "gbc": Entries(2, 8, horizontal=13, vertical=14, palette=8, palettes=8, bank=11, block=(32, 32), backdrop=False),
    "byte": Entries(1, 8),
    "word": Entries(2, 15),
}


class Layout(NamedTuple):
    """Pixels are indices into a palette in the layout `colours`, or else colours themselves, made of `parts`."""

    bits: int  # a pixel
    tile: tuple[int, int]  # width and height
    across: int  # the most tiles in a row, unless a width is given
    colours: str | None = None
    entries: str | None = None  # the kind of its maps' entries
    parts: tuple[tuple[int, int], ...] = ()  # the lowest bit and the width of red, green, blue and perhaps alpha
    big_endian: bool = False  # the high byte comes first, and within a byte the left pixel is in the high bits
    planes: tuple[tuple[int, int], ...] = ()  # for each bit plane, where its first row is in a tile, and the step
    whole_planes: bool = False  # the data holds one plane of every tile, then the next plane
    by_columns: bool = False  # a sprite lists its tiles column by column
    sprite: bool = False  # `tile` is a frame that is made of 8x8 tiles
    sprite_sheet: int | None = None  # sprites are cut from video memory as from a sheet of so many tiles across
    shades: bool = False  # the indices stand for shades, the lightest first
    attributes: bool = False  # it is one whole screen, whose cells take their colours from bytes after the pixels

    @property
    def tiled(self) -> bool:
        return self.tile == (8, 8) or self.sprite


def _tiles(bits: int, colours: str, entries: str) -> Layout:
    return Layout(bits, (8, 8), 16, colours, entries)


def _planar(planes: list[tuple[int, int]], colours: str, entries: str) -> Layout:
    return _tiles(len(planes), colours, entries)._replace(planes=tuple(planes))


def _snes(planes: list[tuple[int, int]]) -> Layout:
    return _planar(planes, "bgr555", "snes")._replace(sprite_sheet=16)


def _paired(count: int) -> list[tuple[int, int]]:
    return [(16 * (plane >> 1) + (plane & 1), 2) for plane in range(count)]


def _interleaved(count: int) -> list[tuple[int, int]]:
    return [(plane, count) for plane in range(count)]


def _colours(bits: int, *parts: tuple[int, int], big_endian: bool = False) -> Layout:
    return Layout(bits, (1, 1), 16, parts=parts, big_endian=big_endian)


def _texture(bits: int, *parts: tuple[int, int]) -> Layout:
    return Layout(bits, (1, 1), 32, None if parts else "n64-rgba16", parts=parts, big_endian=True)


LAYOUTS = {
    "linear8": Layout(8, (1, 1), 320, "vga", "gba"),
    "gba1": _tiles(1, "bgr555", "gba"),
    "gba2": _tiles(2, "bgr555", "gba"),
    "gba4": _tiles(4, "bgr555", "gba"),
    "gba8": _tiles(8, "bgr555", "gba"),
    "gba8-affine": _tiles(8, "bgr555", "byte"),
    "snes2": _snes(_paired(2)),
    "snes3": _snes([*_paired(2), (16, 1)]),
    "snes4": _snes(_paired(4)),
    "snes8": _snes(_paired(8)),
    "sms3": _planar(_interleaved(3), "bgr222", "sms"),
    "sms3-planes": _planar([(8 * plane, 1) for plane in range(3)], "bgr222", "sms")._replace(whole_planes=True),
    "sms4": _planar(_interleaved(4), "bgr222", "sms"),
    "gg4": _planar(_interleaved(4), "bgr444", "sms"),
    "md4": _tiles(4, "bgr333", "md")._replace(big_endian=True, by_columns=True),
    "gb2": _planar(_paired(2), "bgr555", "gb")._replace(shades=True),
    "gbc2": _planar(_paired(2), "bgr555", "gbc"),
    "n64-ci4": _texture(4),
    "n64-ci8": _texture(8),
    "n64-rgba16": _texture(16, (11, 5), (6, 5), (1, 5), (0, 1)),
    "n64-rgba32": _texture(32, (24, 8), (16, 8), (8, 8), (0, 8)),
    "n64-ia4": _texture(4, *[(1, 3)] * 3, (0, 1)),
    "n64-ia8": _texture(8, *[(4, 4)] * 3, (0, 4)),
    "n64-ia16": _texture(16, *[(8, 8)] * 3, (0, 8)),
    "n64-i4": _texture(4, *[(0, 4)] * 3),
    "n64-i8": _texture(8, *[(0, 8)] * 3),
    "bgr555": _colours(16, (0, 5), (5, 5), (10, 5)),
    "abgr1555": _colours(16, (0, 5), (5, 5), (10, 5), (15, 1)),
    "bgr444": _colours(16, (0, 4), (4, 4), (8, 4)),
    "bgr333": _colours(16, (1, 3), (5, 3), (9, 3), big_endian=True),
    "bgr222": _colours(8, (0, 2), (2, 2), (4, 2)),
    "vga": _colours(24, (0, 6), (8, 6), (16, 6)),
    "rgb888": _colours(24, (0, 8), (8, 8), (16, 8)),
    "zx": Layout(1, (256, 192), 1, attributes=True),
}
# In these, a plain tile size means frames that are stored row by row of pixels, as bitmaps are.
FRAMES_OF_PIXELS = ("gba4", "gba8")


def layout_named(name: str, tile: str | None = None) -> Layout:
    """`tile` is a size such as "16x32", or "16x32/8x8" to say that it is a sprite made of 8x8 tiles."""
    if not isinstance(name, str) or name not in LAYOUTS:
        raise OptionError(f"there is no layout {name!r}; the layouts are: {', '.join(LAYOUTS)}")
    layout = LAYOUTS[name]
    if tile is None:
        return layout
    match = re.fullmatch(r"\s*([1-9]\d{0,3})\s*[xX]\s*([1-9]\d{0,3})\s*(/\s*8\s*[xX]\s*8\s*)?", str(tile))
    if not match:
        raise OptionError(f"the tile size must be like 16x16 or 16x32/8x8, not {tile!r}")
    width, height = size = int(match[1]), int(match[2])
    if size == layout.tile:
        return layout
    sprite = bool(match[3]) or (layout.tiled and name not in FRAMES_OF_PIXELS)
    if sprite and not (layout.tiled and width % 8 == height % 8 == 0):
        raise OptionError(f"the layout {name} has no tiles of {tile}; a sprite is made of whole 8x8 tiles")
    if not (layout.colours or layout.parts) or width * layout.bits % 8:
        raise OptionError(f"the layout {name} has no tiles of {tile}")
    return layout._replace(tile=size, sprite=sprite, across=max(1, layout.across * layout.tile[0] // width))


def entries_of(layout: Layout, name: str | None = None) -> Entries:
    """The entries that are named, or else those of the layout's console."""
    name = name or layout.entries
    if name not in ENTRIES:
        raise OptionError(f"a map needs a layout of tiles, and one of these kinds of entry: {', '.join(ENTRIES)}")
    entries = ENTRIES[name]
    return entries._replace(palettes=min(entries.palettes, 256 >> layout.bits))
