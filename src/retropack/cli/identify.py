from pathlib import Path

import click

from retropack.cli.console import STDOUT, check_json, print_json, print_table, progress, read_input, write_outputs
from retropack.cli.params import FILE, OUTPUT, json_option
from retropack.cli.places import image_option
from retropack.codecs.options import flags_for
from retropack.core.errors import DataError
from retropack.core.files import file_named, spare_inputs
from retropack.identifying.api import examine
from retropack.platforms.image import Image
from retropack.records.identified import Identified


@click.command("identify")
@click.argument("rom", type=FILE)
@click.argument("dump", type=FILE)
@click.option("-o", "--output", type=OUTPUT, metavar="FORMAT.toml", help="Where to write a new description.")
@click.option("--bold", is_flag=True, help="Let the description use values that its stream never showed.")
@image_option
@json_option
def command(rom: str, dump: str, output: str | None, bold: bool, image: str | None, as_json: bool) -> None:
    """Find where data from an emulator's memory lies packed in a ROM, and in what format.

    DUMP holds the unpacked data, perhaps with other bytes around it. A format that has no name gets a description,
    whose path then goes wherever a format's name goes.
    """
    path = None if output is None else file_named(output)
    check_json(as_json, [path])
    if rom == dump == "-":
        raise click.UsageError("the ROM and the dump cannot both come from standard input")
    if path and path != STDOUT:
        spare_inputs([Path(rom), Path(dump)], [path])
        if path.suffix.lower() != ".toml":
            raise click.UsageError(f"a description is known by its ending, so name it {path.stem}.toml")
    source, data = Image(read_input(rom), image), read_input(dump)
    with progress("Searching"):
        found, learnt = examine(source, data, careful=not bold)
    if not found:
        if as_json:
            print_json([])
        if len(data) > len(source.data):
            learnt = [*learnt, "The dump is larger than the ROM. If you swapped them, name the ROM first."]
        click.echo("\n".join(learnt), err=True)
        raise DataError("no stream was found that unpacks to the dump")
    new = next((each for each in found if each.description), None)
    if path and new and new.description:
        write_outputs({path: new.description.encode()})
    elif path:
        click.echo(f"{output} was not written: -f {found[0].format} needs no description", err=True)
    if as_json:
        print_json([each._asdict() for each in found])
    elif path != STDOUT:
        _report(source, found, new, output)


def _report(image: Image, found: list[Identified], new: Identified | None, output: str | None) -> None:
    """`new` is the one whose description is shown, or was written to `output`."""
    rows = []
    for each in found:
        name = each.format or (output if each is new else None) or "(new)"
        address = None if each.address is None else image.platform.show(each.address)
        format = " ".join([name, *flags_for(each.options)])
        rows.append([f"0x{each.offset:06X}", address, format, each.packed_size, each.size, f"{each.dump_offset:#x}"])
    print_table(("offset", "address", "format", "packed", "size", "in dump"), rows)
    for each in found:
        for note in each.notes if output or each is not new else ():  # a description's comments repeat its notes
            click.echo(f"0x{each.offset:06X}: {note}")
    if new and not output:
        click.echo(f"\n{new.description}\n# Save this with -o FORMAT.toml.")
