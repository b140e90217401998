"""Packing and unpacking speed beside the baselines."""

from harness import (
    MIB,
    RACE_HEADER,
    SCREEN,
    WALL,
    Rows,
    best_times,
    corpus,
    each,
    frame_pairs,
    lzma_job,
    on_threads,
    race,
    table,
)
from peers import installed
from subjects import SUBJECTS

from retropack import compress, decompress

METHOD = """\
Each speed is the ratio of two CPU times: one thread, through the public API, the best of several alternating rounds,
summed over the files. lzma is raw LZMA2 at preset 6 with a 64 KiB dictionary, zlib N is `zlib.compress` at level N, and
inflate is `zlib.decompress` of the level 9 stream. oead N is that package's Yaz0 at level N."""
THREADS_METHOD = "One stream of 16 MiB, made of the files `gba/*` repeated, timed by the clock."


def rows() -> Rows:
    for subject in SUBJECTS:
        raws = subject.raws()
        for goal, baseline in subject.races.items():
            if not raws or not installed(baseline):
                yield [f"{subject.label} {goal}", "", f"{baseline.module} is not installed" if raws else "no file fits"]
                continue
            if goal == "unpack":
                streams = [compress(raw, subject.format, **subject.options) for raw in raws]
                ours = each(decompress, streams, subject.format)
            else:
                ours = each(compress, raws, subject.format, goal, **subject.options)
            yield race(f"{subject.label} {goal}", sum(map(len, raws)), ours, baseline.name, baseline.job(raws))
    pairs = [pair for frames in corpus("spectrum/*.frames") for pair in frame_pairs(frames)]
    ours = each(lambda pair: compress(pair[1], "zx-delta", previous=pair[0]), pairs)
    yield race("`zx-delta` smallest", SCREEN * len(pairs), ours, "lzma", lzma_job(raw for _, raw in pairs))


def threaded_rows() -> Rows:
    files = b"".join(corpus("gba/*"))
    raw = (files * (16 * MIB // len(files) + 1))[: 16 * MIB]

    def pack(format: str, count: int) -> None:
        with on_threads(count):
            compress(raw, format)

    for format in ("lz11", "yaz0"):
        one, two = best_times(each(pack, [format], 1), each(pack, [format], 2), clock=WALL)
        yield [f"`{format}` smallest", f"{len(raw) / two / 1e6:.4g}", f"{one / two:.3g} x one thread"]


def report() -> None:
    table("Speed", RACE_HEADER, rows(), METHOD)
    table("Two threads", RACE_HEADER, threaded_rows(), THREADS_METHOD)
