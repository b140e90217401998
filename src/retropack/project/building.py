"""Makes the game again from an editable folder."""

import os
from pathlib import Path

from retropack.core.files import file_named, spare_inputs, write_files
from retropack.project import manifest
from retropack.project.folder import Folder, checked_source
from retropack.project.scene_edits import SceneEdits
from retropack.records.hits import Replacement
from retropack.records.source import Faults, Target
from retropack.rom.free_ranges import Pairs
from retropack.rom.outputs import check_outputs

AnyPath = str | os.PathLike[str]


def build(
    folder: AnyPath,
    output: AnyPath | None = None,
    *,
    patch: AnyPath | None = None,
    source: AnyPath | None = None,
    relocate: bool = False,
    free: Pairs = (),
) -> dict[str, Replacement]:
    """Write the game with the edited assets packed again, or a patch, or both; and return what changed, by name.

    `source` is where the original is, if it has moved. Any fault is reported with all others, and nothing written.
    """
    path = Path(folder)
    described = manifest.load(path)
    game = checked_source(path, described, None if source is None else Path(source))
    new_game = None if output is None else Path(output) if game.path.is_dir() else file_named(output)
    new_patch = None if patch is None else file_named(patch)
    faults = Faults()
    state = Folder(path, described, game, faults, must_exist=True)
    edits = SceneEdits(state, described.scenes, faults)
    inputs = [game.path, *state.inputs(), *map(state.inside, edits.files)]
    check_outputs(new_game, new_patch, inputs)
    built = game.build(described.assets, state.edited(), Target(new_game, new_patch, relocate, list(free)), faults)
    spare_inputs(inputs, [*built.files, *built.stale])
    write_files(built.files, built.stale, built.make_folders)
    changes = dict(built.changes)
    for name, warnings in edits.warnings.items():
        # A source of many files reports by file, and not by asset.
        for key in [name] if name in changes else list(changes)[:1]:
            changes[key] = changes[key]._replace(warnings=(*changes[key].warnings, *warnings))
    return changes
