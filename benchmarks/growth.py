"""How packing time and memory behave on awkward and on larger inputs."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from typing import Any

from harness import Job, awkward_inputs, best_times, corpus, each, table

from retropack import compress

MIB = 1 << 20
# The format, the corpus that sets its pace, and the largest input tried.
FORMATS = (
    ("micro-machines", "dos/slab*", 65000),
    ("gba-huffman", "gba/*", 2 * MIB),
    ("dkc3-tilemap", "snes/*32x32.map", 5940),
    ("zx-delta", "spectrum/stills/*", 65000),
    ("lz10", "gba/*", 2 * MIB),
    ("lz11", "gba/*", 2 * MIB),
    ("gba-rle", "gba/*", 2 * MIB),
    ("dkc-graphics", "snes/*x64.*[pr]", 65000),
)


def packing(name: str, raw: bytes) -> Job:
    options: dict[str, Any] = {"dialect": "prose", "frame_size": len(raw)} if name == "zx-delta" else {}
    return partial(compress, raw, name, **options)


def peak_memory(job: Job) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def rows() -> Iterator[list[object]]:
    for name, pattern, size in FORMATS:
        raws = corpus(pattern)
        real = each(lambda job: job(), [packing(name, raw) for raw in raws])
        paces, times, memories, peaks = {}, [], [], []
        for kind, raw in awkward_inputs(size).items():
            large, small = packing(name, raw), packing(name, raw[: size // 20 * 2])
            real_time, large_time, small_time = best_times(real, large, small, seconds=2.5)
            paces[kind] = large_time / size / (real_time / sum(map(len, raws)))
            times.append(large_time / small_time)
            peaks.append(peak_memory(large))
            memories.append(peaks[-1] / peak_memory(small))
        worst = max(paces, key=paces.__getitem__)
        met = paces[worst] <= 5 and max(times + memories) <= 13 and max(peaks) <= 32 * MIB + 64 * size
        yield [
            f"`{name}`",
            size,
            f"{paces[worst]:.1f} x ({worst})",
            f"{max(times):.1f} x",
            f"{max(memories):.1f} x",
            f"{max(peaks) / MIB:.1f}",
            "met" if met else "SHORT",
        ]


def report() -> None:
    header = ("Format", "Bytes", "Slowest input", "Time for 10 x", "Memory for 10 x", "Peak MiB", "")
    table("Growth", header, rows())
