"""Writes a game's assets as editable files."""

import os
from pathlib import Path
from typing import NamedTuple

from retropack.core.errors import DataError, Error
from retropack.core.files import read_file, real, spare_inputs, write_files
from retropack.project import lock, manifest, previews
from retropack.project.folder import Folder, can_grow, checked_source, open_source
from retropack.project.lock import Held, Lock, Pictured
from retropack.project.manifest import Manifest
from retropack.project.matching import recorded
from retropack.project.scene_edits import SceneEdits
from retropack.records.assets import Asset
from retropack.records.source import Faults, Source


class Extracted(NamedTuple):
    """Paths within the folder: the `files` of all assets, those that hold edits, and the scenes' pictures."""

    files: tuple[str, ...]
    edited: tuple[str, ...]
    previews: tuple[str, ...]
    warnings: tuple[str, ...]


def extract(
    source: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    image: str | None = None,
    tiled: bool = False,
    matching: bool = False,
) -> Extracted:
    """Fill `folder` from a ROM or a game's folder. Done again, it follows the manifest and keeps edits.

    `tiled` also writes each scene as a map for the editor Tiled. `matching` records in the manifest how to pack each
    asset so that it has the game's own bytes.
    """
    path = Path(folder)
    new: dict[Path, bytes] = {}
    if (path / manifest.NAME).exists():
        described = manifest.load(path)
        game = checked_source(path, described, Path(source))
    else:
        game = open_source(Path(source), image)
        described = _first_manifest(game, path)
        new[path / manifest.NAME] = manifest.dump(described)

    faults = Faults()
    state = Folder(path, described, game, faults, must_exist=False)
    faults.check()
    edits = SceneEdits(state, described.scenes, faults)
    faults.check()
    edits.undrawable.check()
    if matching:
        text = new.get(path / manifest.NAME) or manifest.read(path)
        matched, warnings = recorded(text, described.assets, game, faults)
        game.warnings += warnings
        if matched != text:
            new[path / manifest.NAME] = matched
    writer = Writer(state, edits, faults)
    for asset in described.assets:
        writer.add_asset(asset)
    faults.check()
    records = writer.add_scenes(tiled)
    faults.check()
    new |= writer.new
    new[path / lock.NAME] = lock.dump(writer.lock(records))
    spare_inputs([*game.inputs(), *described.files], [*new, *writer.stale])
    write_files(new, writer.stale, make_folders=True)
    return Extracted(
        tuple(asset.file for asset in described.assets),
        tuple(asset.file for asset in state.edited()),
        tuple(previews.files_of(scene.name).picture for scene in edits.scenes),
        (*game.warnings, *(warning for some in edits.warnings.values() for warning in some)),
    )


class Writer:
    """Gathers the files that must be written anew, and those that are `stale`."""

    def __init__(self, state: Folder, edits: SceneEdits, faults: Faults) -> None:
        self.state = state
        self.edits = edits
        self.faults = faults
        self.new: dict[Path, bytes] = {}
        self.old = {state.inside(file) for file in (*(each.file for each in state.files.values()), *edits.files)}
        self.stale = set(self.old)
        self.in_scenes = {name for scene in edits.scenes for name in scene.assets}
        self.drawings = dict(state.lock.drawings)
        self.held = dict(state.lock.held)

    def add_asset(self, asset: Asset) -> None:
        state, name = self.state, asset.name
        at_fault = name
        try:
            original, raw = state.original[name], state.current[name]
            at_fault = asset.file
            self.drawings[asset.place] = drawing = state.drawing(asset, state.current)
            raw_hash, held = lock.hash_of(raw), state.lock.held.get(asset.place)
            # A file that was not decoded holds other bytes if the manifest has changed how the asset is unpacked.
            is_held = name in state.decoded or (held is not None and held.raw_hash == raw_hash)
            if drawing == state.files.get(name) and is_held and name not in self.edits.editors:
                file_hash = state.hashes[name]
                self.stale.discard(state.inside(asset.file))
                if held and name not in self.in_scenes:
                    return  # nothing is drawn from it, so its record can stay too
            elif asset.layout == "data":
                file_hash = self._add(asset.file, raw)
            elif len(raw) == len(original) or (len(raw) > len(original) and can_grow(asset, drawing)):
                file_hash = self._add(asset.file, drawing.view(len(original)).draw(raw))
            else:
                raise DataError("its size has been edited, so its layout must stay data")
            self.held[asset.place] = Held(file_hash, raw_hash, "" if raw == original else lock.to_text(raw))
        except (Error, OSError) as error:
            self.faults.add(at_fault, error)

    def add_scenes(self, tiled: bool) -> list[Pictured]:
        """A scene that has a Tiled map keeps one."""
        taken = {asset.file.casefold() for asset in self.state.by_name.values()}
        records = []
        for scene in self.edits.scenes:
            names = previews.files_of(scene.name)
            try:
                files, record = previews.draw(self.state, scene, tiled or names.tmx in self.edits.files)
                records.append(record)
                for file, data in files.items():
                    if file.casefold() in taken:
                        raise DataError(f"{file} is the name of a preview, and of an asset's file")
                    self._add(file, data)
            except (Error, OSError) as error:
                self.faults.add(names.picture, error)
        return records

    def lock(self, scenes: list[Pictured]) -> Lock:
        """An asset taken out of the manifest stays on record, unless its file has gone to another."""
        places = {asset.file: asset.place for asset in self.state.by_name.values()}
        drawings = {at: old for at, old in self.drawings.items() if places.get(old.file, at) == at}
        return Lock(drawings, {at: held for at, held in self.held.items() if at in drawings}, scenes)

    def _add(self, name: str, data: bytes) -> str:
        file = self.state.inside(name)
        if file not in self.old and file.exists():
            raise DataError("a file of that name is in the way; move it")
        if file not in self.old or read_file(file) != data:
            self.new[file] = data
        self.stale.discard(file)
        return lock.hash_of(data)


def _first_manifest(game: Source, folder: Path) -> Manifest:
    described = Manifest(_relative(game.path, folder), game.kind, game.sha256, *game.discover())
    if not described.assets:
        game.warnings.append(f"no streams were found; add those that you know of to {manifest.NAME}")
    scenes = [scene.name for scene in described.scenes]
    scenes += [asset.name for asset in described.assets if previews.has_scene(asset)]
    names = [lock.NAME, *(asset.file for asset in described.assets)]
    for name in names + [file for scene in scenes for file in previews.files_of(scene)]:
        if (folder / name).exists():
            raise DataError(f"{folder / name} exists, and there is no {manifest.NAME}; name an empty folder")
    return described


def _relative(source: Path, folder: Path) -> str:
    source, folder = real(source), real(folder)
    return Path(os.path.relpath(source, folder) if source.anchor == folder.anchor else source).as_posix()
