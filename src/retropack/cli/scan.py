from pathlib import Path

import click

from retropack.assets.outputs import check_outputs
from retropack.assets.scanning import NINTENDO, RARE, scan
from retropack.cli.console import print_json, print_table, progress, read_input
from retropack.cli.params import FILE, PATH, json_option, number
from retropack.cli.places import image_option
from retropack.core.files import write_files
from retropack.games.dkc3 import catalogue, loader
from retropack.rom.hits import Hit
from retropack.rom.image import Image


@click.command("scan")
@click.argument("rom", type=FILE)
@click.option(
    "-f", "--format", "formats", type=click.Choice(sorted(NINTENDO | RARE)), multiple=True, help="Only this format."
)
@click.option("--min-size", type=number, default=0, metavar="N", help="Only streams that unpack to N bytes or more.")
@click.option("--max-size", type=number, metavar="N", help="Only streams that unpack to N bytes or fewer.")
@click.option("--all", "doubtful", is_flag=True, help="List the doubtful hits too.")
@click.option("--html", type=PATH, metavar="REPORT", help="Also write a contact sheet, as one HTML file.")
@image_option
@json_option
def command(
    rom: str,
    formats: tuple[str, ...],
    min_size: int,
    max_size: int | None,
    doubtful: bool,
    html: Path | None,
    image: str | None,
    as_json: bool,
) -> None:
    """Find the packed streams in a GBA or SNES image, or in any file."""
    source = Image(read_input(rom), image)
    with progress("Scanning"):
        hits = scan(source.data, formats=formats, min_size=min_size, max_size=max_size, all=doubtful, image=image)
        if html:
            from retropack.assets.report import contact_sheet

            check_outputs(html, None, [Path(rom)])
            write_files({html: contact_sheet(source, hits, rom)})
    if as_json:
        print_json([{key: value for key, value in hit._asdict().items() if value is not None} for hit in hits])
    else:
        if hits:
            header = ("offset", "address", "format", "packed", "size", "name", "pointers")
            print_table(header, [_row(source, hit) for hit in hits])
        advice = "" if hits or doubtful else "; --all lists doubtful ones too"
        click.echo(f"{len(hits):,} streams in this {source.kind} image{advice}")
    matching = len({hit.name for hit in hits if hit.unmodified})
    if matching or loader.is_usa(source):
        total = len(catalogue.assets())
        click.echo(f"{matching} of the {total} assets in the DKC3 catalogue are listed with their CRC", err=as_json)


def _row(image: Image, hit: Hit) -> list[object]:
    note = "(doubtful)" if not hit.convincing else "(modified)" if hit.unmodified is False else None
    pointers = [f"0x{at:X}" for at in hit.pointers[:4]] + [f"and {len(hit.pointers) - 4} more"] * (
        len(hit.pointers) > 4
    )
    return [
        f"0x{hit.offset:06X}",
        None if hit.address is None else image.show(hit.address),
        hit.format,
        hit.packed_size,
        hit.size,
        " ".join(filter(None, (hit.name, note))) or None,
        " ".join(pointers) or None,
    ]
