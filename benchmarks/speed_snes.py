"""The rows of lc-lz2, lc-lz3, hal, rnc and Donkey Kong Country's formats. Run alone, it prints their growth too."""

from collections.abc import Iterator
from functools import partial

from growth import MIB, peak_memory
from harness import RACE_HEADER, awkward_inputs, best_times, corpus, each, inflate_job, lzma_job, race, table
from speed import against_lzma

from retropack import compress, decompress

# The format, its options, the speed of packing as a share of lzma's, and the largest input tried for growth.
FORMATS: tuple[tuple[str, dict[str, int], float, int], ...] = (
    ("lc-lz2", {}, 1, 65000),
    ("lc-lz3", {}, 0.5, 65000),
    ("hal", {}, 0.5, 65000),
    ("rnc", {"method": 1}, 0.1, 650000),
    ("rnc", {"method": 2}, 1, 650000),
)


def label(name: str, options: dict[str, int]) -> str:
    return " ".join([f"`{name}`", *(f"{option} {value}" for option, value in options.items())])


def rows() -> Iterator[list[object]]:
    raws = corpus("snes/*.chr")
    size = sum(map(len, raws))
    for name, options, packing, _ in FORMATS:
        ours = each(compress, raws, name, **options)
        yield race(f"{label(name, options)} pack", size, ours, "lzma", lzma_job(raws), packing)
        ours = each(decompress, [compress(raw, name, **options) for raw in raws], name)
        yield race(f"{label(name, options)} unpack", size, ours, "inflate", inflate_job(raws), 1)
    for goal, packing in (("smallest", 0.05), ("fast", 0.3)):
        ours = each(compress, raws, "dkc-graphics", goal)
        yield race(f"`dkc-graphics` {goal}", size, ours, "lzma", lzma_job(raws), packing)
    maps = [raw for raw in corpus("snes/*.map") if len(raw) < 50000]  # the largest does not fit a stream
    yield from against_lzma("dkc3-tilemap", maps, 7, 1.2)


def growth_rows() -> Iterator[list[object]]:
    raws = corpus("snes/*.chr")
    for name, options, _, size in FORMATS:
        pack = partial(compress, format=name, **options)
        for kind, raw in awkward_inputs(size).items():
            large, small = partial(pack, raw), partial(pack, raw[: size // 10])
            real_time, large_time, small_time = best_times(each(pack, raws), large, small)
            pace = large_time / size / (real_time / sum(map(len, raws)))
            peak = peak_memory(large)
            time, memory = large_time / small_time, peak / peak_memory(small)
            met = pace <= 5 and max(time, memory) <= 13 and peak <= 32 * MIB + 64 * size
            figures = [f"{ratio:.1f} x" for ratio in (pace, time, memory)]
            yield [label(name, options), kind, size, *figures, f"{peak / MIB:.1f}", "met" if met else "SHORT"]


if __name__ == "__main__":
    table("Speed", RACE_HEADER, rows())
    header = ("Format", "Input", "Bytes", "Time a byte", "Time for 10 x", "Memory for 10 x", "Peak MiB", "")
    table("Growth", header, growth_rows())
