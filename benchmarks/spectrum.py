"""ZX0's speed and growth, and each dialect's bytes and T-states beside the figures in the corpus's targets."""

from collections.abc import Iterator
from itertools import pairwise

from harness import RACE_HEADER, awkward_inputs, best_times, corpus, each, lzma_job, race, table, targets

from retropack import compress
from retropack.spectrum import dialects

Rows = Iterator[list[object]]
ANIMATIONS = ("arcs", "portal", "swirl")
# The row of the targets that each dialect is held to, and the shares of its bytes and T-states allowed.
RIVALS = {
    "printed": ("printed, smallest", 1, 1),
    "prose": ("prose, smallest", 1, 1),
    "compact": ("peer memsave", 0.75, 0.6),
    "code": ("peer fast", 1, 1),
}


def zx0_speed() -> Rows:
    raws = corpus("spectrum/stills/*")
    for goal, target in (("smallest", 0.02), ("fast", 0.3)):
        size = sum(len(compress(raw, "zx0", goal)) for raw in raws)
        job = f"`zx0` {goal} ({size:,} bytes)"
        yield race(job, sum(map(len, raws)), each(compress, raws, "zx0", goal), "lzma", lzma_job(raws), target)


def zx0_growth() -> Rows:
    raws = corpus("spectrum/stills/*")
    size = 1 << 16
    for goal in ("smallest", "fast"):
        for (name, small), large in zip(awkward_inputs(size).items(), awkward_inputs(10 * size).values(), strict=True):
            jobs = (each(compress, inputs, "zx0", goal) for inputs in (raws, [small], [large]))
            usual, once, tenfold = best_times(*jobs, seconds=1)
            per_byte = once / size / (usual / sum(map(len, raws)))
            verdict = "met" if per_byte <= 5 and tenfold <= 13 * once else "SHORT"
            yield [goal, name, f"{per_byte:.2g} x", f"{tenfold / once:.3g} x", verdict]


def measure(name: str, dialect: str) -> tuple[int, int]:
    """The bytes and the T-states of all the deltas, as `retropack anim` writes them."""
    (data,) = corpus(f"spectrum/{name}.frames")
    size = time = 0
    for previous, raw in pairwise(data[at : at + 6912] for at in range(0, len(data), 6912)):
        delta = dialects.encode(dialect, raw, previous, 0x4000)
        size += len(delta)
        time += dialects.play(dialect, delta, 0, bytearray(previous), 0x4000)[1]
    return size, time


def animations() -> Rows:
    known = {(row["animation"], row["method"]): row for row in targets("animations.tsv")}
    for dialect, (method, size_share, time_share) in RIVALS.items():
        rows = {}
        for name in ANIMATIONS:
            row = known[name, method]
            count = int(row["deltas"])
            rows[name] = (count, *measure(name, dialect), int(row["bytes"]), count * int(row["mean_t_states"]))
        rows["all"] = tuple(map(sum, zip(*rows.values(), strict=True)))
        for name, (count, size, time, their_size, their_time) in rows.items():
            met = size <= size_share * their_size and time <= time_share * their_time
            verdict = "" if dialect == "compact" and name != "all" else "met" if met else "SHORT"
            shares = f"{size / their_size:.3f}", f"{time / their_time:.3f}"
            yield [f"`{dialect}`", name, size, round(time / count), method, *shares, verdict]


def report() -> None:
    table("ZX0 speed", RACE_HEADER, zx0_speed())
    header = ("Goal", "Input of 64 KiB", "Time a byte, against screens (5 x)", "Ten times the input (13 x)", "")
    table("ZX0 growth", header, zx0_growth())
    header = ("Dialect", "Animation", "Bytes", "Mean T-states", "Against", "Share of bytes", "Share of T-states", "")
    table("Spectrum animations", header, animations())
