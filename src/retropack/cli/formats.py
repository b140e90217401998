from typing import Any

import click

from retropack.cli.console import print_json, print_table
from retropack.cli.params import flag_name, json_option
from retropack.codecs.api import formats
from retropack.codecs.codec import Option


@click.command("formats")
@json_option
def command(as_json: bool) -> None:
    """List the formats, their limits and their flags."""
    if as_json:
        print_json([{**format._asdict(), "options": list(map(_plain, format.options))} for format in formats()])
        return
    rows = [
        (format.name, format.summary, format.max_size, " ".join(map(flag_name, format.options))) for format in formats()
    ]
    print_table(("format", "what it is", "most bytes", "flags"), rows)


def _plain(option: Option) -> dict[str, Any]:
    plain = {**option._asdict(), "type": option.type.__name__}
    if isinstance(option.choices, range):
        plain |= {"choices": [], "minimum": option.choices[0], "maximum": option.choices[-1]}
    return plain
