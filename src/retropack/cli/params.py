"""Parameters that commands share."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from retropack.codecs import CHOOSERS, CODECS, named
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
        if re.fullmatch(r"[0-9A-Fa-f]+", str(text)):
            raise click.BadParameter(f"{text!r} is not a number; write 0x{text} for hex") from None
        raise click.BadParameter(f"{text!r} is not a number such as 31, 0x1F, $1F or 1Fh") from None


def stacked(function: F, *decorators: Callable[[F], F]) -> F:
    for decorator in reversed(decorators):
        function = decorator(function)
    return function


class Names(click.Choice[str]):
    """A choice among too many names to list at every mistake. `advice` says where they are listed."""

    def __init__(self, kind: str, names: Iterable[str], advice: str) -> None:
        super().__init__(list(names), case_sensitive=False)
        self.kind, self.advice = kind, advice

    def about(self, name: str) -> str:
        """The text in which a mistaken name is looked for."""
        return name

    def get_missing_message(self, param: click.Parameter, ctx: click.Context | None) -> str:
        return self.advice

    def get_invalid_choice_message(self, value: str, ctx: click.Context | None) -> str:
        from difflib import get_close_matches

        close = [name for name in self.choices if value and value.lower() in self.about(name).lower()]
        close = close or sorted(get_close_matches(value.lower(), self.choices))
        guess = f" Did you mean {' or '.join(close)}?" if close else ""
        return f"{value!r} is not one of the {self.kind}.{guess} {self.advice}"


class FormatName(Names):
    def __init__(self, packing: bool) -> None:
        advice = "`retropack formats` lists them, and the path of a description ends in .toml."
        super().__init__("formats", [*CODECS, *(CHOOSERS if packing else ())], advice)

    def about(self, name: str) -> str:
        return f"{name} {named(name).format.summary}"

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
    help="`smallest` is the default; `original` gives the bytes that the game's own packer did.",
)
