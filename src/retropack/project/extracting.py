"""Writes a game's assets as editable files."""

import os
from pathlib import Path
from typing import NamedTuple

from retropack.core.errors import DataError, Error
from retropack.core.files import real, spare_inputs, write_files
from retropack.project import lock, manifest, previews
from retropack.project.folder import Folder, checked_source, open_source
from retropack.project.manifest import Manifest
from retropack.records.source import Faults


class Extracted(NamedTuple):
    """Paths within the folder: the `files` of all assets, and those among them that hold edits."""

    files: tuple[str, ...]
    edited: tuple[str, ...]
    previews: tuple[str, ...]
    warnings: tuple[str, ...]


def extract(source: str | os.PathLike[str], folder: str | os.PathLike[str], *, image: str | None = None) -> Extracted:
    """Fill `folder` from a ROM or a game's folder. Done again, it follows the manifest and keeps edits."""
    path = Path(folder)
    new: dict[Path, bytes] = {}
    if (path / manifest.NAME).exists():
        described = manifest.load(path)
        game = checked_source(path, described, Path(source))
    else:
        game = open_source(Path(source), image)
        described = Manifest(_relative(game.path, path), game.kind, game.sha256, *game.discover())
        if not described.assets:
            game.warnings.append(f"no streams were found; add those that you know of to {manifest.NAME}")
        for name in (
            lock.NAME,
            *(asset.file for asset in described.assets),
            *(previews.file_of(s.name) for s in described.scenes),
        ):
            if (path / name).exists():
                raise DataError(f"{path / name} exists, and there is no {manifest.NAME}; name an empty folder")
        new[path / manifest.NAME] = manifest.dump(described)

    faults = Faults()
    state = Folder(path, described, game, faults, must_exist=False)
    faults.check()
    old_files = {manifest.inside(path, drawing.file) for drawing in state.files.values()}
    scenes = list(described.scenes)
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
                scenes.append(previews.scene_of(state, asset))
        except (Error, OSError) as error:
            faults.add(asset.file, error)
    pictures = [previews.file_of(scene.name) for scene in scenes]
    for scene, name in zip(scenes, pictures, strict=True):
        try:
            new[manifest.inside(path, name)] = previews.stage(state, scene, state.current).draw()
        except (Error, OSError) as error:
            faults.add(name, error)
    if clash := {name.casefold() for name in pictures} & {asset.file.casefold() for asset in described.assets}:
        faults.add(min(clash), DataError("that is the name of a preview"))
    faults.check()
    # An asset taken out of the manifest stays on record, unless its file has gone to another.
    places = {asset.file: asset.place for asset in described.assets}
    new[path / lock.NAME] = lock.dump({at: old for at, old in state.drawn.items() if places.get(old.file, at) == at})
    renamed = old_files - {manifest.inside(path, asset.file) for asset in described.assets}
    spare_inputs([*game.inputs(), *described.files], [*new, *renamed])
    write_files(new, renamed, make_folders=True)
    edited = tuple(asset.file for asset in state.edited())
    return Extracted(tuple(asset.file for asset in described.assets), edited, tuple(pictures), tuple(game.warnings))


def _relative(source: Path, folder: Path) -> str:
    source, folder = real(source), real(folder)
    return Path(os.path.relpath(source, folder) if source.anchor == folder.anchor else source).as_posix()
