"""The formats' own flags, which derive from the options that they declare."""

from collections.abc import Mapping
from pathlib import Path

import click

from retropack.cli.params import FILE, number
from retropack.codecs import CODECS
from retropack.codecs.options import Option, Value
from retropack.core.files import read_file


class FormatFlag(click.Option):
    """A flag that stands for a format's option."""


def with_format_flags(*uses: str) -> type[click.Command]:
    """A kind of command that also takes a flag for each option that some format has for these uses.

    `--help` leaves them out. They are added only when the arguments hold a flag that the command lacks, since adding
    them imports every format.
    """

    class Command(click.Command):
        def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
            self.params = [param for param in self.params if not isinstance(param, FormatFlag)]  # of an earlier parse
            known = {flag for param in self.get_params(ctx) for flag in (*param.opts, *param.secondary_opts)}
            flags = {arg.partition("=")[0] for arg in args if arg.startswith("--")}
            added: dict[str, Option] = {}
            if ctx.resilient_parsing or flags - known:
                taken = {param.name for param in self.params}
                options = [option for codec in CODECS.values() for option in codec.format.options]
                added = {each.name: each for each in options if set(uses) & set(each.uses) and each.name not in taken}
                hidden = not ctx.resilient_parsing  # the shell completes them
                self.params = [*self.params, *(_flag(option, hidden) for option in added.values())]
            rest = super().parse_args(ctx, args)
            if not ctx.resilient_parsing:
                for param in self.params:
                    if param.name in added and isinstance(text := ctx.params[param.name], str):
                        try:
                            ctx.params[param.name] = _value(text, added[param.name], ctx.params)
                        except click.BadParameter as error:
                            raise click.BadParameter(error.message, ctx, param) from None
            return rest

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
        return f"Do not {option.help[0].lower()}{option.help[1:]}"
    return f"{option.help} Default: {option.default}." if option.default else option.help


def _flag(option: Option, hidden: bool) -> click.Option:
    name = option.name.replace("_", "-")
    if option.type is bool:
        return FormatFlag([f"--{name}/--no-{name}"], default=None, help=option.help, hidden=hidden)
    return FormatFlag([f"--{name}"], type=FILE if option.type is bytes else str, help=option.help, hidden=hidden)


def _value(text: str, option: Option, params: Mapping[str, object]) -> int | str | Path:
    """A flag's value as the chosen format takes it. The same flag may be a file for one and a number for another."""
    chosen = [CODECS[str(name)] for key, name in params.items() if key.endswith("format") and str(name) in CODECS]
    own = (each for codec in chosen for each in codec.format.options if each.name == option.name)
    kind = next(own, option).type
    return number(text) if kind is int else Path(text) if kind is bytes else text.lower()
