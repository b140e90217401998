"""Describes NCLR, NCGR and NSCR files as pictures and scenes.

Nothing in them says which belong together. Files of one name do. For the others it is a guess, from what lies near in
the same folder or archive and from how smooth the picture comes out.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from retropack.containers.nitro_graphics import AFFINE, TEXT, Map, Palette, Sheet, parse
from retropack.containers.shelves import Item, Shelf
from retropack.core.buffers import Bytes
from retropack.graphics import palettes, tilemaps, tiles
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.guessing import fitting
from retropack.graphics.layouts import LAYOUTS, Entries, entries_of
from retropack.graphics.scenes import ARRANGEMENTS, NOTHING, pick
from retropack.records.assets import Asset, Contents, Part, Scene

SPRITE_WIDTHS = {4: 0.15, 8: 0, 2: 0}  # in tiles, each with what speaks for it in advance
BLOCK = 32  # a wide map of the text kind is stored in blocks of so many entries each way
MOST_TILES = 1024  # that a map can name
MOST_CELLS = 4096  # of a picture, by which a palette is judged
TRIED = 16  # how many partners are drawn
# What speaks for a partner, on the scale on which a smooth picture scores 1.
IN_USE = 0.3  # for a palette that another scene has with the same tiles
COVERAGE = 0.4  # for a sheet of which the map shows only drawn tiles, and again for showing all of them
SHAPED = 0.5  # for a sheet that is no sheet of sprites
LEAST_HELD = 0.9  # of a map's tiles; the game may load a few more after the sheet's


class Colouring(NamedTuple):
    """A palette, and where its colours are loaded."""

    palette: Item[Palette]
    parts: tuple[Part, ...]


def contents(files: Mapping[Asset, Bytes]) -> Contents:
    folders: dict[str, Folder] = defaultdict(Folder)
    for asset, file in files.items():
        folder, _, name = (asset.path or "").rpartition("/")
        folders[folder].add(asset, file, name.casefold().partition(".")[0])
    described: dict[str, Asset] = {}
    scenes = []
    for each in folders.values():
        scenes += each.scenes()
        described |= {asset.name: asset for asset in each.assets()}
    return Contents(tuple(described.get(asset.name, asset) for asset in files), tuple(scenes))


class Folder:
    def __init__(self) -> None:
        self.count = 0
        self.palettes: Shelf[Palette] = Shelf()
        self.sheets: Shelf[Sheet] = Shelf()
        self.maps: Shelf[Map] = Shelf()
        self.shown: dict[str, tuple[Item[Palette], int]] = {}  # the palette and row with which a scene shows a sheet

    def add(self, asset: Asset, file: Bytes, stem: str) -> None:
        self.count += 1
        if header := parse(file):
            part = header.part
            rest = bytes(file[part.start : part.stop]), self.count, stem
            asset = asset._replace(start=part.start, size=len(part))
            if isinstance(header, Palette):
                self.palettes.add(Item(asset, header, *rest))
            elif isinstance(header, Sheet):
                self.sheets.add(Item(asset, header, *rest))
            else:
                self.maps.add(Item(asset, header, *rest))

    def scenes(self) -> list[Scene]:
        return [scene for item in self.maps.items if (scene := self._scene(item))]

    def assets(self) -> list[Asset]:
        return [
            *(item.asset._replace(layout="bgr555", width=min(16, len(item.data) // 2)) for item in self.palettes.items),
            *map(self._sheet, self.sheets.items),
            *(item.asset for item in self.maps.items),
        ]

    def _scene(self, item: Item[Map]) -> Scene | None:
        header = item.header
        kind = "byte" if header.kind == AFFINE else None
        entries = entries_of(LAYOUTS["gba4"], kind)
        words = tilemaps.to_words(item.data, entries)
        arrangement = _arrangement(header, len(words))
        grid = pick(words, ARRANGEMENTS[arrangement](len(words), header.width))
        sheet = self.sheets.by_stem.get(item.stem) or self._guessed_sheet(item, grid, entries)
        if sheet is None or sheet.header.bitmap:
            return None
        bits = sheet.header.bits
        cells = tilemaps.draw(np.unique(words)[:MOST_CELLS], _tiles(sheet.data, bits), entries, bits)
        cells[cells & (1 << bits) - 1 == 0] = 0
        # Blank cells often name row 0, whatever the picture uses.
        drawn = words[tilemaps.tile_numbers(words, entries) > 0]
        rows = np.bincount(tilemaps.palette_rows(drawn if len(drawn) else words, entries))
        colouring = self._colouring(sheet, item.stem, cells, rows)
        if colouring:
            first, parts = int(rows.argmax()) << 4 if bits == 4 else 0, colouring.parts
            part = next((part for part in parts if 0 <= first - part.first < (part.count or 256)), parts[0])
            row = max(0, part.start + first - part.first) >> bits
            self.shown.setdefault(sheet.asset.name, (colouring.palette, row))
        return Scene(
            item.asset.name,
            item.asset.name,
            f"gba{bits}",
            header.width,
            (Part(sheet.asset.name),),
            colouring.parts if colouring else (),
            entries=kind,
            arrangement=arrangement,
            guess=not (colouring and colouring.palette.stem == sheet.stem == item.stem),
        )

    def _guessed_sheet(self, item: Item[Map], grid: Values, entries: Entries) -> Item[Sheet] | None:
        used = np.unique(tilemaps.tile_numbers(grid[grid != NOTHING], entries))
        fit = (
            (score, sheet)
            for score, sheet in self.sheets.near(item, self.maps)
            if sheet.header.bits == item.header.bits and not sheet.header.bitmap
            if np.mean(used < sheet.header.tiles) >= LEAST_HELD
        )
        scored = [(score + _agreement(grid, used, sheet, entries), sheet) for score, sheet in islice(fit, TRIED)]
        return max(scored, key=lambda pair: pair[0])[1] if scored else None

    def _colouring(self, sheet: Item[Sheet], stem: str, cells: Pixels, rows: Values) -> Colouring | None:
        """`rows` counts the cells that use each row. Greys are better than a palette that hides the picture."""
        bits = sheet.header.bits
        named = self.palettes.by_stem.get(stem) or self.palettes.by_stem.get(sheet.stem)
        near = [(0.0, named)] if named else self.palettes.near(sheet, self.sheets)[:TRIED]
        ways = [(score, Colouring(each, parts)) for score, each in near for parts in _loadings(each, bits, rows)]
        if len(ways) <= 1 and (named or not ways):
            return ways[0][1] if ways else None
        picture, before = fitting.Neighbours(cells), self.shown.get(sheet.asset.name, (None,))[0]
        scored = [
            (score + smooth + IN_USE * (way.palette is before), way)
            for score, way in ways
            if (smooth := picture.smoothness(_loaded(way, picture.used)) if len(picture.used) > 2 else 0) is not None
        ]
        return max(scored, key=lambda pair: pair[0])[1] if scored else ways[0][1] if named else None

    def _sheet(self, item: Item[Sheet]) -> Asset:
        header = item.header
        palette, row = self.shown.get(item.asset.name, (None, 0))
        if palette is None:
            colouring = self._colouring(item, item.stem, _tiles(item.data, header.bits), np.ones(1, np.int64))
            palette = colouring.palette if colouring else None
        asset = item.asset._replace(
            layout=f"gba{header.bits}",
            width=header.width or _sprite_width(_tiles(item.data, header.bits)),
            palette=palette and palette.asset.name,
            palette_row=row if palette and 0 < row << header.bits < len(palette.data) // 2 else None,
            guess=not (header.width and palette and palette.stem == item.stem),
        )
        if header.bitmap and header.width:
            return asset._replace(width=1, tile=f"{8 * header.width}x{8 * (header.tiles // header.width)}")
        # Without a size, it may grow. Sprites are loaded side by side, so a sheet of them has no room to.
        return asset._replace(size=None) if header.width else asset


def _tiles(data: Bytes, bits: int) -> Pixels:
    return _unpacked(bytes(data[: MOST_TILES * 8 * bits]), bits)


@lru_cache(2 * TRIED)
def _unpacked(data: bytes, bits: int) -> Pixels:
    return tiles.unpack(data, LAYOUTS[f"gba{bits}"])


def _agreement(grid: Values, used: Values, sheet: Item[Sheet], entries: Entries) -> float:
    """How likely a sheet is to have been made with a map, which uses these tiles of it."""
    bank = _tiles(sheet.data, sheet.header.bits)
    plain = np.where(grid == NOTHING, NOTHING, grid & (1 << entries.palette) - 1) if entries.palettes > 1 else grid
    seams = sum(fitting.seams(plain, bank, entries, down) for down in (False, True)) / 2
    # A map has no use for several blank tiles, and a sheet has none for drawn tiles that no map shows.
    drawn = (bank != bank[:, :1, :1]).any(axis=(1, 2))
    shown = int(drawn[used[used < len(bank)]].sum())
    coverage = shown / len(used) + shown / max(1, int(drawn.sum()))
    return seams + COVERAGE * coverage + SHAPED * bool(sheet.header.width)


def _sprite_width(bank: Pixels) -> int:
    """For a sheet that gives no width: that at which its rows go on into each other best."""

    def score(width: int) -> float:
        grid = np.arange(len(bank) - len(bank) % width, dtype=np.int64).reshape(-1, width)
        return SPRITE_WIDTHS[width] + fitting.seams(grid, bank, entries_of(LAYOUTS["gba4"]), down=True)

    return min(len(bank), max(SPRITE_WIDTHS, key=score))


def _loadings(palette: Item[Palette], bits: int, rows: Values) -> Iterator[tuple[Part, ...]]:
    """Where a palette's colours may be loaded, for a map that uses each row so often. The likeliest is first."""
    name, slots, held = palette.asset.name, palette.header.slots, len(palette.data) // 2 >> bits
    used, usual = np.flatnonzero(rows).tolist(), int(rows.argmax())
    if bits == 8:  # an extended palette has several sets of 256 colours, and a scene shows one
        row = slots.index(usual) if usual in slots else usual
        yield (Part(name, start=row << 8 if row < held else 0),)
    elif slots != tuple(range(len(slots))) and set(used) <= set(slots) and max(slots) < 16:
        yield tuple(Part(name, slot << 4, k << 4, 16) for k, slot in enumerate(slots))
    else:
        blank = len(set(np.frombuffer(palette.data, "<u2")[16 * usual :][1:16])) <= 1
        if used[-1] < held or not blank:
            yield (Part(name),)
        if used[-1] >= held or (blank and used[0]):  # the game loads it further on
            yield (Part(name, first=used[0] << 4),)


def _loaded(way: Colouring, used: Values) -> Pixels:
    colours = np.zeros((256, 3), np.uint8)
    for part in way.parts:
        if data := way.palette.data[2 * part.start :][: 2 * (part.count or 256 - part.first)]:
            colours[part.first : part.first + len(data) // 2] = _colours(bytes(data))
    colours[0] = colours[used].mean(axis=0)  # it is transparent, and often garish
    return colours


@lru_cache(4 * TRIED)
def _colours(data: bytes) -> Pixels:
    return palettes.console_colours(data, "bgr555")


def _arrangement(header: Map, count: int) -> str:
    if header.kind != TEXT or header.width <= BLOCK or header.width % BLOCK:
        return "rows"
    return "strips" if count < header.width * BLOCK else "screens"
