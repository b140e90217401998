"""The command line. Each command is the `command` of the module with its name, imported when it is needed."""

import importlib
import io
import sys
from collections.abc import Sequence

import click

from retropack import __version__
from retropack.cli.console import FAILURES, report_failure
from retropack.core.signals import unwinding

# Each command's line in `retropack --help`, which so imports none of them.
COMMANDS = {
    "compress": "Pack files.",
    "decompress": "Unpack files, or a stream inside one.",
    "info": "Show a stream's sizes, and its cost on the console.",
    "compare": "Show size against unpack time for every format.",
    "formats": "List the formats, or show one format's flags.",
    "convert": "Turn PNGs into tiles, a map and palettes.",
    "scan": "Find the packed streams in a ROM.",
    "identify": "Find a stream and its format from a memory dump.",
    "replace": "Pack new data in the place of a stream in a ROM.",
    "extract": "Write a game's assets to a folder, as PNGs to edit.",
    "build": "Make the game or a patch from such a folder.",
    "anim": "Make a ZX Spectrum animation.",
    "completion": "Print the script for completion in a shell.",
}
SYNONYMS = {"pack": "compress", "unpack": "decompress", "insert": "replace", "patch": "build"}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"retropack.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in COMMANDS and not name.startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            for close in get_close_matches(name.lower(), [*COMMANDS, *SYNONYMS], 1):
                ctx.fail(f"No such command {name!r}. Did you mean {SYNONYMS.get(close, close)!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="retropack")
def cli() -> None:
    """Unpack retro-game data, and pack it again as small as the format allows.

    Numbers may be written 31, 0x1F, $1F or 1Fh. A file named - is standard input or output.
    """


def main(args: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # file names need not fit the terminal's encoding
    try:
        with unwinding():
            cli.main(args, "retropack")
    except FAILURES as failure:
        sys.exit(report_failure(failure))
