import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from retropack.cli.console import print_json, read_input, warn
from retropack.cli.drawing import LAYOUT
from retropack.cli.format_flags import given, with_format_flags
from retropack.cli.params import FILE, PATH, FormatName, format_option, goal_option, json_option, number
from retropack.codecs import RAW, named
from retropack.codecs.api import pack_checked
from retropack.codecs.codec import Facts
from retropack.codecs.options import Options
from retropack.core import emitting
from retropack.core.emitting import SUFFIXES, Part
from retropack.core.errors import DataError, Error, LimitError
from retropack.core.files import read_file, spare_foreign, spare_inputs, write_files
from retropack.graphics.layouts import LAYOUTS

if TYPE_CHECKING:
    from retropack.graphics.converting.api import Converted

PARTS = {"tiles": ".tiles", "map": ".map", "attributes": ".attr", "palette": ".pal"}
FORMAT_FLAGS = {"tiles": "-f", "map": "--map-format", "attributes": "--map-format", "palette": "--palette-format"}
SHARED = {"palette": ("palette",), "tiles": ("tiles", "palette")}
COUNTS = {"tiles": "tile_count", "palette": "palette_count"}
OWN_SUFFIXES = (*PARTS.values(), *SUFFIXES.values(), ".h")


class Packing(NamedTuple):
    formats: Mapping[str, str]  # by part
    goal: str
    options: Options

    def check(self) -> None:
        """A format's flag goes to each part whose format has it, and at least one must."""
        codecs = [named(format) for format in self.formats.values()]
        for name, value in self.options.items():
            if not any(codec.only("write", {name: value}) for codec in codecs):
                codecs[0].refuse_unknown({name: value}, "write")

    def packed(self, part: str, raw: bytes) -> tuple[Part, list[str]]:
        codec = named(self.formats[part])
        goal = "smallest" if codec.name == RAW else self.goal
        try:
            packed, stream = pack_checked(raw, codec.name, goal, codec.only("write", self.options))
        except (DataError, LimitError) as error:
            flag = FORMAT_FLAGS[part]
            raise Error(f"cannot pack the {part} in {error}; choose another format with {flag}") from None
        return Part(stream.format, packed, len(raw)), [f"{part}: {warning}" for warning in stream.warnings]


