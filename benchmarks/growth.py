"""How packing time and memory behave on awkward and on larger inputs."""

from collections.abc import Callable
from functools import partial

from harness import MIB, Rows, best_times, corpus, each, peak_memory, table
from inputs import awkward_inputs
from subjects import BANK, SUBJECTS

from retropack import compress

METHOD = """\
Packing zeros, a short period, two-symbol noise and random bytes with the goal `smallest`; the worst of the four is
shown. The slowest input's time a byte is given as a multiple of the files' own. The next two columns compare the whole
input with a tenth of it."""
HEADER = ("Format", "Bytes", "Slowest input", "Time for 10 x", "Memory for 10 x", "Peak MiB")


def measure(pack: Callable[[bytes], object], raws: list[bytes], size: int) -> list[object]:
    inputs = awkward_inputs(size)
    large = [partial(pack, raw) for raw in inputs.values()]
    small = [partial(pack, raw[: size // 20 * 2]) for raw in inputs.values()]
    peaks = [(peak_memory(whole), peak_memory(tenth)) for whole, tenth in zip(large, small, strict=True)]
    usual, *times = best_times(each(pack, raws), *large, *small, seconds=2)
    large_times, small_times = times[: len(large)], times[len(large) :]
    slowest, kind = max(zip(large_times, inputs, strict=True))
    return [
        size,
        f"{slowest / size / (usual / sum(map(len, raws))):.1f} x ({kind})",
        f"{max(whole / tenth for whole, tenth in zip(large_times, small_times, strict=True)):.1f} x",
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
