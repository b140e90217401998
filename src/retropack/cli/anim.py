import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import click

from retropack.cli.console import STDOUT, check_json, misnamed, print_json, progress, warn
from retropack.cli.params import FILE, OUTPUT, PATH, inputs_argument, json_option, number
from retropack.codecs.codec import Facts
from retropack.spectrum.machines import MACHINES
from retropack.spectrum.music import MODULE_ADDRESS, MODULE_T_STATES
from retropack.spectrum.request import DIALECTS, MODES, PATTERNS, SCALES, STAGES


def choice(*choices: int | str) -> click.Choice[int | str]:
    return click.Choice(choices, case_sensitive=False)


@click.command("anim")
@inputs_argument
@click.option(
    "-o", "--output", type=FILE, required=True, metavar="OUT", help="NAME.tap, .tzx, .sna, .bin with .asm, or a folder."
)
@click.option("--preview", type=OUTPUT, metavar="GIF", help="Also write what the packed data decodes to.")
@click.option("--machine", type=choice(*MACHINES), help="By default, the smallest that the other flags allow.")
@click.option(
    "--mode", type=choice(*MODES), help="One screen (default); two, without tearing; or two fields shown in turn."
)
@click.option("--dialect", type=choice(*DIALECTS), help="The layout of the deltas. The default is the smallest.")
@click.option("--second-stage", type=choice(*STAGES), help="ZX0 over the deltas: a shorter tape, or more frames.")
@click.option("--once", is_flag=True, help="Play once and return to BASIC, instead of looping.")
@click.option("--fit", is_flag=True, help="Drop the least visible changes until memory suffices and no frame is late.")
@click.option("--max-bytes", type=number, metavar="N", help="Drop the least visible changes until the deltas fit in N.")
@click.option("--fps", metavar="RATE", help="Frames a second, in place of the input's delays.")
@click.option("--max-fps", metavar="RATE", help="Drop frames down to this rate, and keep the running time.")
@click.option("--frames", type=int, metavar="N", help="Keep only the first N frames.")
@click.option("--scale", type=choice(*SCALES), help="Show all (default); cover the screen; do not scale; or distort.")
@click.option("--background", metavar="COLOUR", help="Around and behind pictures: a name, or RRGGBB. Black by default.")
@click.option("--levels", metavar="auto|off|LOW,HIGH", help="The values that become black and white.")
@click.option("--mono", is_flag=True, help="Convert pictures to white on black.")
@click.option("--dither", is_flag=True, help="Convert pictures with an ordered dither.")
@click.option("--pattern", type=choice(*PATTERNS), help="Dither with this pattern.")
@click.option("--music", type=PATH, metavar="FILE", help="A .psg file, or a module compiled with its player.")
@click.option("--music-address", type=number, metavar="N", help=f"Where the module runs; {MODULE_ADDRESS} by default.")
@click.option(
    "--music-time",
    type=number,
    metavar="N",
    help=f"T-states a tick to leave for music; {MODULE_T_STATES} for a module.",
)
@click.option("--label", metavar="NAME", help="For a binary: what every label starts with, in place of anim.")
@click.option("--banks", metavar="LIST", help="For a binary: the banks or pages that it may fill, such as 1,3,8-15.")
@click.option("--frame-size", type=number, metavar="N", help="For a binary of raw screens of another size.")
@click.option("--screen-address", type=number, metavar="N", help="For a binary; 0x4000 by default.")
@click.option("--unpack", is_flag=True, help="The reverse: a binary to OUT.gif, or to .scr files in the folder OUT.")
@click.option("--keyframe", metavar="FILE", help="With --unpack: IN is bare deltas over this screen, or over `blank`.")
@click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
@json_option
def command(
    inputs: tuple[str, ...], output: str, keyframe: str | None, quiet: bool, as_json: bool, **flags: object
) -> None:
    """Make a ZX Spectrum animation: a tape, a snapshot, or a binary with its player.

    IN is an animated GIF, PNG or WebP, a .sca file, raw screens back to back, or a list or folder of .scr files or
    pictures, which are taken in natural order: 2 before 10.
    """
    from retropack.spectrum import api

    animate: Callable[..., Facts] = api.animate  # it checks the flags' values itself
    piped = Path(output) == STDOUT
    check_json(as_json, [Path(output)])
    with ExitStack() as stack:
        # Through a buffer of its own, so that nothing is left to fail again when the interpreter exits.
        target = stack.enter_context(open(sys.stdout.fileno(), "wb", closefd=False)) if piped else output
        given = {name: value for name, value in flags.items() if value is not None}
        report = animate(
            map(_source, inputs), target, keyframe=keyframe and _source(keyframe), progress=progress, **given
        )
    warn([*report["warnings"], *misnamed(str(flags["preview"] or ""), ".gif")])
    if as_json:
        print_json(report)
    elif not quiet and not piped:
        click.echo(f"{output if flags['unpack'] else ', '.join(report['outputs'])}: {_describe(report)}")


def _source(name: str) -> str | BinaryIO:
    return sys.stdin.buffer if name == "-" else name


def _describe(report: Facts) -> str:
    text = f"{report['frames']:,} frame{'s' * (report['frames'] != 1)}"
    if "seconds" in report:
        text += f", {report['seconds']:g} s, {report['dialect']}"
        text += f"\n  {report['packed_size']:,} bytes, with deltas of {report['delta_size']:,}"
        if report["free_memory"] is not None:
            text += f"; {report['free_memory']:,} free on the {MACHINES[report['machine']].title}"
        if worst := report["worst_frame"]:
            text += "\n  worst frame {frame}: {t_states:,} of {budget:,} T-states".format(**worst)
    if "wrong_pixels" in report:
        text += "\n  {wrong_pixels:,} pixels are wrong over all the frames: {wrong_share:.2%}".format(**report)
    return text
