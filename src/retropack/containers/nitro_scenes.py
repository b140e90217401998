"""Describes NCLR, NCGR and NSCR files as pictures and scenes.

Nothing in them says which belong together. Files of one name do; for the others, it is a guess from what fits and
from what lies near in the same folder or archive.
"""

import os
import struct
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

from retropack.containers.nitro_graphics import AFFINE, TEXT, Map, Palette, Sheet, parse
from retropack.core.buffers import Bytes
from retropack.records.assets import Asset, Contents, Part, Scene

NEAR = 128  # how many files of a kind are considered on each side
SPRITE_WIDTH = 4  # in tiles, for a sheet that does not say
BLOCK = 32  # a wide map of the text kind is stored in blocks of so many entries each way
UNFIT = 1 << 20  # added to the distance of a file that cannot be the partner
Kind = TypeVar("Kind", Palette, Sheet, Map)


class Item(NamedTuple, Generic[Kind]):
    asset: Asset
    header: Kind
    data: Bytes  # the payload
    position: int  # in its folder
    stem: str


class Shelf(Generic[Kind]):
    """The files of one kind in one folder."""

    def __init__(self) -> None:
        self.items: list[Item[Kind]] = []
        self.by_stem: dict[str, Item[Kind]] = {}

    def add(self, item: Item[Kind]) -> None:
        self.items.append(item)
        self.by_stem.setdefault(item.stem, item)

    def partner(self, stem: str, position: int, misfit: Callable[[Item[Kind]], int]) -> Item[Kind] | None:
        """The file of the same name, or else the one that fits best, is named most alike and is nearest."""
        if stem in self.by_stem:
            return self.by_stem[stem]
        middle = bisect_left(self.items, position, key=lambda item: item.position)
        words = stem.rstrip("0123456789")  # numbers say no more than the position does
        return min(
            self.items[max(0, middle - NEAR) : middle + NEAR],
            key=lambda item: (
                misfit(item) >= UNFIT,
                -len(os.path.commonprefix([words, item.stem.rstrip("0123456789")])),  # noqa: RUF071
                misfit(item) + abs(item.position - position),
            ),
            default=None,
        )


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
            rest = file[part.start : part.stop], self.count, stem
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
        entries = tuple(item.data) if header.kind == AFFINE else struct.unpack(f"<{len(item.data) // 2}H", item.data)
        needed = max(entry & 0x3FF for entry in entries) + 1
        rows = Counter(entry >> 12 for entry in [entry for entry in entries if entry & 0x3FF] or entries)

        def misfit(sheet: Item[Sheet]) -> int:
            """A sheet that was made with a map ends with the row that has the map's last tile."""
            spare = sheet.header.tiles - needed
            if sheet.header.bitmap or sheet.header.bits != header.bits:
                return 2 * UNFIT
            if spare < 0 or not sheet.header.width:
                return UNFIT
            return 0 if spare < sheet.header.width else 4

        sheet = self.sheets.partner(item.stem, item.position, misfit)
        if sheet is None or sheet.header.bitmap or (sheet.stem != item.stem and misfit(sheet) > UNFIT):
            return None
        bits = sheet.header.bits
        usual_row = rows.most_common(1)[0][0]
        if sheet.asset.name in self.shown and item.stem not in self.palettes.by_stem:
            palette: Item[Palette] | None = self.shown[sheet.asset.name][0]
        else:
            palette = self._palette(sheet, item.stem, max(rows) - min(rows) + 1 if bits == 4 else 1)
        parts = _palette_parts(palette, bits, rows) if palette else ()
        if palette:
            first = usual_row << 4 if bits == 4 else 0
            part = next((part for part in parts if 0 <= first - part.first < (part.count or 256)), parts[0])
            self.shown.setdefault(sheet.asset.name, (palette, max(0, part.start + first - part.first) >> bits))
        return Scene(
            item.asset.name,
            item.asset.name,
            f"gba{bits}",
            header.width,
            (Part(sheet.asset.name),),
            parts,
            entries="byte" if header.kind == AFFINE else None,
            arrangement=_arrangement(header, len(entries)),
            guess=not (palette and palette.stem == sheet.stem == item.stem),
        )

    def _palette(self, sheet: Item[Sheet], stem: str, rows: int = 1) -> Item[Palette] | None:
        bits = sheet.header.bits
        needed = rows << 4 if bits == 4 else max(sheet.data) + 1

        def misfit(palette: Item[Palette]) -> int:
            return UNFIT if len(palette.data) < 2 * needed else 4 * (palette.header.bits != bits)

        return self.palettes.by_stem.get(stem) or self.palettes.partner(sheet.stem, sheet.position, misfit)

    def _sheet(self, item: Item[Sheet]) -> Asset:
        header = item.header
        palette, row = self.shown.get(item.asset.name) or (self._palette(item, item.stem), 0)
        asset = item.asset._replace(
            layout=f"gba{header.bits}",
            width=header.width or max(1, min(SPRITE_WIDTH, header.tiles)),
            palette=palette and palette.asset.name,
            palette_row=row if palette and 0 < row << header.bits < len(palette.data) // 2 else None,
            guess=not (header.width and palette and palette.stem == item.stem),
        )
        if header.bitmap and header.width:
            return asset._replace(width=1, tile=f"{8 * header.width}x{8 * (header.tiles // header.width)}")
        # Without a size, it may grow. Sprites are loaded side by side, so a sheet of them has no room to.
        return asset._replace(size=None) if header.width else asset


def _palette_parts(palette: Item[Palette], bits: int, rows: Counter[int]) -> tuple[Part, ...]:
    """Where a palette's colours must be loaded, for a map that uses these rows."""
    name, slots, held = palette.asset.name, palette.header.slots, len(palette.data) // 2 >> bits
    if bits == 8:  # an extended palette has several sets of 256 colours, and a scene shows one
        usual = rows.most_common(1)[0][0]
        row = slots.index(usual) if usual in slots else usual
        return (Part(name, start=row << 8 if row < held else 0),)
    if slots != tuple(range(len(slots))) and rows.keys() <= set(slots) and max(slots) < 16:
        return tuple(Part(name, slot << 4, k << 4, 16) for k, slot in enumerate(slots))
    return (Part(name, first=0 if max(rows) < held else min(rows) << 4),)


def _arrangement(header: Map, count: int) -> str:
    if header.kind != TEXT or header.width <= BLOCK or header.width % BLOCK:
        return "rows"
    return "strips" if count < header.width * BLOCK else "screens"
