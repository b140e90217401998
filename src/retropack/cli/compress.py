from pathlib import Path
from typing import Any

import click

from retropack.cli.batch import Batch, Result, batch_options
from retropack.cli.console import STDOUT
from retropack.cli.drawing import Look, drawing_options, read_raw, size_option
from retropack.cli.format_flags import given, with_format_flags
from retropack.cli.params import format_option, goal_option, inputs_argument
from retropack.codecs import CHOOSERS, named
from retropack.codecs.api import pack_checked
from retropack.core import emitting
from retropack.core.emitting import SUFFIXES
from retropack.core.files import spare_foreign


@click.command("compress", cls=with_format_flags("write"))
@inputs_argument
@format_option(f"The format to write; {' or '.join(CHOOSERS)} picks the smallest of several.", packing=True)
@goal_option
@batch_options
@click.option("--series", is_flag=True, help="Split into numbered files NAME0, NAME1...; -o names one of them.")
@click.option("--emit", type=click.Choice(SUFFIXES), help="Write source: C with a header, GNU as, or db lines.")
@drawing_options
@size_option
def command(format: str | None, goal: str, series: bool, emit: str | None, size: int | None, **flags: Any) -> None:
    """Pack files. Each result is unpacked and compared before it is written.

    Without -o, the output is the input's name plus the format's suffix.
    """
    batch = Batch.take(flags)
    look = Look.take(flags, *batch.inputs)
    view = look and look.view()
    batch = batch.also_reading(look, flags)
    options = given(flags)

    if series:
        from retropack.containers.series import FORMAT, plan_series

        if format not in (None, FORMAT) or len(batch.inputs) > 1 or batch.output in (None, "-") or emit:
            raise click.UsageError(f"--series packs one input as {FORMAT}, to a name such as -o ROUND1BR.PR0")

        def split(name: str, target: Path) -> Result:
            raw, doubts = read_raw(name, view, size)
            plan = plan_series(raw, target, goal, options)
            return Result(plan.files, plan.stream._replace(warnings=doubts + plan.stream.warnings), plan.stale)

        batch.run("Packing", lambda path: path.name, split)
        return
    if format is None:
        raise click.UsageError("name the format with -f; `retropack formats` lists them")

    def pack(name: str, target: Path) -> Result:
        raw, doubts = read_raw(name, view, size, named(format).format.max_size)
        packed, stream = pack_checked(raw, format, goal, options)
        files = {target: packed}
        if emit:
            stem = Path(name if target == STDOUT else target).stem
            texts = emitting.emit(emit, stem, stream.format, packed, len(stream.data))
            files = {target: texts.pop(SUFFIXES[emit])}
            if target != STDOUT:
                files |= {target.with_suffix(suffix): text for suffix, text in texts.items()}
            for path in files:
                if not batch.force and batch.output and path != Path(batch.output):
                    spare_foreign(path, emitting.MARK)
        elif target.suffix in (".h", *SUFFIXES.values()):
            doubts += (f"{target} is binary; for source code, add --emit",)
        return Result(files, stream._replace(packed_size=len(packed), warnings=doubts + stream.warnings))

    if emit == "c" and Path(batch.output or "").suffix == ".h":
        raise click.UsageError("-o names the .c file; the header is written beside it")
    batch.run("Packing", lambda path: path.stem + SUFFIXES[emit] if emit else path.name + named(format).suffix, pack)
