"""What the benchmark's sections share: their inputs, the baselines, timing and printing."""

import lzma
import sys
import time
import tracemalloc
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from statistics import median
from typing import Any
from unittest.mock import patch

from inputs import named_files

import retropack
from retropack.core import threads

SCREEN = 6912
MIB = 1 << 20
LZMA_FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 1 << 16}]
WALL = time.perf_counter
CPU = WALL if sys.platform == "win32" else time.process_time  # Windows counts CPU time in steps of 16 ms
RACE_HEADER = ("Job", "MB/s", "Speed")

Job = Callable[[], object]
Clock = Callable[[], float]
Rows = Iterator[list[object]]


def corpus(pattern: str) -> list[bytes]:
    return list(named_files(pattern).values())


def frame_pairs(frames: bytes) -> list[tuple[bytes, bytes]]:
    """Each Spectrum screen of an animation with the one that follows it."""
    return list(pairwise(frames[at : at + SCREEN] for at in range(0, len(frames) - SCREEN + 1, SCREEN)))


def fitting(raws: Iterable[bytes], format: str, **options: Any) -> list[bytes]:
    """Those that the format can hold."""

    def fits(raw: bytes) -> bool:
        try:
            retropack.compress(raw, format, "fast" if "fast" in goals(format) else "smallest", **options)
        except (retropack.DataError, retropack.LimitError):
            return False
        return True

    return list(filter(fits, raws))


def goals(format: str) -> tuple[str, ...]:
    return next(known.goals for known in retropack.formats() if known.name == format)


def label(format: str, options: dict[str, Any]) -> str:
    return " ".join([f"`{format}`", *(f"{option}={value}" for option, value in options.items())])


def each(function: Callable[..., object], inputs: Iterable[Any], *args: Any, **options: Any) -> Job:
    items = list(inputs)

    def job() -> None:
        for item in items:
            function(item, *args, **options)

    return job


def lzma_job(raws: Iterable[bytes]) -> Job:
    return each(lzma.compress, raws, lzma.FORMAT_RAW, filters=LZMA_FILTERS)


def inflate_job(raws: Iterable[bytes]) -> Job:
    return each(zlib.decompress, [zlib.compress(raw, 9) for raw in raws])


def on_threads(count: int) -> AbstractContextManager[object]:
    """Within this, one large stream is packed as on a machine with that many processors."""
    return patch.object(threads, "processors", lambda: count)


def all_times(*jobs: Job, seconds: float, rounds: int = 3, clock: Clock = CPU) -> list[list[float]]:
    """Every round of each job. Rounds alternate, so that a busy spell hits all of them."""
    times: list[list[float]] = [[] for _ in jobs]
    deadline = time.perf_counter() + seconds
    while len(times[0]) < rounds or time.perf_counter() < deadline:
        for taken, job in zip(times, jobs, strict=True):
            start = clock()
            job()
            taken.append(clock() - start)
    return times


def best_times(*jobs: Job, seconds: float = 1.0, rounds: int = 3, clock: Clock = CPU) -> list[float]:
    return [min(times) for times in all_times(*jobs, seconds=seconds, rounds=rounds, clock=clock)]


def median_ratio(times: list[float], others: list[float]) -> float:
    """Of neighbouring rounds."""
    return median(one / other for one, other in zip(times, others, strict=True))


def peak_memory(job: Job) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def race(job: str, size: int, ours: Job, baseline: str, theirs: Job) -> list[object]:
    """A row under RACE_HEADER."""
    our_time, their_time = best_times(ours, theirs)
    return [job, f"{size / our_time / 1e6:.4g}", f"{their_time / our_time:.3g} x {baseline}"]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]], method: str = "") -> None:
    """Print a Markdown table, a row at a time, after the words that say how it is measured."""
    print(f"\n## {title}\n" + (f"\n{method}\n" if method else ""))
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|", flush=True)
