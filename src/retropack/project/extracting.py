"""Writes a game's assets as editable files."""

import os
from pathlib import Path
from typing import NamedTuple

from retropack.core.errors import DataError, Error
from retropack.core.files import real, write_files
from retropack.project import lock, manifest
from retropack.project.folder import Folder, checked_source, open_source
from retropack.project.manifest import Asset, Manifest
from retropack.project.source import Faults

PREVIEWS = "previews"


class Extracted(NamedTuple):
    """Paths within the folder: the `files` of all assets, and those among them that hold edits."""

    files: tuple[str, ...]
    edited: tuple[str, ...]
    previews: tuple[str, ...]
    warnings: tuple[str, ...]


def extract(source: str | os.PathLike[str], folder: str | os.PathLike[str], *, image: str | None = None) -> Extracted:
    """Fill `folder` from a ROM or a Micro Machines folder. Done again, it follows the manifest and keeps edits."""
    path = Path(folder)
    new: dict[Path, bytes] = {}
    if (path / manifest.NAME).exists():
        described = manifest.load(path)
        game = checked_source(path, described, Path(source))
    else:
        game = open_source(Path(source), image)
        described = Manifest(_relative(game.path, path), game.kind, game.sha256, tuple(game.discover()))
        if not described.assets:
            game.warnings.append(f"no streams were found; add those that you know of to {manifest.NAME}")
        for name in (lock.NAME, *(asset.file for asset in described.assets)):
            if (path / name).exists():
                raise DataError(f"{path / name} exists, and there is no {manifest.NAME}; name an empty folder")
        new[path / manifest.NAME] = manifest.dump(described)

    faults = Faults()
    state = Folder(path, described, game, faults, must_exist=False)
    faults.check()
    old_files = {manifest.inside(path, drawing.file) for drawing in state.files.values()}
    previews = []
    for asset, raw in state.current.items():
        try:
            file = manifest.inside(path, asset.file)
            state.drawn[asset.place] = drawing = state.drawing(asset, state.current)
            if drawing != state.files.get(asset):
                if file.exists() and file not in old_files:
                    raise DataError("a file of that name is in the way; move it")
                if asset.layout != "data" and len(raw) != len(state.original[asset]):
                    raise DataError("its size has been edited, so its layout must stay data")
                new[file] = drawing.draw(raw)
            if asset.tiles is not None and asset.layout == "data":
                previews.append(f"{PREVIEWS}/{asset.name}.png")
                new[manifest.inside(path, previews[-1])] = _preview(state, asset)
        except (Error, OSError) as error:
            faults.add(asset.file, error)
    if clash := {name.casefold() for name in previews} & {asset.file.casefold() for asset in described.assets}:
        faults.add(min(clash), DataError("that is the name of a preview"))
    faults.check()
    # An asset taken out of the manifest stays on record, unless its file has gone to another.
    places = {asset.file: asset.place for asset in described.assets}
    new[path / lock.NAME] = lock.dump({at: old for at, old in state.drawn.items() if places.get(old.file, at) == at})
    write_files(new, old_files - {manifest.inside(path, asset.file) for asset in described.assets}, make_folders=True)
    edited = tuple(asset.file for asset in state.edited())
    return Extracted(tuple(asset.file for asset in described.assets), edited, tuple(previews), tuple(game.warnings))


def _preview(state: Folder, asset: Asset) -> bytes:
    tiles = state.by_name.get(asset.tiles or "")
    if tiles is None or tiles.layout == "data":
        raise DataError(f"its tiles, {asset.tiles!r}, must be an asset with a layout of pixels")
    looks = asset._replace(tile=tiles.tile, palette=tiles.palette if asset.palette is None else asset.palette)
    bank = bytes(min(asset.tiles_start or 0, 1 << 16)) + state.current[tiles]
    return state.drawing(looks, state.current, tiles.layout).view(bank).draw(state.current[asset])


def _relative(source: Path, folder: Path) -> str:
    source, folder = real(source), real(folder)
    return Path(os.path.relpath(source, folder) if source.anchor == folder.anchor else source).as_posix()
