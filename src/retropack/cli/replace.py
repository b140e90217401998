from pathlib import Path
from typing import Any

import click

from retropack.assets.replacing import replace
from retropack.cli.console import print_json, read_input
from retropack.cli.editing import check_outputs, editing_options, print_changes, write_rom
from retropack.cli.params import FILE, format_flags, format_option, given, goal_option
from retropack.cli.places import Place, place_options


@click.command("replace")
@click.argument("rom", type=FILE)
@click.argument("new", type=FILE)
@place_options
@format_option("The stream's format, unless a header or the catalogue names it.")
@goal_option
@editing_options
@format_flags("write")
def command(
    rom: str,
    new: str,
    format: str | None,
    goal: str,
    output: Path | None,
    patch: Path | None,
    relocate: bool,
    free: tuple[tuple[int, int], ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Pack NEW in the place of a stream in ROM.

    The result is read back before it is written, and ROM itself is never changed.
    """
    check_outputs(output, patch, as_json)
    place = Place.take(flags)._asdict()
    old = read_input(rom)
    edited, change = replace(
        old, read_input(new), format=format, relocate=relocate, free=free, goal=goal, **place, **given(flags)
    )
    write_rom(old, edited, output, patch, [Path(name) for name in (rom, new) if name != "-"])
    if as_json:
        print_json(change._asdict())
    else:
        print_changes({new: change}, err=output == Path("-"))
