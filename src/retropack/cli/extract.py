from pathlib import Path

import click

from retropack.cli.console import archive_warnings, print_json, progress, warn
from retropack.cli.params import PATH, json_option
from retropack.cli.places import image_option


@click.command("extract")
@click.argument("source", metavar="ROM_OR_GAME_FOLDER", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="DIR", help="The folder to fill.")
@click.option("--tiled", is_flag=True, help="Also write each scene as a map for the editor Tiled.")
@click.option("--matching", is_flag=True, help="Record how to pack each asset so that it has the game's own bytes.")
@image_option
@json_option
def command(source: Path, output: Path, tiled: bool, matching: bool, image: str | None, as_json: bool) -> None:
    """Write a game's assets as PNGs and data files, with a retropack.toml that describes them.

    Whole screens go to the folder previews, and may be painted on too.

    Run it again after changing retropack.toml: the files are drawn anew, with your edits.
    """
    from retropack.project.extracting import extract

    with progress("Extracting"):
        result = extract(source, output, image=image, tiled=tiled, matching=matching)
    warn([*archive_warnings(source), *result.warnings])
    if as_json:
        print_json(result._asdict())
        return
    pictures = sum(name.endswith(".png") for name in result.files)
    counts = {"pictures": pictures, "data files": len(result.files) - pictures, "previews": len(result.previews)}
    click.echo(
        f"{output}: " + (", ".join(f"{what}: {count}" for what, count in counts.items() if count) or "no assets")
    )
    for name in result.edited:
        click.echo(f"  kept your edits in {name}")
