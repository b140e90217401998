from pathlib import Path
from typing import Any

import click

from retropack.assets.outputs import check_outputs, rom_outputs
from retropack.assets.replacing import replace
from retropack.cli.console import STDOUT, print_json, read_input, write_stdout
from retropack.cli.drawing import drawing_options, size_option, take_view
from retropack.cli.editing import editing_options, print_changes
from retropack.cli.params import FILE, format_flags, format_option, given, goal_option
from retropack.cli.places import Place, place_options
from retropack.codecs.api import decompress
from retropack.core.files import write_files


@click.command("replace")
@click.argument("rom", type=FILE)
@click.argument("new", type=FILE)
@place_options
@format_option("The stream's format, unless a header or the catalogue names it.")
@goal_option
@editing_options
@drawing_options
@size_option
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
    size: int | None,
    **flags: Any,
) -> None:
    """Pack NEW in the place of a stream in ROM.

    The result is read back before it is written, and ROM itself is never changed.
    """
    check_outputs(output, patch, [Path(name) for name in (rom, new) if name != "-"])
    if as_json and output == STDOUT:
        raise click.UsageError("--json and the data cannot share standard output")
    place = Place.take(flags)
    view = take_view(flags, new)
    old, data = read_input(rom), read_input(new)
    if view:
        offset, found = place.resolve(old, None if place.asset else format)
        data = view.read(data, size, decompress(old, found, offset))
    edited, change = replace(
        old, data, format=format, relocate=relocate, free=free, goal=goal, **place._asdict(), **given(flags)
    )
    files = rom_outputs(old, edited, output, patch)
    piped = files.pop(STDOUT, None)
    write_files(files)
    if piped:
        write_stdout(piped)
    if as_json:
        print_json(change._asdict())
    else:
        print_changes({new: change}, err=output == STDOUT)
