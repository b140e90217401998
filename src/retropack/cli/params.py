"""Parameters that commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from retropack.codecs import CHOOSERS, CODECS
from retropack.codecs.codec import GOALS
from retropack.core.numbers import parse_number

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(allow_dash=True, readable=False)  # faults are reported when the file is opened
OUTPUT = click.Path(path_type=str, readable=False)  # as typed, since a slash at the end has a meaning
PATH = click.Path(path_type=Path, readable=False)


def number(text: str) -> int:
    if re.fullmatch(r"0\d{5,}", str(text)) and int(text) > 9:  # as dumps and our file names write hex
        raise click.BadParameter(f"write 0x{text} for hex, or {int(text)} for decimal")
    try:
        return parse_number(str(text))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number such as 31, 0x1F, $1F or 1Fh") from None


def stacked(function: F, *decorators: Callable[[F], F]) -> F:
    for decorator in reversed(decorators):
        function = decorator(function)
    return function


class FormatName(click.Choice[str]):
    def __init__(self, packing: bool) -> None:
        super().__init__([*CODECS, *(CHOOSERS if packing else ())], case_sensitive=False)

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        """The path of a description passes as it is."""
        return value if value.lower().endswith(".toml") else super().convert(value, param, ctx)


def format_option(help: str, packing: bool = False) -> Callable[[F], F]:
    help += " See `retropack formats`."
    return click.option("-f", "--format", type=FormatName(packing), metavar="FORMAT", help=help)


inputs_argument = click.argument("inputs", nargs=-1, required=True, metavar="IN...", type=FILE)
json_option = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
goal_option = click.option(
    "--goal",
    type=click.Choice(GOALS),
    default="smallest",
    help="`original` follows the first encoder's rules.",
)
