"""What an image holds: the assets and scenes that its game is known to have, and a guess at the other streams."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retropack.codecs import RAW
from retropack.games.game import Game
from retropack.graphics import tiles
from retropack.graphics.guessing.fitting import picture_width
from retropack.graphics.guessing.kinds import Console, Kind, kind_of
from retropack.graphics.layouts import LAYOUTS, layout_named
from retropack.graphics.scenes import Stage
from retropack.records.assets import Asset, Contents, Part, Scene
from retropack.records.hits import Hit, extent, reading_of
from retropack.rom.pairing import Colouring, Pairing, Piece, Screen
from retropack.rom.surroundings import Surroundings

MOST_JUDGED = 1 << 17  # pixels of one picture, when its palette is looked for


class Survey(NamedTuple):
    contents: Contents
    kinds: dict[int, Kind]  # what each stream that the game does not know seems to be, by its offset
    warnings: list[str]


def survey(game: Game, hits: Sequence[Hit]) -> Survey:
    known = game.contents(hits)
    platform = game.image.platform
    console = Console(platform.layouts, platform.bitmaps, platform.screen)
    guesses = _Guesses(known)
    readings = Counter(hit.offset for hit in hits)
    taken = {asset.offset for asset in known.assets}
    pieces, warnings = [], []
    for hit in hits:
        if hit.offset in taken:
            continue
        taken.add(hit.offset)
        if readings[hit.offset] > 1:
            ways = " or ".join(reading_of(each) for each in hits if each.offset == hit.offset)
            warnings.append(f"the stream at 0x{hit.offset:X} may be {ways}; say which by adding it to the manifest")
            continue
        raw = game.image.raw(hit)
        pieces.append(Piece(extent(hit), raw, kind_of(raw, console)))
        guesses.add(pieces[-1], hit)
    if any(piece.kind.what in ("tiles", "bitmap", "map") for piece in pieces):
        plain = (range(each.offset, each.offset + each.size) for each in known.assets if each.offset and each.size)
        guesses.pair(pieces, Pairing(pieces, Surroundings(game.image, [*map(extent, hits), *plain]), console))
    assets = sorted([*known.assets, *guesses.assets.values()], key=lambda asset: asset.offset or 0)
    return Survey(Contents(tuple(assets), (*known.scenes, *guesses.scenes)), guesses.kinds, warnings)


class _Guesses:
    """Turns pieces and their partners into assets and scenes."""

    def __init__(self, known: Contents) -> None:
        self.names = {asset.name for asset in known.assets}
        self.assets: dict[int, Asset] = {}
        self.kinds: dict[int, Kind] = {}
        self.scenes: list[Scene] = []
        self.unpacked: dict[int, range] = {}

    def add(self, piece: Piece, hit: Hit | None = None) -> str:
        """Returns its asset's name. Unpacked data that several pictures use is as long as any of them needs."""
        at, kind = piece.place.start, piece.kind
        if at in self.assets and (piece.packed or len(piece.raw) <= len(self.unpacked[at])):
            return self.assets[at].name
        if hit:
            name = f"{hit.name}_{at:06X}" if hit.name in self.names else hit.name or f"{at:06X}"
            asset = Asset(name, at, hit.format, options=tuple((hit.options or {}).items()))
        else:
            asset = Asset(f"{at:06X}", at, RAW, size=len(piece.raw))
            self.unpacked[at] = piece.place
        if kind.what not in ("data", "map"):
            tile = "1x1" if kind.what == "bitmap" and LAYOUTS[kind.layout].tiled else None
            asset = asset._replace(layout=kind.layout, tile=tile, width=kind.width)
        if kind.what == "tiles":
            asset = _as_cut(asset, piece.raw)
        self.names.add(asset.name)
        self.assets[at], self.kinds[at] = asset._replace(guess=kind.what != "data"), kind
        return asset.name

    def pair(self, pieces: Sequence[Piece], pairing: Pairing) -> None:
        screens = [pairing.tiles_for(piece) for piece in pieces if piece.kind.what == "map"]
        mapped = {screen.tiles.place for screen in screens if screen}
        screens += [pairing.map_for(each) for each in pieces if each.kind.what == "tiles" and each.place not in mapped]
        for screen in filter(None, screens):
            if self._has_room(screen.map) and self._has_room(screen.tiles):
                self._add_scene(screen, pairing)
        for piece in pieces:
            asset = self.assets[piece.place.start]
            if asset.layout != "data" and LAYOUTS[asset.layout].colours and asset.palette is None:
                pixels = tiles.unpack(piece.raw[:MOST_JUDGED], layout_named(asset.layout, asset.tile))
                if piece.kind.what == "bitmap" and asset.width:
                    pixels = pixels[: len(pixels) // asset.width * asset.width].reshape(-1, asset.width)
                self._colour(piece, pairing.palette_for(pixels, asset.layout, [piece]), 0)

    def _add_scene(self, screen: Screen, pairing: Pairing) -> None:
        cells, sheet = self.add(screen.map), self.add(screen.tiles)
        parts = (Part(sheet, screen.first_tile),)
        scene = Scene(cells, cells, screen.layout, screen.width, parts, arrangement=screen.arrangement, guess=True)
        self.kinds[screen.map.place.start] = Kind("map", screen.layout, screen.width)
        stage = Stage(scene, {cells: screen.map.raw, sheet: screen.tiles.raw}, lambda name: np.zeros((0, 3), np.uint8))
        row = 1 << stage.layout.bits
        pixels = stage.pixels()
        pixels = pixels[: MOST_JUDGED * 4 // pixels.shape[1]]
        pixels = np.where(pixels & row - 1, pixels, 0) if stage.entries.backdrop else pixels
        colouring = pairing.palette_for(pixels, screen.layout, [screen.map, screen.tiles])
        if colouring and self._has_room(colouring.palette):
            scene = scene._replace(palettes=(Part(self.add(colouring.palette), colouring.first, colouring.start),))
            commonest = int(np.bincount(pixels[pixels > 0].astype(int) // row, minlength=1).argmax())
            self._colour(screen.tiles, colouring, commonest * row)
        self.scenes.append(scene)

    def _colour(self, piece: Piece, colouring: Colouring | None, index: int) -> None:
        """Draw a piece in the palette's colours from the picture's `index` on, unless it has some already."""
        asset = self.assets[piece.place.start]
        if colouring and asset.palette is None and self._has_room(colouring.palette):
            row = max(0, index - colouring.first + colouring.start) >> LAYOUTS[asset.layout].bits
            palette = self.add(colouring.palette)
            self.assets[piece.place.start] = asset._replace(palette=palette, palette_row=row or None)

    def _has_room(self, piece: Piece) -> bool:
        """Two guesses may not claim the same bytes, or an edit to one would undo the other."""
        place = piece.place
        return piece.packed or all(
            self.kinds[at][:2] == piece.kind[:2] if at == place.start else other.stop <= place.start or place.stop <= at
            for at, other in self.unpacked.items()
        )


def _as_cut(asset: Asset, raw: bytes) -> Asset:
    """A sheet as wide as the picture that its tiles were cut from. If that is narrow, they are a sprite's frames."""
    layout = LAYOUTS[asset.layout]
    sheet = tiles.unpack(raw, layout)
    across = picture_width(sheet)
    if across is None:
        return asset
    frames, rest = divmod(len(sheet), across**2)
    if across > 8 or rest or frames < 3 or layout.by_columns:
        return asset._replace(width=across) if len(sheet) <= 8 * across**2 else asset
    return asset._replace(tile=f"{8 * across}x{8 * across}/8x8", width=tiles.full_width(frames, 32 // across))
