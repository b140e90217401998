"""The command line. Each command is the `command` of the module with its name, imported when it is needed."""

import importlib
import io
import sys
from collections.abc import Sequence

import click

from retropack import __version__
from retropack.cli.console import FAILURES, report_failure
from retropack.core.signals import unwinding

COMMANDS = (
    "compress",
    "decompress",
    "info",
    "compare",
    "formats",
    "convert",
    "scan",
    "identify",
    "replace",
    "extract",
    "build",
    "completion",
    "anim",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"retropack.cli.{cmd_name}").command
        return command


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
