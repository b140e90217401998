"""The command line as a process: its start-up, and its threads."""

import compileall
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from harness import MIB, WALL, Job, Rows, all_times, best_times, corpus, median_ratio, table

import retropack

METHOD = """\
Whole processes by the clock, with their file reads and writes. Start-up is the best of its rounds. The batch is the
median ratio of neighbouring rounds, since a shared host seldom leaves two cores quiet for seconds on end."""
SCRIPT = Path(sys.executable).with_name("retropack")


def command(folder: Path, *words: object) -> Job:
    return partial(subprocess.run, list(map(str, words)), cwd=folder, check=True, stdout=subprocess.DEVNULL)


def rows(folder: Path) -> Rows:
    raws = [raw[: min(len(raw), MIB // 4) & ~1] for raw in corpus("gba/*")]
    (folder / "small").write_bytes(retropack.compress(b"".join(raws)[:2048], "lz10"))
    python, unpack = best_times(
        command(folder, sys.executable, "-c", "pass"),
        command(folder, SCRIPT, "decompress", "small", "-o", "out"),
        seconds=3,
        clock=WALL,
    )
    yield ["`retropack decompress` of 2 KiB", f"{unpack * 1000:.0f} ms", f"{unpack / python:.1f} x `python -c pass`"]

    raws = (raws * (16 * MIB // sum(map(len, raws)) + 1))[:2000]
    for number, raw in enumerate(raws):
        (folder / str(number)).write_bytes(raw)
    batch = (SCRIPT, "compress", "-f", "lz10", "-o", "packed", *range(len(raws)), "-j")
    one, two = all_times(command(folder, *batch, 1), command(folder, *batch, 2), seconds=10, clock=WALL)
    yield [
        f"`retropack compress -f lz10 -j 2` of {len(raws):,} files",
        f"{median(two):.2f} s",
        f"{median_ratio(one, two):.2f} x the speed of `-j 1`",
    ]


def report() -> None:
    compileall.compile_dir(Path(retropack.__file__).parent, quiet=2)  # as installing does
    with tempfile.TemporaryDirectory() as name:
        table("The command line", ("Job", "Time", "Ratio"), rows(Path(name)), METHOD)
