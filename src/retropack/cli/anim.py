from fractions import Fraction
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from retropack.cli.console import STDOUT, check_json, print_json, progress, read_input, warn, write_outputs
from retropack.cli.params import FILE, PATH, inputs_argument, json_option, number
from retropack.codecs.zx_delta import DIALECTS
from retropack.core.files import same_file, spare_foreign, spare_inputs
from retropack.spectrum.animation import MAX_FRAMES, SCREEN_ADDRESS, SCREEN_SIZE, Settings

Made = tuple[dict[Path, bytes], dict[str, Any]]


def rate(text: str) -> Fraction:
    try:
        if 0.01 <= float(text) <= 50:
            return Fraction(text)
    except ValueError:
        pass
    raise click.BadParameter(f"{text!r} is not a number from 0.01 to 50")


def choice(*choices: Any) -> click.Choice[Any]:
    return click.Choice(choices, case_sensitive=False)


@click.command("anim")
@inputs_argument
@click.option("-o", "--output", type=FILE, required=True, metavar="OUT", help="NAME.tap, or NAME.bin with NAME.asm.")
@click.option("--preview", type=PATH, metavar="GIF", help="Also write what the packed data decodes to.")
@click.option(
    "--dialect", type=choice(*DIALECTS, "code"), default="compact", help="compact by default; code is fastest."
)
@click.option("--machine", type=choice(48, 128), help="48, unless the mode needs 128.")
@click.option(
    "--mode",
    type=choice("single", "double", "interlace"),
    default="single",
    help="One screen (default); two, without tearing; or two fields shown in turn.",
)
@click.option("--second-stage", type=choice("tape", "ram"), help="ZX0 over the deltas: a shorter tape, or more frames.")
@click.option("--once", is_flag=True, help="Play once and return to BASIC, instead of looping.")
@click.option("--fps", type=rate, metavar="RATE", help="Frames a second, in place of the input's delays.")
@click.option("--frames", type=click.IntRange(1, MAX_FRAMES), metavar="N", help="Keep only the first N frames.")
@click.option("--mono", is_flag=True, help="Convert pictures to white on black.")
@click.option("--dither", is_flag=True, help="Convert pictures with an ordered dither.")
@click.option("--frame-size", type=number, default=SCREEN_SIZE, metavar="N", help="For a binary of SAM Coupe screens.")
@click.option(
    "--screen-address", type=number, default=SCREEN_ADDRESS, metavar="N", help="For a binary; 0x4000 by default."
)
@click.option("--unpack", is_flag=True, help="The reverse: a binary to OUT.gif, or to .scr files in the folder OUT.")
@click.option("--keyframe", metavar="FILE", help="With --unpack: IN is bare deltas over this screen, or over `blank`.")
@click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
@json_option
def command(inputs: tuple[str, ...], output: str, unpack: bool, quiet: bool, as_json: bool, **flags: Any) -> None:
    """Make a ZX Spectrum animation: a tape, or a binary with its player.

    IN is an animated GIF or PNG, a .sca file, raw screens back to back, or a list or folder of .scr files or
    pictures, which are taken in natural order: 2 before 10.
    """
    target = Path(output)
    check_json(as_json, [target])
    files, report = (_unpack if unpack else _pack)(inputs, target, flags)
    write_outputs(files, make_folders=unpack)
    warn(report["warnings"])
    if as_json:
        print_json({"outputs": list(map(str, files)), **report})
    elif not quiet and target != STDOUT:
        click.echo(f"{output if unpack else ', '.join(map(str, files))}: {_describe(report)}")


