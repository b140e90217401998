from pathlib import Path
from typing import Any

import click

from retropack.cli.batch import Batch, Result, batch_options
from retropack.cli.console import misnamed, read_input
from retropack.cli.drawing import Look, drawing_options
from retropack.cli.format_flags import given, with_format_flags
from retropack.cli.params import format_option, inputs_argument
from retropack.cli.places import Place, place_options
from retropack.codecs import named
from retropack.codecs.api import read_with
from retropack.codecs.codec import Stream
from retropack.codecs.options import Options
from retropack.core.errors import Error
from retropack.core.files import identity, spare_inputs

WRAPPING = 512  # bytes of header and padding that a file may have beside its one stream


@click.command("decompress", cls=with_format_flags("read"))
@inputs_argument
@format_option("The format to read, unless a header or `scan` names it.")
@place_options
@batch_options
@click.option("--series", is_flag=True, help="Join the numbered files NAME.PR0, PR1... to which IN belongs.")
@drawing_options
def command(format: str | None, series: bool, **flags: Any) -> None:
    """Unpack files, or a stream inside one.

    Without -o, the output is the input's name plus .raw, or .png with --layout.
    """
    batch = Batch.take(flags)
    place = Place.take(flags)
    look = Look.take(flags, batch.output)
    batch = batch.also_reading(look, flags)
    options = given(flags)

    def unpack(name: str, target: Path) -> Result:
        file = None if series else read_input(name)
        if file is None:
            stream = _read_series(name, target, format, place, options)
        else:
            found = place.resolve(file, format)
            stream = read_with(found.data, found.format, found.offset, {**found.options, **options})
            holds_more = place.path is not None or (place.is_given and len(file) > stream.packed_size + WRAPPING)
            if holds_more and not batch.force and target.is_file() and identity(target) == identity(Path(name)):
                raise Error("-o names the input, and all but this stream would be lost; name another, or use --force")
        view = look and look.view(file, place.image)
        if view and view.spare(len(stream.data)):
            gap = f"the picture has room for more than the data; pack it again with --size {len(stream.data)}"
            stream = stream._replace(warnings=(*stream.warnings, gap))
        if view:
            stream = stream._replace(warnings=stream.warnings + misnamed(target, ".png"))
        return Result({target: view.draw(stream.data) if view else stream.data}, stream)

    batch.run("Unpacking", lambda path: path.name + (".png" if look else ".raw"), unpack)


def _read_series(name: str, target: Path, format: str | None, place: Place, options: Options) -> Stream:
    from retropack.containers.series import FORMAT, find_parts, read_series

    if format not in (None, FORMAT) or any(place):
        raise click.UsageError(f"--series reads whole {FORMAT} files, so it takes no other format or offset")
    spare_inputs((part for part in find_parts(Path(name)).values() if part != Path(name)), [target])
    return read_series(name, str(named(FORMAT).settle("read", options)["dialect"]))
