"""A folder's scenes, and the files that show them: a picture in `previews`, and on request a map in `tiled`."""

from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from retropack.core.errors import DataError
from retropack.graphics import png
from retropack.graphics.layouts import layout_named
from retropack.graphics.scenes import Stage
from retropack.graphics.tiles import full_width, tile_bytes
from retropack.graphics.tmx import TiledMap
from retropack.project import lock
from retropack.project.folder import Folder, Raws
from retropack.project.lock import Pictured
from retropack.records.assets import Asset, Part, Scene


class Files(NamedTuple):
    picture: str
    tmx: str
    tile_set: str


def files_of(name: str) -> Files:
    return Files(f"previews/{name}.png", f"tiled/{name}.tmx", f"tiled/{name}.png")


def has_scene(asset: Asset) -> bool:
    return asset.tiles is not None and asset.layout == "data"


def scene_of(state: Folder, asset: Asset) -> Scene:
    """The scene that a map's own key `tiles` describes. That is the short way to write one."""
    sheet = state.by_name.get(asset.tiles or "")
    if sheet is None or sheet.layout == "data":
        raise DataError(f"its tiles, {asset.tiles!r}, must be an asset with a layout of pixels")
    if asset.width == 0:
        raise DataError("the width must be a whole number from 1 up, not 0")
    layout = layout_named(sheet.layout, sheet.tile)
    palette = sheet.palette if asset.palette is None else asset.palette
    name = f"0x{palette:X}" if isinstance(palette, int) else palette
    return Scene(
        asset.name,
        asset.name,
        sheet.layout,
        asset.width or full_width(-(-len(state.current[asset.name]) // 2), 32),
        (Part(sheet.name, first=(asset.tiles_start or 0) // tile_bytes(layout)),),
        () if name is None else (Part(name, start=(asset.palette_row or 0) << layout.bits),),
        sheet.tile,
    )


def stage(state: Folder, scene: Scene, raws: Raws) -> Stage:
    kind = layout_named(scene.layout).colours or ""
    return Stage(scene, raws, lambda palette: state.colours(palette, kind, raws))


def draw(state: Folder, scene: Scene, tiled: bool) -> tuple[dict[str, bytes], Pictured]:
    """The files of a scene as it is now, and their record for the lock."""
    now, names = stage(state, scene, state.current), files_of(scene.name)
    files = {names.picture: now.draw()}
    if tiled:
        tiled_map = TiledMap(now)
        files[names.tile_set] = png.write(tiled_map.tile_set(), now.palette)
        files[names.tmx] = tiled_map.write(PurePosixPath(names.tile_set.replace("\\", "/")).name)
    return files, Pictured(
        scene,
        {name: state.by_name[name].place for name in scene.assets},
        {part.asset: lock.to_text(now.colours_of(part.asset).tobytes()) for part in scene.palettes},
        {name: lock.hash_of(data) for name, data in files.items()},
    )


def as_drawn(state: Folder, record: Pictured) -> Stage:
    """A scene as the lock has it, with its assets under their names of today."""
    by_place = {asset.place: asset.name for asset in state.by_name.values()}
    for name, place in record.places.items():
        if place not in by_place:
            raise DataError(
                f"it was drawn from {name}, which is no longer in the manifest; restore that, or delete this"
            )

    def renamed(name: str) -> str:
        return by_place[record.places[name]]

    def parts(old: tuple[Part, ...]) -> tuple[Part, ...]:
        return tuple(part._replace(asset=renamed(part.asset)) for part in old)

    scene, blocks = record.scene, record.scene.blocks
    if blocks:
        table = blocks.table and renamed(blocks.table)
        blocks = blocks._replace(asset=renamed(blocks.asset), table=table, companions=parts(blocks.companions))
    scene = scene._replace(map=renamed(scene.map), tiles=parts(scene.tiles), blocks=blocks)
    return Stage(
        scene, state.last, lambda name: np.frombuffer(lock.from_text(record.palettes[name]), np.uint8).reshape(-1, 3)
    )
