"""How packing time and memory behave on awkward and on larger inputs."""

from collections.abc import Callable
from functools import partial

from harness import MIB, Rows, all_times, corpus, each, median_ratio, peak_memory, table
from inputs import awkward_inputs
from subjects import BANK, SUBJECTS

from retropack import compress

METHOD = """\
Packing zeros, a short period, two-symbol noise and random bytes with the goal `smallest`; the worst of the four is
shown. The slowest input's time a byte is given as a multiple of the files' own. The next two columns compare the whole
input with the mean of its tenths. Each ratio of times is the median over alternating rounds."""
HEADER = ("Format", "Bytes", "Slowest input", "Time for 10 x", "Memory for 10 x", "Peak MiB")


def tenths(raw: bytes) -> list[bytes]:
    """All ten, since a processor learns the branches of one small input that is packed again and again."""
    step = len(raw) // 10
    return [raw[k * step : (k + 1) * step] for k in range(10)]


def measure(pack: Callable[[bytes], object], raws: list[bytes], size: int) -> list[object]:
    slownesses, growths, peaks = [], [], []
    size -= size % 20  # so that a tenth is whole words
    for kind, raw in awkward_inputs(size).items():
        peaks.append((peak_memory(partial(pack, raw)), peak_memory(partial(pack, tenths(raw)[0]))))
        usual, whole, parts = all_times(each(pack, raws), partial(pack, raw), each(pack, tenths(raw)), seconds=0.5)
        slownesses.append((median_ratio(whole, usual) * sum(map(len, raws)) / size, kind))
        growths.append((10 * median_ratio(whole, parts), kind))
    return [
        size,
        *(f"{ratio:.1f} x ({kind})" for ratio, kind in (max(slownesses), max(growths))),
        f"{max(whole / tenth for whole, tenth in peaks):.1f} x",
        f"{max(peaks)[0] / MIB:.1f}",
    ]


def rows() -> Rows:
    for subject in SUBJECTS:
        if raws := subject.raws():
            pack = partial(compress, format=subject.format, **subject.options)
            yield [subject.label, *measure(pack, raws, subject.largest)]

    def delta(raw: bytes) -> bytes:
        return compress(raw, "zx-delta", dialect="prose", frame_size=len(raw))

    yield ["`zx-delta` dialect=prose", *measure(delta, corpus("spectrum/stills/*.scr"), BANK)]


def report() -> None:
    table("Growth", HEADER, rows(), METHOD)
