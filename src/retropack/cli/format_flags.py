"""The formats' own flags, which derive from the options that they declare."""

from collections.abc import Mapping
from pathlib import Path

import click

from retropack.cli.params import PATH, number
from retropack.codecs import CODECS
from retropack.codecs.options import Option, Value
from retropack.core.files import read_file


def with_format_flags(*uses: str) -> type[click.Command]:
    """A kind of command that also takes a flag for each option that some format has for these uses.

    `--help` leaves them out. They are added only when the arguments hold a flag that the command lacks, since adding
    them imports every format.
    """

    class Command(click.Command):
        def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
            known = {flag for param in self.get_params(ctx) for flag in (*param.opts, *param.secondary_opts)}
            flags = {arg.partition("=")[0] for arg in args if arg.startswith("--")}
            if ctx.resilient_parsing or flags - known:
                taken = {param.name for param in self.params}
                options = [option for codec in CODECS.values() for option in codec.format.options]
                wanted = {option.name: option for option in options if set(uses) & set(option.uses)}
                hidden = not ctx.resilient_parsing  # the shell completes them
                self.params += [_flag(option, hidden) for name, option in wanted.items() if name not in taken]
            return super().parse_args(ctx, args)

        def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
            formatter.write_paragraph()
            formatter.write_text("A format may have flags of its own; `retropack formats NAME` shows them.")

    return Command


def given(flags: Mapping[str, Value | Path]) -> dict[str, Value]:
    """The format flags that were given, as library options."""
    return {
        name: read_file(value) if isinstance(value, Path) else value
        for name, value in flags.items()
        if value is not None
    }


def flag_name(option: Option) -> str:
    return ("--no-" if option.default is True else "--") + option.name.replace("_", "-")


def usage(option: Option) -> str:
    return flag_name(option) + {bool: "", int: " N", bytes: " FILE", str: " NAME"}[option.type]


def explanation(option: Option) -> str:
    if option.choices and isinstance(option.choices, tuple):
        choices = (f"{choice} (default)" if choice == option.default else str(choice) for choice in option.choices)
        return f"{option.help} One of {', '.join(choices)}."
    if option.default is True:
        return f"{option.help} This flag turns that off."
    return f"{option.help} Default: {option.default}." if option.default else option.help


def _flag(option: Option, hidden: bool) -> click.Option:
    name = option.name.replace("_", "-")
    if option.type is bool:
        return click.Option([f"--{name}/--no-{name}"], default=None, help=option.help, hidden=hidden)
    kind = {int: number, bytes: PATH, str: str.lower}[option.type]
    return click.Option([f"--{name}"], type=kind, help=option.help, hidden=hidden)
