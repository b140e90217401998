"""The scan's contact sheet: one HTML file with nothing outside it."""

import base64
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.resources import files

import jinja2
import numpy as np

from retropack.codecs import RAW
from retropack.codecs.options import flags_for
from retropack.core.errors import Error
from retropack.games import game_of
from retropack.graphics import palettes, png, tiles
from retropack.graphics.colours import Pixels
from retropack.graphics.guessing.kinds import Kind
from retropack.graphics.layouts import LAYOUTS, layout_named
from retropack.graphics.scenes import Stage
from retropack.graphics.view import View
from retropack.platforms.image import Image
from retropack.records.assets import Asset, Scene
from retropack.records.hits import Hit
from retropack.rom.file_assets import bytes_of, contents_of
from retropack.rom.files import Tree
from retropack.rom.survey import survey

THUMBNAIL_TILES = 256
MOST_FILES = 1000
MOST_SHOWN = 1 << 17  # bytes of one asset


def contact_sheet(image: Image, hits: Sequence[Hit], file: str) -> bytes:
    """Of an image that holds files, the page has only the first pictures, since there may be many thousands."""
    kinds: dict[int, Kind] = {}
    if any(hit.path for hit in hits):
        tree = Tree(image)
        contents = contents_of(tree)
        raws = {asset.name: bytes_of(asset, tree.find(asset.path or "")) for asset in contents.assets}
        by_path = {asset.path: asset for asset in reversed(contents.assets) if _is_art(asset)}
        shown = [(hit, by_path[hit.path]) for hit in hits if hit.path in by_path][:MOST_FILES]
        scenes = contents.scenes[:MOST_FILES]
    else:
        contents, kinds, _ = survey(game_of(image), [hit for hit in hits if hit.convincing])
        found = {
            asset: image.hit_at(asset.offset or 0, asset.format, asset.format_options) for asset in contents.assets
        }
        raws = {asset.name: image.raw(hit) for asset, hit in found.items() if hit}
        by_offset = {asset.offset: asset for asset in contents.assets}
        shown = [(hit, by_offset.get(hit.offset, Asset(""))) for hit in hits]
        scenes = contents.scenes
    artist = _Artist(image, contents.assets, raws)
    layouts = image.platform.layouts
    cards = [artist.card(hit, asset, file) | {"kind": kinds.get(hit.offset)} for hit, asset in shown]
    screens = []
    for scene in scenes:
        with suppress(Error):  # a hack may have broken one, and the page is still of use without it
            screens.append({"scene": scene, "picture": _encoded(artist.screen(scene))})
    template = jinja2.Template(
        files(__package__).joinpath("report.html").read_text("utf-8"), autoescape=True, trim_blocks=True
    )
    page: str = template.render(
        title=image.title or file,
        file=file,
        kind=image.kind,
        screens=screens,
        cards=cards,
        left_out=len(hits) - len(cards),
        layouts=layouts,
        formats=sorted({hit.format for hit in hits}),
    )
    return page.encode("utf-8", "replace")


def _is_art(asset: Asset) -> bool:
    return asset.layout != "data" and LAYOUTS[asset.layout].colours is not None


class _Artist:
    """Draws assets and scenes straight from an image."""

    def __init__(self, image: Image, assets: Sequence[Asset], raws: Mapping[str, bytes]) -> None:
        self.image = image
        self.assets = {asset.name: asset for asset in assets}
        self.raws = raws

    def card(self, hit: Hit, asset: Asset, file: str) -> dict[str, object]:
        """A stream's thumbnails, by the layout that they show it in, and the command that draws each."""
        image = self.image
        raw = (self.raws[asset.name] if hit.path else image.raw(hit)) or b"\0"
        layouts = image.platform.layouts
        thumbnails = {name: _thumbnail(raw, name) for name in layouts}
        flags = {name: f"--layout {name}" for name in layouts}
        likely = layouts[0]
        if asset.layout != "data":
            likely = asset.layout if asset.tile is None else f"{asset.layout} {asset.tile}"
            flags[likely] = shlex.join(self.flags(asset))
            if asset.palette is not None or likely not in layouts:
                thumbnails[likely] = _encoded(self.sheet(asset, raw))
        command = ["retropack", "decompress", f"./{file}" if file.startswith("-") else file]
        command += ["--offset", f"0x{hit.offset:X}", "-f", hit.format, *flags_for(hit.options or {})]
        return {
            "hit": hit,
            "address": "" if hit.address is None else image.platform.show(hit.address),
            "palette": asset.palette,
            "likely": likely,
            "thumbnails": thumbnails,
            "flags": flags,
            "command": shlex.join(command),
            "output": hit.name or f"{hit.offset:06X}",
        }

    def sheet(self, asset: Asset, raw: bytes) -> bytes:
        palette, kind = (None, None) if asset.palette is None else self._palette(asset.palette, asset.layout)
        view = View(asset.layout, asset.width, asset.tile, palette, asset.palette_row or 0, None, kind)
        picture = view.draw(raw if view.layout.whole_planes else raw[:MOST_SHOWN])
        grey = palette is None and view.layout.colours
        return _in_greys(np.asarray(png.load(picture))) if grey else picture

    def screen(self, scene: Scene) -> bytes:
        def colours(name: str) -> Pixels:
            return palettes.console_colours(*self._palette(name, scene.layout))

        stage = Stage(scene, self.raws, colours)
        return stage.draw() if scene.palettes else _in_greys(stage.pixels() & np.uint8((1 << stage.layout.bits) - 1))

    def flags(self, asset: Asset) -> list[str]:
        """The flags with which `decompress` draws it so. A packed palette cannot be named by a flag."""
        palette = self.assets.get(str(asset.palette))
        at = f"0x{palette.offset:X}" if palette and palette.format == RAW and palette.offset else None
        values = {"layout": asset.layout, "tile": asset.tile, "width": asset.width, "palette": at}
        values["palette-row"] = at and asset.palette_row
        return [word for flag, value in values.items() if value for word in (f"--{flag}", str(value))]

    def _palette(self, palette: str | int, layout: str) -> tuple[bytes, str]:
        usual = layout_named(layout).colours or ""
        if owner := self.assets.get(str(palette)):
            return self.raws[owner.name], usual if owner.layout == "data" else owner.layout
        place = palette if isinstance(palette, int) else int(palette, 16)
        return self.image.colours_at(place, tiles.tile_bytes(LAYOUTS[usual])), usual


def _thumbnail(raw: bytes, name: str) -> str:
    """The first tiles."""
    layout = LAYOUTS[name]
    count = THUMBNAIL_TILES * (1 if layout.tiled else 64)
    pixels = tiles.to_sheet(tiles.unpack(raw[: -(-count * tiles.tile_bits(layout) // 8)], layout), layout.across)
    return _encoded(png.write(pixels) if layout.parts else _in_greys(pixels))


def _in_greys(pixels: Pixels) -> bytes:
    """The greys span the indices in use, or most 8-bit art would be nearly black."""
    greys = np.linspace(0, 255, int(pixels.max()) + 1).astype(np.uint8)
    return png.write(pixels, np.repeat(greys[:, None], 3, axis=1))


def _encoded(picture: bytes) -> str:
    return base64.b64encode(picture).decode()
