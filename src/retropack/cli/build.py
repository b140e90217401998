from pathlib import Path

import click

from retropack.cli.console import print_json, progress
from retropack.cli.editing import editing_options, print_changes
from retropack.cli.params import PATH


@click.command("build")
@click.argument("folder", metavar="DIR", type=PATH)
@editing_options
@click.option("--source", type=PATH, help="The original game, if it has moved since it was extracted.")
def command(
    folder: Path,
    output: str | None,
    patch: str | None,
    relocate: bool,
    free: tuple[tuple[int, int], ...],
    as_json: bool,
    source: Path | None,
) -> None:
    """Make the game again from an extracted folder. Only what you changed is packed anew."""
    from retropack.project.building import build

    if output == "-":
        raise click.UsageError("build writes files, not standard output")
    with progress("Building"):
        changes = build(folder, output, patch=patch, source=source, relocate=relocate, free=free)
    if as_json:
        print_json({name: change._asdict() for name, change in changes.items()})
        return
    print_changes(changes, err=False)
    written = " and ".join(str(path) for path in (output, patch) if path)
    click.echo(f"wrote {written}" + ("" if changes else "; nothing was edited, so the game is as it was"))
