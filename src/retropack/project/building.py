"""Makes the game again from an editable folder."""

import os
from collections.abc import Iterable
from pathlib import Path

from retropack.assets.outputs import check_outputs
from retropack.assets.replacing import Replacement
from retropack.core.files import write_files
from retropack.project import lock, manifest
from retropack.project.folder import Folder, checked_source
from retropack.project.source import Faults, Target

AnyPath = str | os.PathLike[str]


def build(
    folder: AnyPath,
    output: AnyPath | None = None,
    *,
    patch: AnyPath | None = None,
    source: AnyPath | None = None,
    relocate: bool = False,
    free: Iterable[tuple[int, int]] = (),
) -> dict[str, Replacement]:
    """Write the game with the edited assets packed again, or a patch, or both; and return what changed, by name.

    `source` is where the original is, if it has moved. Any fault is reported with all others, and nothing written.
    """
    path = Path(folder)
    new_game, new_patch, moved = (None if name is None else Path(name) for name in (output, patch, source))
    described = manifest.load(path)
    game = checked_source(path, described, moved)
    faults = Faults()
    state = Folder(path, described, game, faults, must_exist=True)
    inputs = [path / name for name in (manifest.NAME, lock.NAME, *(drawing.file for drawing in state.files.values()))]
    check_outputs(new_game, new_patch, [game.path, *inputs])
    built = game.build(state.edited(), Target(new_game, new_patch, relocate, list(free)), faults)
    write_files(built.files, built.stale, built.make_folders)
    return built.changes
