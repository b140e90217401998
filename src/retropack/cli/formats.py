import click

from retropack.cli.console import print_json, print_table
from retropack.cli.format_flags import explanation, flag_name, usage
from retropack.cli.params import FormatName, json_option
from retropack.codecs import named
from retropack.codecs.api import formats
from retropack.codecs.codec import Facts, Format
from retropack.codecs.options import Option

USES = {"write": "When packing", "read": "When unpacking", "info": "For info"}


@click.command("formats")
@click.argument("name", type=FormatName(packing=True), required=False, metavar="[NAME]")
@json_option
def command(name: str | None, as_json: bool) -> None:
    """List the formats, or show one format's goals and flags."""
    if as_json:
        print_json(_plain(named(name).format) if name else list(map(_plain, formats())))
    elif name:
        _show(named(name).format)
    else:
        rows = [(each.name, each.summary, each.max_size, " ".join(map(flag_name, each.options))) for each in formats()]
        print_table(("format", "what it is", "most bytes", "flags"), rows)


def _show(format: Format) -> None:
    page = click.get_current_context().make_formatter()
    page.write_text(f"{format.name}: {format.summary}")
    page.write_text(f"A stream holds up to {format.max_size:,} bytes. Goals: {', '.join(format.goals)}.")
    for use, heading in USES.items():
        if rows := [(usage(option), explanation(option)) for option in format.options if use in option.uses]:
            with page.section(heading):
                page.write_dl(rows)
    click.echo(page.getvalue(), nl=False)


def _plain(format: Format) -> Facts:
    return {**format._asdict(), "options": list(map(_plain_option, format.options))}


def _plain_option(option: Option) -> Facts:
    plain = {**option._asdict(), "type": option.type.__name__}
    if isinstance(option.choices, range):
        plain |= {"choices": [], "minimum": option.choices[0], "maximum": option.choices[-1]}
    return plain
