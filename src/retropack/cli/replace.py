from pathlib import Path
from typing import Any

import click

from retropack.assets.outputs import check_outputs, rom_outputs
from retropack.assets.replacing import replace
from retropack.cli.console import STDOUT, check_json, print_json, read_input, write_outputs
from retropack.cli.drawing import drawing_options, size_option, take_view
from retropack.cli.editing import editing_options, print_changes
from retropack.cli.format_flags import given, with_format_flags
from retropack.cli.params import FILE, format_option, goal_option
from retropack.cli.places import Place, place_options
from retropack.codecs import named
from retropack.codecs.api import decompress


@click.command("replace", cls=with_format_flags("write"))
@click.argument("rom", type=FILE)
@click.argument("new", type=FILE)
@place_options
@format_option("The stream's format, unless a header or the catalogue names it.")
@goal_option
@editing_options
@drawing_options
@size_option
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
    inputs = [Path(rom), Path(new), *(value for value in flags.values() if isinstance(value, Path))]
    check_outputs(output, patch, [path for path in inputs if path != STDOUT])
    check_json(as_json, [output])
    place = Place.take(flags)
    view = take_view(flags, new)
    old, data = read_input(rom), read_input(new)
    options: dict[str, Any] = given(flags)
    doubts = view.doubts(data) if view else ()
    if view:
        offset, found = place.resolve(old, None if place.asset else format)
        reading = named(found).only("read", options) if found else {}
        data = view.read(data, size, decompress(old, found, offset, **reading))
    edited, change = replace(
        old, data, format=format, relocate=relocate, free=free, goal=goal, **place._asdict(), **options
    )
    change = change._replace(warnings=doubts + change.warnings)
    write_outputs(rom_outputs(old, edited, output, patch))
    if as_json:
        print_json(change._asdict())
    else:
        print_changes({new: change}, err=output == STDOUT)
