from typing import Any

import click

from retropack.cli.console import cell, print_json, read_input
from retropack.cli.format_flags import flag_name, given, with_format_flags
from retropack.cli.params import FILE, format_option, json_option
from retropack.cli.places import Place, place_options
from retropack.codecs import named
from retropack.codecs.api import inspect
from retropack.codecs.codec import Facts
from retropack.codecs.matching import original_facts
from retropack.core.trace import Token

HEX = {"offset", "swi"}
LABELS = {"swi": "SWI", "t_states": "T-states", "vram_safe": "VRAM-safe"}


@click.command("info", cls=with_format_flags("read", "info"))
@click.argument("input", metavar="IN", type=FILE)
@format_option("The format to read, unless a header or `scan` names it.")
@place_options
@click.option("--tokens", is_flag=True, help="List what each part of the stream does.")
@click.option("--original", is_flag=True, help="Try the original packer even on more than 1 MiB.")
@json_option
def command(input: str, format: str | None, tokens: bool, original: bool, as_json: bool, **flags: Any) -> None:
    """Show a stream's sizes, warnings and cost on the original machine."""
    data, offset, format, known = Place.take(flags).resolve(read_input(input), format)
    options: dict[str, Any] = {**known, **given(flags)}
    if as_json:
        listing: list[Token] = []
        facts = inspect(data, format, offset, options, listing.append if tokens else None)
        print_json(facts | original_facts(data, facts, options, original) | ({"tokens": listing} if tokens else {}))
        return
    # Tokens are printed as they are read, so that a damaged stream shows how far it makes sense.
    if tokens:
        click.echo(f"{'offset.bit':<12} {'position':<9} {'length':>6}  token")
    facts = inspect(data, format, offset, options, _print_token if tokens else None)
    if tokens:
        click.echo()
    if found := original_facts(data, facts, options, original):
        facts["original"] = _verdict(facts["format"], found)
    warnings = facts.pop("warnings")
    for key, value in [*facts.items(), *(("warning", warning) for warning in warnings)]:
        text = f"0x{value:X}" if key in HEX and value is not None else cell(value)
        click.echo(f"{LABELS.get(key, key.replace('_', ' ')):<16}{text}")


def _verdict(format: str, found: Facts) -> str:
    if found["original"] == "untried":
        return "not tried on so large a stream; add --original"
    if found["original"] == "differs":
        return "no options give these bytes"
    flags = ["--goal original"]
    for option in named(format).format.options:
        if (value := found["original_options"].get(option.name)) is not None:
            flags.append(flag_name(option) if option.type is bool else f"{flag_name(option)} {value}")
    return f"the same bytes with {' '.join(flags)}"


def _print_token(token: dict[str, Any]) -> None:
    line = f"0x{token['offset']:06X}.{token['bit']}   0x{token['position']:06X}  {token['length']:>6}  {token['kind']}"
    if "distance" in token:
        line += f" from {token['distance']} back"
    elif "value" in token:
        line += f" 0x{token['value']:02X}"
    click.echo(line)
