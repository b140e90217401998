"""What a packed animation costs, and which of its frames are too slow."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from retropack.codecs.codec import Facts
from retropack.core.errors import Error
from retropack.spectrum.animation import Frame, Settings

OVERHEAD = 1100  # T-states at most that players/tape.asm spends on a step, with its interrupt
TICK_OVERHEAD = 300  # and on each further interrupt
LARGE_OVERHEAD = 200  # more for a step on the large machines, and for the source of a binary in banks


class Cost(NamedTuple):
    """The players' T-states in one frame's time, without contention, and how many there is room for."""

    frame: int
    t_states: int
    budget: int

    @property
    def load(self) -> float:
        return self.t_states / self.budget


class Weight(NamedTuple):
    """The bytes of the deltas, and by how many the animation is too large for its memory: below 0 if it fits."""

    delta_size: int
    excess: int


class Packed(NamedTuple):
    """`files` are by their endings, and `decoded` is what comes back from them.

    `free` is None where the memory is not ours to count.
    """

    files: dict[str, bytes]
    decoded: list[Frame]
    costs: list[Cost]
    delta_bytes: int
    free: int | None = None
    warnings: tuple[str, ...] = ()

    def slow(self, settings: Settings) -> list[int]:
        """The places in `costs` of the frames that may be late, the worst first."""
        found = (k for k, cost in enumerate(self.costs) if cost.load > settings.target.sure_share)
        return sorted(found, key=lambda k: -self.costs[k].load)


def beside(target: Path, ending: str) -> Path:
    """The name of another file of the same output."""
    return target.with_name(target.stem + (ending.upper() if target.suffix.isupper() else ending))


def time_for(ticks: int, settings: Settings, scripted: bool = True) -> int:
    """The T-states that are left for drawing in so many ticks, beside the music and a script's own loop."""
    time = ticks * (settings.target.frame_time - settings.music_time)
    if scripted:
        time -= OVERHEAD + (ticks - 1) * TICK_OVERHEAD
        time -= LARGE_OVERHEAD if settings.banks or not settings.target.snapshots else 0
    return time


def mismatch() -> Error:
    return Error("the packed animation does not unpack to its frames; this is a bug in retropack")


def summarise(frames: list[Frame], packed: Packed, settings: Settings) -> Facts:
    worst = max(packed.costs, key=lambda cost: cost.load, default=None)
    return {
        "frames": len(frames),
        "seconds": sum(frame.delay for frame in frames) / 50,
        "packed_size": sum(len(data) for ending, data in packed.files.items() if ending != ".asm"),
        "delta_size": packed.delta_bytes,
        "free_memory": packed.free,
        "worst_frame": worst._asdict() if worst else None,
        "warnings": [*packed.warnings, *_slow_frames(packed.costs, settings.target.sure_share)],
    }


def _slow_frames(costs: list[Cost], sure_share: float) -> Iterable[str]:
    late = [cost for cost in costs if cost.load > 1]
    tight = [cost for cost in costs if sure_share < cost.load <= 1]
    for group, verdict in ((late, "too slow for the delay"), (tight, "may be late once the screen slows the Z80")):
        if group:
            frame, t_states, budget = max(group, key=lambda cost: cost.load)
            numbers = sorted({cost.frame for cost in group})
            subject = f"frames {_ranges(numbers)}" if len(numbers) > 1 else f"frame {frame}"
            worst = f"frame {frame} takes" if len(numbers) > 1 else "it takes"
            yield f"{subject}: {verdict}; {worst} {t_states:,} of {budget:,} T-states"


def _ranges(numbers: list[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
