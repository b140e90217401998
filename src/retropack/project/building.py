"""Makes the game again from an editable folder."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from retropack.core.files import file_named, read_file, spare_inputs, write_files
from retropack.project import manifest
from retropack.project.folder import Folder, checked_source
from retropack.project.scene_edits import SceneEdits
from retropack.records.hits import Replacement
from retropack.records.source import Faults, Target
from retropack.rom.free_ranges import Pairs
from retropack.rom.outputs import check_outputs

AnyPath = str | os.PathLike[str]


class Outcome(NamedTuple):
    changes: dict[str, Replacement]
    matches: bool | None  # whether the new game equals the source; known only if it was repacked and written


def build(
    folder: AnyPath,
    output: AnyPath | None = None,
    *,
    patch: AnyPath | None = None,
    source: AnyPath | None = None,
    relocate: bool = False,
    free: Pairs = (),
    repack: bool = False,
) -> dict[str, Replacement]:
    """Write the game with the edited assets packed again, or a patch, or both; and return what changed, by name.

    `source` is where the original is, if it has moved. `repack` reads every file and packs every asset again, edited
    or not. Any fault is reported with all others, and nothing written.
    """
    return build_folder(Path(folder), output, patch, source, relocate, free, repack).changes


def build_folder(
    path: Path,
    output: AnyPath | None,
    patch: AnyPath | None,
    source: AnyPath | None,
    relocate: bool,
    free: Pairs,
    repack: bool,
) -> Outcome:
    described = manifest.load(path)
    game = checked_source(path, described, None if source is None else Path(source))
    new_game = None if output is None else Path(output) if game.path.is_dir() else file_named(output)
    new_patch = None if patch is None else file_named(patch)
    faults = Faults()
    state = Folder(path, described, game, faults, must_exist=True, thorough=repack)
    edits = SceneEdits(state, described.scenes, faults)
    inputs = [game.path, *state.inputs(), *map(state.inside, edits.files)]
    check_outputs(new_game, new_patch, inputs)
    to_pack = state.edited()
    if repack:
        wanted = (asset for asset in described.assets if asset.repack and asset.name not in state.faulty)
        to_pack = {asset: state.current[asset.name] for asset in wanted if game.streams_of(asset)} | to_pack
    built = game.build(described.assets, to_pack, Target(new_game, new_patch, relocate, list(free)), faults)
    spare_inputs(inputs, [*built.files, *built.stale])
    write_files(built.files, built.stale, built.make_folders)
    changes = dict(built.changes)
    for name, warnings in edits.warnings.items():
        # A source of many files reports by file, and not by asset.
        for key in [name] if name in changes else list(changes)[:1]:
            changes[key] = changes[key]._replace(warnings=(*changes[key].warnings, *warnings))
    return Outcome(changes, _is_copy(built.files, new_game, game.path) if repack and new_game else None)


def _is_copy(files: Mapping[Path, bytes], output: Path, source: Path) -> bool:
    """Whether the new game, which is a file or a folder, has the bytes of the source."""
    pairs = ((source / path.relative_to(output), data) for path, data in files.items() if path.is_relative_to(output))
    return all(read_file(original) == data for original, data in pairs)
