from pathlib import Path

import click

from retropack.cli.console import print_json, progress
from retropack.cli.editing import editing_options, print_changes
from retropack.cli.params import PATH


@click.command("build")
@click.argument("folder", metavar="DIR", type=PATH)
@editing_options
@click.option("--source", type=PATH, help="The original game, if it has moved since it was extracted.")
@click.option("--repack", is_flag=True, help="Read every file and pack every asset again, edited or not.")
def command(
    folder: Path,
    output: str | None,
    patch: str | None,
    relocate: bool,
    free: tuple[tuple[int, int], ...],
    as_json: bool,
    source: Path | None,
    repack: bool,
) -> None:
    """Make the game again from an extracted folder. Only what you changed is packed anew."""
    from retropack.project.building import build_folder
    from retropack.records.source import MANIFEST

    if output == "-":
        raise click.UsageError("build writes files, not standard output")
    if folder.name == MANIFEST and folder.is_file():
        folder = folder.parent
    with progress("Building"):
        changes, matches = build_folder(folder, output, patch, source, relocate, free, repack)
    if as_json:
        print_json({name: change._asdict() for name, change in changes.items()})
        return
    if not matches:
        print_changes(changes, err=False)
    written = " and ".join(str(path) for path in (output, patch) if path)
    remark = "" if changes else "; nothing was edited, so the game is as it was"
    if matches is not None:
        remark = f"; packed again: {len(changes):,}; it {'matches' if matches else 'differs from'} the original"
    click.echo(f"wrote {written}{remark}")
