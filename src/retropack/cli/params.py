"""Parameters that commands share. The formats' flags derive from their declared options."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from retropack.codecs import CODECS
from retropack.codecs.codec import GOALS, Option
from retropack.core.files import read_file
from retropack.core.numbers import parse_number

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(allow_dash=True, readable=False)  # faults are reported when the file is opened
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


def format_option(help: str, extra: tuple[str, ...] = ()) -> Callable[[F], F]:
    choice = click.Choice([*CODECS, *extra], case_sensitive=False)
    return click.option("-f", "--format", type=choice, metavar="FORMAT", help=f"{help} See `retropack formats`.")


inputs_argument = click.argument("inputs", nargs=-1, required=True, metavar="IN...", type=FILE)
json_option = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
goal_option = click.option(
    "--goal",
    type=click.Choice(GOALS),
    default="smallest",
    help="`original` follows the first encoder's rules.",
)


def format_flags(*uses: str) -> Callable[[F], F]:
    """Add a flag for each option that some format has for these uses. One that is not given is None."""
    owners: dict[str, dict[str, Option]] = {}
    for codec in CODECS.values():
        for option in codec.format.options:
            if set(uses) & set(option.uses):
                owners.setdefault(option.name, {})[codec.name] = option

    return lambda function: stacked(function, *map(_flag, owners.values()))


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The format flags that were given, as library options."""
    return {
        name: read_file(value) if isinstance(value, Path) else value
        for name, value in flags.items()
        if value is not None
    }


def flag_name(option: Option) -> str:
    return ("--no-" if option.default is True else "--") + option.name.replace("_", "-")


def _flag(options: dict[str, Option]) -> Callable[[F], F]:
    owners: dict[Option, list[str]] = {}
    for owner, option in options.items():
        owners.setdefault(option, []).append(owner)
    help = " ".join(f"[{', '.join(names)}] {_help(option)}" for option, names in owners.items())
    name = "--" + option.name.replace("_", "-")
    if option.type is bool:
        return click.option(
            f"{name}/--no-{name[2:]}" if option.default else name, is_flag=True, default=None, help=help
        )
    kind, metavar = {int: (number, "N"), bytes: (PATH, "FILE"), str: (str.lower, "NAME")}[option.type]
    return click.option(name, type=kind, metavar=metavar, help=help)


def _help(option: Option) -> str:
    if option.choices and isinstance(option.choices, tuple):
        choices = (f"{choice} (default)" if choice == option.default else str(choice) for choice in option.choices)
        return f"{option.help} One of {', '.join(choices)}."
    return f"{option.help} Default: {option.default}." if option.default else option.help
