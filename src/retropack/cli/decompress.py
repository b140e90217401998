from pathlib import Path
from typing import Any

import click

from retropack.cli.batch import Batch, Result, batch_options
from retropack.cli.console import read_input
from retropack.cli.drawing import drawing_options, take_view
from retropack.cli.format_flags import given, with_format_flags
from retropack.cli.params import format_option, inputs_argument
from retropack.cli.places import Place, place_options
from retropack.codecs import named
from retropack.codecs.api import read


@click.command("decompress", cls=with_format_flags("read"))
@inputs_argument
@format_option("The format to read, unless a header names it.")
@place_options
@batch_options
@click.option("--series", is_flag=True, help="Join the Micro Machines files NAME.PR0, PR1... to which IN belongs.")
@drawing_options
def command(format: str | None, series: bool, **flags: Any) -> None:
    """Unpack files, or a stream inside one.

    Without -o, the output is the input's name plus .raw, or .png with --layout.
    """
    batch = Batch.take(flags)
    place = Place.take(flags)
    view = take_view(flags, batch.output)
    options = given(flags)
    if series and (format not in (None, "micro-machines") or any(place)):
        raise click.UsageError("--series reads whole micro-machines files, so it takes no other format or offset")

    def unpack(name: str, target: Path) -> Result:
        if series:
            from retropack.games.micro_machines.series import read_series

            stream = read_series(name, str(named("micro-machines").settle("read", options)["dialect"]))
        else:
            data = read_input(name)
            offset, found = place.resolve(data, format)
            stream = read(data, found, offset, **options)
        if view and view.spare(len(stream.data)):
            gap = f"the picture has room for more than the data; pack it again with --size {len(stream.data)}"
            stream = stream._replace(warnings=(*stream.warnings, gap))
        return Result({target: view.draw(stream.data) if view else stream.data}, stream)

    batch.run("Unpacking", lambda path: path.name + (".png" if view else ".raw"), unpack)
