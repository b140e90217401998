"""What a game holds, as the manifest describes it. docs/editing.md explains each key."""

from typing import NamedTuple

from retropack.codecs import RAW, named
from retropack.codecs.options import Value


class Asset(NamedTuple):
    """In a ROM, `offset` and `format` say where it is. Among files, `path` or `source` does."""

    name: str
    offset: int | None = None
    format: str | None = None
    path: str | None = None  # in an image that holds files, the one that it is
    source: str | None = None
    start: int | None = None
    size: int | None = None
    options: tuple[tuple[str, Value], ...] = ()
    goal: str | None = None
    repack: bool = True  # whether a build that packs everything again includes it
    layout: str = "data"
    tile: str | None = None
    width: int | None = None
    palette: str | int | None = None
    palette_row: int | None = None
    tiles: str | None = None
    tiles_start: int | None = None
    fixed: bool = False  # the game's code shows these tiles too, so painting on a scene leaves them all as they are
    guess: bool = False  # how it is drawn was worked out from the bytes, and is not known

    @property
    def file(self) -> str:
        return self.name + (".bin" if self.layout == "data" else ".png")

    @property
    def place(self) -> str:
        """What identifies it, whatever it is called."""
        if self.path is not None:
            return f"/{self.path}" + (f"+0x{self.start:X}" if self.start else "")
        return f"0x{self.offset:X}" if self.offset is not None else f"{self.source}+0x{self.start or 0:X}".upper()

    @property
    def may_grow(self) -> bool:
        """Whether its length is its own to say, as that of a packed stream is."""
        return self.size is None and self.source is None and self.format != RAW

    @property
    def format_options(self) -> dict[str, Value]:
        """Its `options`, with its `size` where the format needs to be told that."""
        sized = self.size is not None and self.format is not None and "size" in named(self.format).defaults["read"]
        return dict([("size", self.size)] * sized + list(self.options))


class Part(NamedTuple):
    """`count` tiles or colours of an asset, from its `start`th on, which a scene numbers from `first`."""

    asset: str
    first: int = 0
    start: int = 0
    count: int | None = None  # type: ignore[assignment]  # all that there are, if left out


class Blocks(NamedTuple):
    """A level's map often names blocks of tiles. Each block is `width` by `height` entries of `asset`, in rows."""

    asset: str
    width: int
    height: int
    bits: int = 8  # the low bits of a byte of the map that name a block; the others are the game's own
    table: str | None = None  # an asset whose bytes turn that number into a place in `asset`
    # Assets that hold something else for each block, such as where its walls are. A part's `start` is the byte at
    # which the first block's share begins, and its `count` is the bytes that each block has. The shares go by the
    # numbers in the map, before `table`.
    companions: tuple[Part, ...] = ()


class Scene(NamedTuple):
    """A map, drawn with its tiles and palettes."""

    name: str
    map: str
    layout: str
    width: int  # cells across
    tiles: tuple[Part, ...]
    palettes: tuple[Part, ...] = ()  # later parts overwrite earlier ones; greys stand in without any
    tile: str | None = None
    entries: str | None = None  # the kind of entry, if not that of the layout's console
    start: int = 0  # the first of the map's entries to take
    cells: int | None = None  # how many to take; all, if left out
    arrangement: str = "rows"
    add: int = 0  # what the game adds to every entry as it loads the map
    colour_0: str = "backdrop"  # "backdrop" shows the palette's first colour, "black" that, "own" each row's own
    blocks: Blocks | None = None
    title: str | None = None
    guess: bool = False

    @property
    def assets(self) -> list[str]:
        """The assets that its pixels come from. Palettes are not among them, since they need not be assets."""
        names = [self.map, *(part.asset for part in self.tiles)]
        if blocks := self.blocks:
            names += [blocks.asset, blocks.table or blocks.asset, *(part.asset for part in blocks.companions)]
        return list(dict.fromkeys(names))


class Contents(NamedTuple):
    assets: tuple[Asset, ...] = ()
    scenes: tuple[Scene, ...] = ()