@click.command("convert", cls=with_format_flags("write"))
@click.argument("inputs", nargs=-1, required=True, metavar="PICTURE...", type=FILE)
@click.option(
    "--layout", type=LAYOUT, metavar="NAME", required=True, help=f"How the console stores pixels: {', '.join(LAYOUTS)}."
)
@click.option("-o", "--output", metavar="OUT", help="NAME for the outputs, or a folder for them.")
@format_option("Pack every part in this format.", packing=True)
@click.option("--map-format", type=FormatName(packing=True), metavar="FORMAT", help="Another format for the map.")
@click.option("--palette-format", type=FormatName(packing=True), metavar="FORMAT", help="Another for the palette.")
@goal_option
@click.option("--emit", type=click.Choice(SUFFIXES), help="Write source: C or GNU as with a header, or db lines.")
@click.option("--sprite", metavar="WxH[/WxH]", help="Write frames of this size, or their objects, in hardware order.")
@click.option("--bitmap", is_flag=True, help="Write rows of pixels, and no map.")
@click.option("--flips/--no-flips", default=True, help="Whether a flipped tile is stored only once.")
@click.option("--screen-blocks", is_flag=True, help="Write the map in the console's blocks, not in plain rows.")
@click.option("--split-map", is_flag=True, help="Write the entries' high bytes apart, as NAME.attr.")
@click.option("--first-tile", type=number, metavar="N", help="Where the tiles will be loaded.")
@click.option("--first-palette", type=number, metavar="N", help="Where the palettes will be loaded.")
@click.option("--transparent", metavar="RRGGBB", help="The colour that is see-through, or none.")
@click.option("--palette", type=PATH, metavar="FILE", help="Use this palette: console colours, a PNG, .pal or .gpl.")
@click.option("--keep-order", is_flag=True, help="Keep an indexed picture's indices and palette.")
@click.option("--share", type=click.Choice(SHARED), help="One palette for all the pictures, or one tile set as well.")
@click.option("--shared-name", metavar="NAME", help="The name of what they share. Default: shared.")
@click.option("--max-colours", "--max-colors", type=number, metavar="N", help="The most colours in all.")
@click.option("--max-palettes", type=number, metavar="N", help="The most palettes; by default, all that there are.")
@click.option("--max-tiles", type=number, metavar="N", help="The most tiles; by default, all that there are.")
@click.option("--reduce", is_flag=True, help="Change a picture that does not fit, rather than refuse it.")
@click.option("--preview", is_flag=True, help="Write what the console shows as NAME.preview.png.")
@click.option("--force", is_flag=True, help="Replace files that -o does not name.")
@click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
@json_option
def command(
    inputs: Sequence[str],
    layout: str,
    output: str | None,
    emit: str | None,
    shared_name: str | None,
    force: bool,
    quiet: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Turn PNGs into tiles, a map and palettes: NAME.tiles, NAME.map and NAME.pal.

    Without -o, NAME is the picture's own. If any picture is refused, nothing is written.
    """
    from retropack.graphics.converting.api import convert_named
    from retropack.graphics.converting.settings import Keywords, Settings

    asked: Any = {name: flags.pop(name) for name in Keywords.__annotations__}
    sources = [Path(name) for name in inputs] + [
        path for path in (asked["palette"], *flags.values()) if isinstance(path, Path)
    ]
    format = flags.pop("format") or RAW
    of_map, of_palette = flags.pop("map_format") or format, flags.pop("palette_format") or format
    packing = Packing(
        dict(zip(PARTS, (format, of_map, of_map, of_palette), strict=True)), flags.pop("goal"), given(flags)
    )
    packing.check()
    shared = SHARED.get(asked["share"], ())
    if shared_name is not None and not shared:
        raise click.UsageError("--shared-name needs --share, to say what the pictures share")
    stems = _stems(inputs, output, (shared_name or "shared") if shared else None)
    settings = Settings(layout, asked | {"palette": asked["palette"] and read_file(asked["palette"])})
    results = convert_named([(name, read_input(name)) for name in inputs], settings)

    files: dict[Path, bytes] = {}
    counts = {COUNTS[part]: getattr(results[0], COUNTS[part]) for part in shared}
    common, common_parts = _outputs(results[0], stems[-1], shared, packing, emit, counts) if shared else ({}, {})
    reports = []
    for name, stem, made in zip(inputs, stems, results, strict=False):
        own, parts = _outputs(made, stem, [part for part in PARTS if part not in shared], packing, emit, _numbers(made))
        if made.preview:
            own[_suffixed(stem, ".preview.png")] = made.preview
        files |= own
        reports.append(_report(name, made, [*own, *common], parts | common_parts))
    files |= common

    spare_inputs(sources, files)
    if not force:
        _spare_others(files, output)
    write_files(files, make_folders=output is not None)

    for warning in dict.fromkeys(
        f"{'' if shared else report['input'] + ': '}{text}" for report in reports for text in report["warnings"]
    ):
        warn([warning])
    if as_json:
        print_json(reports)
    elif not quiet:
        for report in reports:
            click.echo(_summary(report))


def _stems(inputs: Sequence[str], output: str | None, shared: str | None) -> list[Path]:
    """The outputs' names without a suffix: each picture's, and then that of what they share."""
    if output == "-" or (output is None and "-" in inputs):
        raise click.UsageError("a picture makes several files, so name them with -o NAME")
    if output is None:
        stems = [Path(name).parent / Path(name).stem for name in inputs]
    elif len(inputs) > 1 or output.endswith(("/", os.sep)) or Path(output).is_dir():
        stems = [Path(output, "stdin" if name == "-" else Path(name).stem) for name in inputs]
    else:
        stems = [Path(output).with_suffix("") if Path(output).suffix in OWN_SUFFIXES else Path(output)]
    if shared is not None:
        stems.append(stems[0].parent / shared)
    owners: dict[Path, str] = {}
    for stem, name in zip(stems, [*inputs, "what the pictures share"], strict=False):
        if stem in owners:
            raise click.UsageError(f"{owners[stem]} and {name} would both be named {stem}")
        owners[stem] = name
    return stems


def _spare_others(files: Mapping[Path, bytes], output: str | None) -> None:
    """Refuses to replace a file that may be the user's own work."""
    for path, data in files.items():
        if path.suffix in (".h", *SUFFIXES.values()):
            if output is None or path != Path(output):
                spare_foreign(path, emitting.MARK)
        elif output is None and path.exists() and read_file(path) != data:
            raise Error(f"{path} exists and differs; use --force to replace it, or name an output with -o")


def _suffixed(stem: Path, suffix: str) -> Path:
    return Path(f"{stem}{suffix}")


def _numbers(made: "Converted") -> dict[str, int]:
    return {name: getattr(made, name) for name in ("width", "height", *COUNTS.values())}


def _outputs(
    made: "Converted", stem: Path, names: Sequence[str], packing: Packing, emit: str | None, numbers: Mapping[str, int]
) -> tuple[dict[Path, bytes], dict[str, tuple[Part, list[str]]]]:
    """The files that hold those parts, and each part with its warnings."""
    packed = {name: packing.packed(name, getattr(made, name)) for name in names if getattr(made, name)}
    parts = {name: part for name, (part, _) in packed.items()}
    if emit:
        files = emitting.emit_parts(emit, stem.name, parts, numbers)
    else:
        files = {PARTS[name]: part.packed for name, part in parts.items()}
    return {_suffixed(stem, suffix): data for suffix, data in files.items()}, packed


def _report(name: str, made: "Converted", paths: list[Path], parts: Mapping[str, tuple[Part, list[str]]]) -> Facts:
    return {
        "input": name,
        "outputs": [str(path) for path in paths],
        **_numbers(made),
        "backdrop": made.backdrop,
        "error": round(made.error, 3),
        "parts": {
            key: {"format": part.format, "size": part.raw_size, "packed_size": len(part.packed)}
            for key, (part, _) in parts.items()
        },
        "warnings": [*made.warnings, *(warning for _, warnings in parts.values() for warning in warnings)],
    }


def _summary(report: Facts) -> str:
    counts = {"tile": report["tile_count"], "palette": report["palette_count"]}
    facts = [f"{count:,} {what}{'s' * (count > 1)}" for what, count in counts.items() if count]
    if report["backdrop"]:
        facts.append(f"{report['backdrop']} is colour 0")
    if report["error"]:
        facts.append(f"reduced with an error of {report['error']:.2f} of 255")
    lines = [f"{report['input']} -> {', '.join(report['outputs'])}" + (f": {', '.join(facts)}" if facts else "")]
    for name, part in report["parts"].items():
        packed = "" if part["format"] == RAW else f", {part['packed_size']:,} in {part['format']}"
        lines.append(f"  {name}: {part['size']:,} bytes{packed}")
    return "\n".join(lines)
