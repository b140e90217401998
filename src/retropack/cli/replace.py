from pathlib import Path
from typing import Any

import click

from retropack.cli.console import STDOUT, check_json, print_json, read_input, write_outputs
from retropack.cli.drawing import Look, drawing_options, files_read, size_option
from retropack.cli.editing import editing_options, print_changes
from retropack.cli.format_flags import given, with_format_flags
from retropack.cli.params import FILE, format_option, goal_option
from retropack.cli.places import Place, place_options
from retropack.codecs import reader_of
from retropack.codecs.api import read_with
from retropack.core.files import file_named
from retropack.platforms.image import Image
from retropack.rom.outputs import check_outputs, rom_outputs
from retropack.rom.replacing import replace


@click.command("replace", cls=with_format_flags("read", "write"))
@click.argument("rom", type=FILE)
@click.argument("new", type=FILE)
@place_options
@format_option("The stream's format, unless a header or `scan` names it.")
@goal_option
@editing_options
@drawing_options
@size_option
def command(
    rom: str,
    new: str,
    format: str | None,
    goal: str,
    output: str | None,
    patch: str | None,
    relocate: bool,
    free: tuple[tuple[int, int], ...],
    as_json: bool,
    size: int | None,
    **flags: Any,
) -> None:
    """Pack NEW in the place of a stream in ROM.

    The result is read back before it is written, and ROM itself is never changed.
    """
    new_game, new_patch = (None if name is None else file_named(name) for name in (output, patch))
    place = Place.take(flags)
    if not place.is_given:
        raise click.UsageError("say where the stream is with --offset, --address, --asset or --path")
    if Path(rom).suffix.lower() == ".png":
        raise click.UsageError(f"the ROM comes first: retropack replace {new} {rom} ...")
    look = Look.take(flags, new)
    inputs = [Path(rom), Path(new), *files_read(look, flags)]
    check_outputs(new_game, new_patch, [path for path in inputs if path != STDOUT])
    check_json(as_json, [new_game])
    old, data = read_input(rom), read_input(new)
    options: dict[str, Any] = given(flags)
    doubts: tuple[str, ...] = ()
    if size is not None and format and "size" in reader_of(format, old, place.offset or 0).defaults["read"]:
        options["size"] = size
    if look:
        view = look.view(old, place.image)
        doubts = view.doubts(data)
        found = place.resolve(old, None if place.asset else format)
        codec = reader_of(found.format, found.data, found.offset)
        reading = {**found.options, **codec.only("read", options)}
        if codec.extent(0, 0).keys() - reading.keys():  # nothing says where the old data ends
            data = view.read(data, size)
        else:
            data = view.read(data, size, read_with(found.data, codec.name, found.offset, reading).data)
    edited, change = replace(
        old, data, format=format, relocate=relocate, free=free, goal=goal, **place._asdict(), **options
    )
    change = change._replace(warnings=doubts + change.warnings)
    write_outputs(rom_outputs(Image(old, place.image), edited, new_game, new_patch))
    if as_json:
        print_json(change._asdict())
    else:
        print_changes({new: change}, err=new_game == STDOUT)
