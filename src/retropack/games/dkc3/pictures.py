"""How the assets that an image still has are drawn, alone and in scenes."""

import struct
from collections import Counter
from collections.abc import Mapping, Sequence

from retropack.codecs import RAW
from retropack.games.dkc3 import catalogue
from retropack.graphics.layouts import LAYOUTS
from retropack.platforms.image import Image
from retropack.records.assets import Asset, Contents, Part, Scene
from retropack.records.hits import Hit

ACROSS = 32
# The tiles that are in no scene, and are not the usual snes4. Mode 7 has a byte for each pixel, as the GBA does.
LONE_TILES = {
    "banana_bird_queen_layer3_tiledata": "snes2",
    "brother_bear_house_bg_tiledata": "snes2",
    "rareware_mode7_logo_tiledata": "gba8",
}
FONTS = {"dialogue_font_tiledata"}  # three error screens have maps of it, but code writes all the dialogue with it


def contents(image: Image, streams: Sequence[Hit], plain: Mapping[str, Hit]) -> Contents:
    hits = {hit.name: hit for hit in reversed(streams) if hit.name} | dict(plain)
    kinds = {each.name: each.content for table in (catalogue.assets(), catalogue.plain()) for each in table}
    assets = {name: _alone(name, hit, kinds[name]) for name, hit in hits.items() if hit.name == name}
    scenes = []
    for listed in reversed(catalogue.scenes()):  # a sheet takes the colours of the first scene that has it
        scene = _as_present(listed, hits)
        for part in listed.tiles:
            if part.asset in assets:
                assets[part.asset] = assets[part.asset]._replace(layout=listed.layout)
        if scene is None:
            continue
        raw = image.raw(hits[scene.map]._replace(options=assets[scene.map].format_options))
        words = struct.unpack_from(f"<{len(raw) // 2}H", raw)[scene.start :][: scene.cells]
        uses = sorted({word + scene.add & 0x1FFF for word in words})  # each a palette's row and a tile
        scene = _with_used_tiles(scene, uses, hits)
        for part in scene.tiles:
            if colours := _colours_of(scene, part, uses, hits):
                assets[part.asset] = assets[part.asset]._replace(palette=colours[0], palette_row=colours[1] or None)
        if _is_simple(scene):
            first = scene.tiles[0].first * 8 * LAYOUTS[scene.layout].bits
            short = assets[scene.map]._replace(width=scene.width, tiles=scene.tiles[0].asset, tiles_start=first or None)
            assets[scene.map] = short
        else:
            scenes.append(scene)
    return Contents(tuple(assets.values()), tuple(reversed(scenes)))


def _alone(name: str, hit: Hit, content: str) -> Asset:
    asset = Asset(name, hit.offset, hit.format, size=hit.size if hit.format == RAW else None)
    if content == "tiles":
        return asset._replace(layout=LONE_TILES.get(name, "snes4"), width=ACROSS, fixed=name in FONTS)
    return asset._replace(layout="bgr555", width=min(16, hit.size // 2)) if content.endswith("palette") else asset


def _as_present(scene: Scene, hits: Mapping[str, Hit]) -> Scene | None:
    """The scene without the parts that the image has lost; None if that leaves nothing to draw."""

    def present(parts: Sequence[Part]) -> tuple[Part, ...]:
        return tuple(part._replace(asset=hits[part.asset].name or "") for part in parts if part.asset in hits)

    if scene.map not in hits or hits[scene.map].size <= 2 * scene.start or scene.tiles[0].asset not in hits:
        return None
    return scene._replace(map=hits[scene.map].name or "", tiles=present(scene.tiles), palettes=present(scene.palettes))


def _with_used_tiles(scene: Scene, uses: Sequence[int], hits: Mapping[str, Hit]) -> Scene:
    """A hack's map may use more of its sheet than Rare left room for."""
    sheet, *others = scene.tiles
    held = hits[sheet.asset].size // (8 * LAYOUTS[scene.layout].bits)
    needed = [count for use in uses if (count := (use & 0x3FF) - sheet.first + 1) <= held]
    return scene._replace(tiles=(sheet._replace(count=max([sheet.count or 0, *needed])), *others))


def _is_simple(scene: Scene) -> bool:
    """Whether it has no colours, and the map's own key `tiles` can say the rest.

    It is then written that way, so that a palette which the user gives to the sheet colours the map too.
    """
    whole = (scene.name, scene.start, scene.cells, scene.arrangement, scene.add) == (scene.map, 0, None, "rows", 0)
    return whole and not scene.palettes and len(scene.tiles) == 1


def _colours_of(scene: Scene, tiles: Part, uses: Sequence[int], hits: Mapping[str, Hit]) -> tuple[str, int] | None:
    """A sheet has one row of colours: that in which the map shows most of its tiles. Returns the palette and row."""
    bits = LAYOUTS[scene.layout].bits
    numbers = range(tiles.first, tiles.first + (tiles.count or 0))
    for row, _ in Counter(use >> 10 for use in uses if use & 0x3FF in numbers).most_common():
        for part in reversed(scene.palettes):
            start = (row << bits) - part.first
            if 0 <= start < (part.count or hits[part.asset].size // 2) and not start % (1 << bits):
                return part.asset, start >> bits
    return None
