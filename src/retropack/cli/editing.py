"""What `replace` and `build` share: relocation, patches and the report."""

from collections.abc import Mapping

import click

from retropack.cli.console import warn
from retropack.cli.params import OUTPUT, F, json_option, number, stacked
from retropack.records.hits import Replacement


def _range(text: str) -> tuple[int, int]:
    start, dash, end = text.partition("-")
    if not dash:
        raise click.BadParameter(f"{text!r} is not a range such as 0x700000-0x710000")
    return number(start), number(end)


def editing_options(function: F) -> F:
    return stacked(
        function,
        click.option("-o", "--output", type=OUTPUT, metavar="OUT", help="Where to write the new game."),
        click.option("--patch", type=OUTPUT, metavar="FILE", help="Write a patch: a name that ends in .bps or .ips."),
        click.option(
            "--relocate", is_flag=True, help="Move what does not fit to free space, and rewrite its pointers."
        ),
        click.option(
            "--free",
            type=_range,
            multiple=True,
            metavar="START-END",
            help="Relocate to here, not to the end or the padding: offsets or addresses, END excluded.",
        ),
        json_option,
    )


def print_changes(changes: Mapping[str, Replacement], err: bool) -> None:
    for name, change in changes.items():
        where = f"in place at 0x{change.offset:X}, which holds {change.room:,}"
        if change.offset == change.old_offset and change.packed_size > change.room:
            where = f"in place at 0x{change.offset:X}, grown from {change.room:,}"
        elif not change.offset and not change.old_offset:
            where = f"of {change.room:,} at most"
        elif change.offset != change.old_offset:
            where = f"moved from 0x{change.old_offset:X} to 0x{change.offset:X}"
        click.echo(f"{name}: {change.format}, {change.packed_size:,} bytes, {where}", err=err)
        for at in change.pointers:
            click.echo(f"  rewrote the pointer at 0x{at:X}", err=err)
        warn(change.warnings, name)
