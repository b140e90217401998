"""Print the benchmark as Markdown, measured on the project's own examples or on a folder of your files."""

import argparse
import importlib
import platform
import warnings
from pathlib import Path

import inputs
from harness import on_threads, table

import retropack

# Each is a module here with a function `report`.
SECTIONS = ("sizes", "speed", "scan", "growth", "process", "spectrum", "convert", "project", "identify")
FOLDER_HELP = """\
a folder of raw assets, all of which serve for every format that can hold them. It may instead sort them into gba/*,
dos/slab*, snes/*.chr, snes/*.map, snes/*.png, spectrum/*.frames, spectrum/*.gif and spectrum/stills/*.scr"""


def main() -> None:
    known = ", ".join(SECTIONS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {known}; all if left out")
    parser.add_argument("--corpus", type=Path, metavar="FOLDER", help=FOLDER_HELP)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)!r}; the sections are: {known}")
    if arguments.corpus and not (arguments.corpus.is_dir() and any(arguments.corpus.iterdir())):
        parser.error(f"{arguments.corpus} is not a folder with files in it")
    inputs.folder = arguments.corpus

    warnings.simplefilter("ignore", retropack.HardwareWarning)
    build = "compiled" if retropack.COMPILED else "NOT COMPILED"
    print(f"retropack {retropack.__version__}, {build}, Python {platform.python_version()}, {platform.machine()}.")
    print(f"Measured on {f'the files in {inputs.folder}' if inputs.folder else 'the examples of the project'}.")
    with on_threads(1):
        for section in arguments.sections or SECTIONS:
            importlib.import_module(section).report()
    rows = ([f"`{pattern}`", *facts] for pattern, facts in inputs.used.items())
    table("Inputs", ("Kind", "Taken from", "Files", "Bytes"), rows)


if __name__ == "__main__":
    main()
