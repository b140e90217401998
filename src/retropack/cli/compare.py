import sys
from typing import Any

import click

from retropack.cli.console import FAILURES, print_json, print_table, progress, report_failure, warn
from retropack.cli.drawing import Look, drawing_options, read_raw, size_option
from retropack.cli.params import FormatName, inputs_argument, json_option
from retropack.codecs.choosing import compare
from retropack.codecs.codec import Facts
from retropack.codecs.options import flags_for


@click.command("compare")
@inputs_argument
@click.option(
    "-f",
    "--format",
    "formats",
    type=FormatName(packing=False),
    multiple=True,
    metavar="FORMAT",
    help="Add a row for this format, such as a FILE.toml.",
)
@json_option
@drawing_options
@size_option
@click.option("--source", type=str.lower, metavar="NAME", help="The GBA memory that holds the stream: ewram, rom...")
@click.option("--destination", type=str.lower, metavar="NAME", help="The memory to unpack to: ewram, iwram or vram.")
def command(inputs: tuple[str, ...], formats: tuple[str, ...], as_json: bool, size: int | None, **flags: Any) -> None:
    """Show size against unpack time for every format that suits a file."""
    look = Look.take(flags, *inputs)
    view = look and look.view()
    memories = {name: value for name, value in flags.items() if value is not None}
    reports: list[Facts] = []
    status = 0
    with progress("Comparing", len(inputs)) as advance:
        for name in inputs:
            try:
                raw, doubts = read_raw(name, view, size)
                warn(doubts, name)
                reports.append({"input": name, "size": len(raw), "results": compare(raw, formats=formats, **memories)})
            except FAILURES as failure:
                status = max(status, report_failure(failure, name))
            advance()
    if as_json:
        print_json(reports)
    elif reports:
        for report in reports:
            click.echo(f"{report['input']}: {report['size']:,} bytes")
            header = ("format", "bytes", "% of raw", "GBA cycles", "frames", "Z80 T-states", "VRAM-safe")
            print_table(header, [_line(row, report["size"]) for row in report["results"]])
            click.echo()
        click.echo("Cycles are predictions; only the model of 8-bit Huffman in EWRAM has met hardware.")
    sys.exit(status)


def _line(row: Facts, size: int) -> list[object]:
    words = [f"{row['filter']} +"] if row["filter"] else []
    words += [row["format"], *flags_for(row["options"])]
    share = round(100 * row["packed_size"] / size) if size else None
    return [" ".join(words), row["packed_size"], share, row["cycles"], row["frames"], row["t_states"], row["vram_safe"]]
