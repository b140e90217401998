from pathlib import Path
from typing import Any

import click

from retropack.cli.batch import Batch, Result, batch_options
from retropack.cli.console import read_input
from retropack.cli.params import format_flags, format_option, given, goal_option, inputs_argument
from retropack.codecs import named
from retropack.codecs.api import pack_checked


@click.command("compress")
@inputs_argument
@format_option("The format to write.")
@goal_option
@batch_options
@click.option("--series", is_flag=True, help="Split into Micro Machines' numbered files; -o names one of them.")
@format_flags("write")
def command(format: str | None, goal: str, series: bool, **flags: Any) -> None:
    """Pack files. Each result is unpacked and compared before it is written.

    Without -o, the output is the input's name plus the format's suffix.
    """
    batch = Batch.take(flags)
    options = given(flags)
    if series:
        if format not in (None, "micro-machines") or len(batch.inputs) > 1 or batch.output in (None, "-"):
            raise click.UsageError("--series packs one input as micro-machines, to a name such as -o ROUND1BR.PR0")
        from retropack.games.micro_machines.series import plan_series

        def split(name: str, target: Path) -> Result:
            plan = plan_series(read_input(name), target, options)
            return Result(plan.files, plan.stream, plan.stale)

        batch.run("Packing", lambda path: path.name, split)
        return
    if format is None:
        raise click.UsageError("name the format with -f; `retropack formats` lists them")

    def pack(name: str, target: Path) -> Result:
        packed, stream = pack_checked(read_input(name), format, goal, options)
        return Result({target: packed}, stream._replace(packed_size=len(packed)))

    batch.run("Packing", lambda path: path.name + named(format).suffix, pack)
