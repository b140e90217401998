"""What `replace` and `build` share: relocation, patches and the report."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import click

from retropack.assets.replacing import Replacement
from retropack.cli.console import warn, write_stdout
from retropack.cli.params import PATH, F, json_option, number, stacked
from retropack.core.errors import OptionError
from retropack.core.files import same_file, write_files
from retropack.rom.patches import make_patch


def _range(text: str) -> tuple[int, int]:
    start, dash, end = text.partition("-")
    if not dash:
        raise click.BadParameter(f"{text!r} is not a range such as 0x700000-0x710000")
    return number(start), number(end)


def editing_options(function: F) -> F:
    return stacked(
        function,
        click.option("-o", "--output", type=PATH, metavar="OUT", help="Where to write the new game."),
        click.option("--patch", type=PATH, metavar="FILE", help="Write a patch: a name that ends in .bps or .ips."),
        click.option(
            "--relocate", is_flag=True, help="Move what does not fit to free space, and rewrite its pointers."
        ),
        click.option(
            "--free",
            type=_range,
            multiple=True,
            metavar="START-END",
            help="Relocate to here instead of the padding: offsets or addresses, END excluded.",
        ),
        json_option,
    )


def check_outputs(output: Path | None, patch: Path | None, as_json: bool) -> None:
    if output is None and patch is None:
        raise click.UsageError("name the new game with -o, a patch with --patch, or both")
    if patch and patch.suffix.lower() not in (".bps", ".ips"):
        raise click.UsageError(f"the name of a patch ends in .bps or .ips, and {patch} does not")
    if output and patch and same_file(output, patch):
        raise click.UsageError("the new game and the patch need different names")
    if as_json and output == Path("-"):
        raise click.UsageError("--json and the data cannot share standard output")


def write_rom(old: bytes, new: bytes, output: Path | None, patch: Path | None, inputs: Iterable[Path]) -> None:
    files = {output: new} if output else {}
    if patch:
        files[patch] = make_patch(old, new, patch.suffix.lower()[1:])
    for source in inputs:
        for path in files:
            if same_file(path, source):
                raise OptionError(f"{path} is an input, which is never written over; name another output")
    piped = files.pop(Path("-"), None)
    write_files(files)
    if piped is not None:
        write_stdout(piped)


def print_changes(changes: Mapping[str, Replacement], err: bool) -> None:
    for name, change in changes.items():
        where = f"in place at 0x{change.offset:X}, which holds {change.room:,}"
        if change.offset != change.old_offset:
            where = f"moved from 0x{change.old_offset:X} to 0x{change.offset:X}"
        click.echo(f"{name}: {change.format}, {change.packed_size:,} bytes, {where}", err=err)
        for at in change.pointers:
            click.echo(f"  rewrote the pointer at 0x{at:X}", err=err)
        warn(change.warnings, name)