def _pack(inputs: tuple[str, ...], target: Path, flags: dict[str, Any]) -> Made:
    from retropack.spectrum import assembly, binary, fitting, report, sources

    _refuse("without --unpack", "keyframe")
    settings = _settings(flags)
    preview = flags["preview"]
    is_tape = target == STDOUT or target.suffix.lower() == ".tap"
    if is_tape:
        outputs = [target]
        if (settings.frame_size, settings.screen_address) != (SCREEN_SIZE, SCREEN_ADDRESS):
            raise click.UsageError("--frame-size and --screen-address are for a binary; a tape uses the usual screen")
    elif target.suffix.lower() == ".bin":
        outputs = [target, target.with_suffix(".ASM" if target.suffix.isupper() else ".asm")]
        _check_binary(settings)
        assembly.check_name(target.name)
        spare_foreign(outputs[1], assembly.MARK)
    else:
        raise click.UsageError("the output must be NAME.tap or NAME.bin; for a GIF see --preview and --unpack")
    if preview:
        _check_gif(settings)
        if preview == STDOUT or any(same_file(preview, path) for path in outputs):
            raise click.UsageError("--preview needs a file of its own")
    paths = sources.list_files(inputs)
    spare_inputs(paths, [*outputs, *filter(None, [preview])])

    interlace = settings.mode == "interlace"
    reading = sources.Reading(
        flags["fps"], flags["frames"], flags["mono"], flags["dither"], interlace, settings.frame_size
    )
    with progress("Reading frames") as advance:
        animation = sources.read_animation(((path, read_input(str(path))) for path in paths), reading, advance)
    with progress("Packing", len(animation.frames)) as advance:
        if is_tape:
            packed = fitting.make_tape(animation, settings, target.stem, advance)
            files = {target: packed.data}
        else:
            packed, decoded = binary.make_binary(animation.frames, settings, advance)
            source = assembly.write_source(target.name, animation.frames, decoded, settings)
            files = {target: packed.data, outputs[1]: source}
        if preview:
            from retropack.spectrum.preview import write_gif

            files[preview] = write_gif(packed.decoded, settings.once)
    facts = {"dialect": settings.dialect, "machine": settings.machine}
    return files, facts | report.summarise(animation.frames, packed)


def _unpack(inputs: tuple[str, ...], target: Path, flags: dict[str, Any]) -> Made:
    from retropack.spectrum.binary import read_binary

    _refuse("with --unpack", "preview", "machine", "mode", "mono", "dither")
    settings = _settings(flags)
    _check_binary(settings)
    is_gif = target.suffix.lower() == ".gif"
    if is_gif:
        _check_gif(settings)
    elif target == STDOUT or target.is_file():
        raise click.UsageError("--unpack writes NAME.gif, or .scr files into a folder")
    if len(inputs) > 1 or Path(inputs[0]).suffix.lower() == ".tap":
        raise click.UsageError("--unpack reads one binary or delta stream, and no tape")
    named = flags["keyframe"]
    keyframe = None if named is None else bytes(settings.frame_size) if named == "blank" else read_input(named)
    frames = read_binary(read_input(inputs[0]), settings, keyframe, named == "blank", flags["fps"], flags["frames"])
    warnings = []
    if is_gif:
        from retropack.spectrum.preview import write_gif

        files = {target: write_gif(frames, settings.once)}
    else:
        files = {target / f"frame{k:04}.scr": frame.screens[0] for k, frame in enumerate(frames, 1)}
        if stale := sorted(set(target.glob("frame[0-9]*.scr")) - files.keys()):
            warnings.append(f"{target} also holds older frames, from {stale[0].name} on")
    spare_inputs(map(Path, filter(None, [*inputs, named])), files)
    return files, {"dialect": settings.dialect, "frames": len(frames), "warnings": warnings}


def _settings(flags: dict[str, Any]) -> Settings:
    two_screens = flags["mode"] != "single"
    if two_screens and flags["machine"] == 48:
        raise click.UsageError(f"--mode {flags['mode']} needs the two screens of --machine 128")
    settings = Settings(**{name: flags[name] for name in Settings._fields})
    return settings._replace(machine=flags["machine"] or (128 if two_screens else 48))


def _refuse(when: str, *names: str) -> None:
    for name in names:
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name} has no meaning {when}")


def _check_binary(settings: Settings) -> None:
    size, address = settings.frame_size, settings.screen_address
    if settings.mode != "single" or settings.second_stage == "tape":
        raise click.UsageError("--mode and --second-stage tape are for tapes")
    if size % 256 or address % 256 or not 0 < size < 0x10000 or address + size > 0x10000:
        raise click.UsageError("--frame-size and --screen-address must be multiples of 256, and fit in 64K together")
    if settings.dialect == "printed" and not 6144 <= size <= SCREEN_SIZE:
        raise click.UsageError("the printed dialect draws frames of 6,144 to 6,912 bytes; use another")


def _check_gif(settings: Settings) -> None:
    if settings.frame_size != SCREEN_SIZE:
        raise click.UsageError("a GIF can be drawn only from Spectrum screens of 6,912 bytes")


def _describe(report: dict[str, Any]) -> str:
    text = f"{report['frames']:,} frame{'s' * (report['frames'] != 1)}"
    if "seconds" in report:
        text += f", {report['seconds']:g} s, {report['dialect']}"
        text += f"\n  {report['packed_size']:,} bytes, with deltas of {report['delta_size']:,}"
        if report["free_memory"] is not None:
            text += f"; {report['free_memory']:,} free on the {report['machine']}K"
        if worst := report["worst_frame"]:
            text += "\n  worst frame {frame}: {t_states:,} of {budget:,} T-states".format(**worst)
    return text
