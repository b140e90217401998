"""What the user asks of `convert`, checked against what the console can do."""

import re
from typing import SupportsIndex, TypedDict

from retropack.core.buffers import Buffer, as_view
from retropack.core.errors import OptionError
from retropack.core.numbers import whole
from retropack.graphics import palettes
from retropack.graphics.layouts import LAYOUTS, Entries, Layout, entries_of, layout_named

SHARES = ("palette", "tiles")


class Keywords(TypedDict, total=False):
    sprite: str | None
    bitmap: bool
    flips: bool
    screen_blocks: bool
    split_map: bool
    first_tile: SupportsIndex | None
    first_palette: SupportsIndex | None
    transparent: str | None
    palette: Buffer | None
    keep_order: bool
    share: str | None
    max_colours: SupportsIndex | None
    max_palettes: SupportsIndex | None
    max_tiles: SupportsIndex | None
    reduce: bool
    preview: bool


# The options that have no meaning for each kind of output.
_OF_MAPS = ("screen_blocks", "split_map", "first_tile")
_OF_TILES = (*_OF_MAPS, "sprite", "first_palette", "max_palettes", "max_tiles")
_OF_PALETTES = (*_OF_TILES, "palette", "keep_order", "share", "max_colours")


class Settings:
    """A picture is cut into cells: tiles for a map, frames for a sprite, and single pixels for a bitmap."""

    def __init__(self, name: str, asked: Keywords) -> None:
        self._given = {key: value for key, value in asked.items() if value is not None and value is not False}
        if unknown := asked.keys() - Keywords.__annotations__.keys():
            raise OptionError(f"{min(unknown)} is no option; the options are: {', '.join(Keywords.__annotations__)}")
        self.name = name
        self.layout = layout = layout_named(name)
        if not (layout.colours or layout.parts):
            raise OptionError(f"the layout {name} has no tiles or palettes; use `compress --layout {name}`")
        self.bitmap = bool(asked.get("bitmap")) or not layout.tiled
        self.sprite = asked.get("sprite") is not None
        self.mapped = not (self.bitmap or self.sprite)
        self.cell_name = "frame" if self.sprite else "cell"  # in messages
        self.colours = LAYOUTS[layout.colours] if layout.colours else layout
        self.row = 1 << layout.bits  # colours in a palette
        self.entries = Entries(1, 8) if self.bitmap else entries_of(layout)
        self.backdrop = self.entries.backdrop or self.sprite  # whether index 0 of every palette is transparent
        self.objects = layout  # of the sprites that the hardware draws, of which a frame may have several
        self._settle_cells(asked)

        self.screen_blocks = bool(asked.get("screen_blocks"))
        self.split_map = bool(asked.get("split_map"))
        self.keep_order = bool(asked.get("keep_order"))
        self.reduce = bool(asked.get("reduce"))
        self.preview = bool(asked.get("preview"))
        self.share = asked.get("share")
        if self.share is not None and self.share not in SHARES:
            raise OptionError(f"pictures can share their 'palette' or their 'tiles', not {self.share!r}")
        if self.share == "tiles" and not self.mapped:
            raise OptionError("only pictures with maps can share their tiles; share the palette alone")

        given = asked.get("palette")
        self.palette = None if given is None else palettes.read_palette(as_view(given, "palette"), layout.colours or "")
        self.opaque = str(asked.get("transparent")).lower() == "none" and "transparent" in self._given
        self.key = None if self.opaque else _colour(asked.get("transparent"))
        if self.keep_order:
            self._refuse("the picture's own order is kept", "transparent", "max_colours")
        if self.palette is not None:
            self._refuse("the palette is given", "max_colours")
        self._settle_limits()

    def _settle_cells(self, asked: Keywords) -> None:
        if self.bitmap:
            if self.layout.planes:
                raise OptionError(f"the layout {self.name} is made of bit planes, and has no bitmaps")
            self._refuse("a bitmap has no tiles, and only one palette", *_OF_TILES)
            if self.layout.parts:
                self._refuse(f"the layout {self.name} has no palette", *_OF_PALETTES)
            self.layout = self.objects = self.layout._replace(tile=(1, 1))
        elif self.sprite:
            self._refuse("a sprite has no map", *_OF_MAPS)
            self.layout, self.objects = self._sprite_layouts(str(asked["sprite"]))
        if self.entries.block is None:
            self._refuse(f"the maps of {self.name} are always plain rows", "screen_blocks")
        if self.entries.size == 1:
            self._refuse(f"the map entries of {self.name} are single bytes", "split_map")
        if not asked.get("flips", True):
            self.entries = self.entries._replace(horizontal=None, vertical=None)

    def _sprite_layouts(self, text: str) -> tuple[Layout, Layout]:
        """Those of a frame and of its objects."""
        match = re.fullmatch(r"(\d+x\d+)(?:/(\d+x\d+))?", re.sub(r"\s*([x/])\s*", r"\1", text.strip().lower()))
        if not match:
            raise OptionError(f"a sprite's size must be like 16x32 or 16x32/8x16, not {text!r}")
        sizes = match[1], match[2] or match[1]
        if not all(0 < int(side) < 10_000 and int(side) % 8 == 0 for size in sizes for side in size.split("x")):
            raise OptionError(f"a sprite is made of whole 8x8 tiles, so its size cannot be {text}")
        frame, objects = (layout_named(self.name, f"{size}/8x8") for size in sizes)
        if frame.tile[0] % objects.tile[0] or frame.tile[1] % objects.tile[1]:
            raise OptionError(f"a frame of {sizes[0]} is not whole objects of {sizes[1]}")
        if (across := objects.sprite_sheet) and objects.tile[0] > 8 * across:
            raise OptionError(f"a sprite in the layout {self.name} is at most {8 * across} pixels wide")
        return frame, objects

    def _settle_limits(self) -> None:
        tiles, rows = self.entries.most_tiles, self.entries.palettes
        self.first_tile = self._number("first_tile", 0, tiles - 1) or 0
        self.first_palette = self._number("first_palette", 0, rows - 1) or 0
        self.max_colours = self._number("max_colours", 1, None)
        # A sprite has no map to choose a palette for each frame, so by default its frames share one.
        one_by_default = self.sprite and self.palette is None and not self.keep_order
        rows -= self.first_palette
        self.max_palettes = self._number("max_palettes", 1, rows) or (1 if one_by_default else rows)
        self.palettes_asked = "max_palettes" in self._given
        self.max_tiles = self._number("max_tiles", 1, tiles - self.first_tile if self.mapped else None)
        if self.mapped and self.max_tiles is None:
            room = self.entries.room or tiles
            self.max_tiles = (room if self.first_tile < room else tiles) - self.first_tile

    def _number(self, name: str, least: int, most: int | None) -> int | None:
        if name not in self._given:
            return None
        number = whole(name.replace("max_", "limit on ").replace("_", " "), self._given[name], least)
        if most is not None and number > most:
            raise OptionError.naming(lambda spell: f"{spell(name)} is {number:,}, and can be at most {most:,} here")
        return number

    def _refuse(self, reason: str, *names: str) -> None:
        if wrong := [name for name in names if name in self._given]:
            raise OptionError.naming(lambda spell: f"{reason}, so {spell(wrong[0])} does not apply")


def _colour(text: str | None) -> int | None:
    if text is None:
        return None
    match = re.fullmatch(r"(?:#|\$|0x)?([0-9a-f]{6})", text.strip().lower()) if isinstance(text, str) else None
    if not match:
        raise OptionError(f"the transparent colour must be like FF00FF, or none, not {text!r}")
    return int(match[1], 16)
