"""What the benchmark's sections share: the corpus, the baselines, timing and printing."""

import csv
import lzma
import random
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

SHARED = Path(__file__).resolve().parents[2] / "shared"
LZMA_FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 1 << 16}]

Job = Callable[[], object]


def corpus(pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted((SHARED / "corpus").glob(pattern))]


def targets(name: str) -> list[dict[str, str]]:
    with (SHARED / "targets" / name).open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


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


def all_times(*jobs: Job, seconds: float) -> list[list[float]]:
    """Every round of each job. Rounds alternate, so that a busy spell hits all of them."""
    times: list[list[float]] = [[] for _ in jobs]
    deadline = time.perf_counter() + seconds
    while len(times[0]) < 3 or time.perf_counter() < deadline:
        for taken, job in zip(times, jobs, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return times


def best_times(*jobs: Job, seconds: float = 1.0) -> list[float]:
    return [min(times) for times in all_times(*jobs, seconds=seconds)]


def awkward_inputs(size: int) -> dict[str, bytes]:
    rng = random.Random(1)
    return {
        "zeros": bytes(size),
        "period 3": (b"abc" * size)[:size],
        "two symbols": bytes(rng.choices(b"\x00\x11", k=size)),
        "random": rng.randbytes(size),
    }


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row at a time."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(
            "|",
            " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row),
            "|",
            flush=True,
        )


def race(job: str, size: int, ours: Job, baseline: str, theirs: Job, target: float) -> list[object]:
    """A row of a speed table."""
    our_time, their_time = best_times(ours, theirs, seconds=5)
    ratio = their_time / our_time
    verdict = "met" if ratio >= target else "SHORT"
    return [job, f"{size / our_time / 1e6:.4g}", f"{ratio:.3g} x {baseline}", f"{target:g} x", verdict]


RACE_HEADER = ("Job", "MB/s", "Speed", "Target", "")
