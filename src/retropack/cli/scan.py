from pathlib import Path

import click

from retropack.cli.console import archive_warnings, print_json, print_table, progress, read_input, warn
from retropack.cli.params import FILE, OUTPUT, FormatName, json_option, number
from retropack.cli.places import image_option
from retropack.codecs.options import flags_for
from retropack.core.files import file_named, spare_inputs, write_files
from retropack.games import GAMES
from retropack.platforms.image import Image
from retropack.records.hits import Hit
from retropack.rom.scanning import scanned


@click.command("scan")
@click.argument("rom", type=FILE)
@click.option(
    "-f",
    "--format",
    "formats",
    type=FormatName(packing=False),
    multiple=True,
    metavar="FORMAT",
    help="Only this format, even if it is foreign to the console.",
)
@click.option("--min-size", type=number, default=0, metavar="N", help="Only streams that unpack to N bytes or more.")
@click.option("--max-size", type=number, metavar="N", help="Only streams that unpack to N bytes or fewer.")
@click.option("--all", "doubtful", is_flag=True, help="List the doubtful hits too.")
@click.option("--html", type=OUTPUT, metavar="REPORT", help="Also write a contact sheet, as one HTML file.")
@image_option
@json_option
def command(
    rom: str,
    formats: tuple[str, ...],
    min_size: int,
    max_size: int | None,
    doubtful: bool,
    html: str | None,
    image: str | None,
    as_json: bool,
) -> None:
    """Find the packed streams in a ROM, or in any file, and list the files that it holds."""
    source = Image(read_input(rom), image)
    with progress("Scanning"):
        hits, warnings = scanned(source, formats, min_size, max_size, doubtful, with_files=image != "plain")
        if html:
            from retropack.rom.report import contact_sheet

            spare_inputs([Path(rom)], [Path(html)])
            write_files({file_named(html): contact_sheet(source, hits, rom)})
    warn([*archive_warnings(rom), *warnings])
    files = sum(hit.path is not None for hit in hits)
    if as_json:
        print_json([{key: value for key, value in hit._asdict().items() if value is not None} for hit in hits])
    elif files:
        print_table(("offset", "format", "packed", "size", "path"), [_file_row(hit) for hit in hits])
        others = f" and {len(hits) - files:,} other streams" if len(hits) > files else ""
        click.echo(f"{files:,} files{others} in this {source.kind} image")
    else:
        if hits:
            header = ("offset", "address", "format", "packed", "size", "name", "pointers")
            print_table(header, [_row(source, hit) for hit in hits])
        advice = "" if hits or doubtful else "; --all lists doubtful ones too"
        click.echo(f"{len(hits):,} stream{'s' * (len(hits) != 1)} in this {source.kind} image{advice}")
    for game in GAMES.values():
        matching = game.names() and {(hit.name or "").lower() for hit in hits if hit.unmodified} & set(game.names())
        if matching or (game.recognises(source) and game.names()):
            counts = f"{len(matching)} of the {len(game.names())} assets"
            click.echo(f"{counts} in the catalogue of {game.title} are listed with their CRC", err=as_json)


def _file_row(hit: Hit) -> list[object]:
    path = hit.path or (None if hit.convincing else "(doubtful)")
    return [f"0x{hit.offset:06X}", hit.format, hit.packed_size, hit.size, path]


def _row(image: Image, hit: Hit) -> list[object]:
    note = "(doubtful)" if not hit.convincing else "(modified)" if hit.unmodified is False else None
    pointers = [f"0x{at:X}" for at in hit.pointers[:4]] + [f"and {len(hit.pointers) - 4} more"] * (
        len(hit.pointers) > 4
    )
    return [
        f"0x{hit.offset:06X}",
        None if hit.address is None else image.platform.show(hit.address),
        " ".join([hit.format, *flags_for(hit.options or {})]),
        hit.packed_size,
        hit.size,
        " ".join(filter(None, (hit.name, note))) or None,
        " ".join(pointers) or None,
    ]
