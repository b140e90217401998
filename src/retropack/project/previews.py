"""A folder's scenes, and the pictures of them that it keeps in `previews`."""

from retropack.core.errors import DataError
from retropack.graphics.layouts import layout_named
from retropack.graphics.scenes import Stage
from retropack.graphics.tiles import full_width, tile_bytes
from retropack.project.folder import Folder
from retropack.records.assets import Asset, Part, Scene

FOLDER = "previews"


def file_of(name: str) -> str:
    return f"{FOLDER}/{name}.png"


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
        asset.width or full_width(-(-len(state.current[asset]) // 2), 32),
        (Part(sheet.name, first=(asset.tiles_start or 0) // tile_bytes(layout)),),
        () if name is None else (Part(name, start=(asset.palette_row or 0) << layout.bits),),
        sheet.tile,
    )


def stage(state: Folder, scene: Scene, raws: dict[Asset, bytes]) -> Stage:
    kind = layout_named(scene.layout).colours or ""
    by_name = {asset.name: raw for asset, raw in raws.items()}
    return Stage(scene, by_name, lambda palette: state.colours(palette, kind, raws))
