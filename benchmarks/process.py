"""The command line as a process: its start-up, and its threads."""

import compileall
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import truediv
from pathlib import Path
from statistics import median

from harness import all_times, best_times, corpus, table

import retropack


def report() -> None:
    compileall.compile_dir(Path(retropack.__file__).parent, quiet=2)  # as installing does
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def command(*words: object) -> partial[object]:
            return partial(subprocess.run, list(map(str, words)), cwd=folder, check=True, stdout=subprocess.DEVNULL)

        script = Path(sys.executable).with_name("retropack")
        (folder / "small").write_bytes(retropack.compress(corpus("gba/spr4_ninja.raw")[0], "lz10"))
        python, unpack = best_times(
            command(sys.executable, "-c", "pass"), command(script, "decompress", "small", "-o", "out"), seconds=3
        )
        raws = [raw[: len(raw) & ~1] for raw in corpus("gba/*")] * 60
        for k, raw in enumerate(raws):
            (folder / str(k)).write_bytes(raw)
        batch = (script, "compress", "-f", "lz10", "-o", "packed", "-j")
        names = range(len(raws))

        def halves() -> None:
            with ThreadPoolExecutor(2) as pool:
                list(
                    pool.map(
                        lambda part: command(*batch, 1, *part)(), (names[: len(raws) // 2], names[len(raws) // 2 :])
                    )
                )

        one, two, apart = all_times(command(*batch, 1, *names), command(*batch, 2, *names), halves, seconds=60)
    starting = unpack / python
    # A shared host seldom leaves both cores quiet for seconds on end, so rounds are compared with their neighbours.
    threads, processes = (median(map(truediv, one, times)) for times in (two, apart))
    rows = [
        [
            "`retropack decompress` of 2 KiB",
            f"{unpack * 1000:.0f} ms, {starting:.1f} x `python -c pass`",
            "6 x at most",
            "met" if starting <= 6 else "SHORT",
        ],
        [
            f"`retropack compress -f lz10` of {len(raws):,} files, two threads",
            f"{median(two):.2f} s, {threads:.2f} x the speed of one",
            "1.7 x",
            "met" if threads >= 1.7 else "SHORT",
        ],
        [
            "The same split over two processes, for scale",
            f"{median(apart):.2f} s, {processes:.2f} x",
            "",
            "",
        ],
    ]
    table("The command line", ("Job", "Measured", "Target", ""), rows)
