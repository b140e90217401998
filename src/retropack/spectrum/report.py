"""What a packed animation costs, and which of its frames are too slow."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from retropack.codecs.codec import Facts
from retropack.core.errors import Error
from retropack.spectrum.animation import Frame

FRAME_T_STATES = {48: 69888, 128: 70908}
# The screen takes memory cycles from the Z80. Even with the delta in contended memory too, this share remains.
SURE_SHARE = 0.75


class Cost(NamedTuple):
    """The players' T-states in one frame's time, without contention, and how many there is room for."""

    frame: int
    t_states: int
    budget: int

    @property
    def load(self) -> float:
        return self.t_states / self.budget


class Packed(NamedTuple):
    """`decoded` is what comes back from `data`. `free` is None where the memory is not ours to count."""

    data: bytes
    decoded: list[Frame]
    costs: list[Cost]
    delta_bytes: int
    free: int | None = None
    warnings: tuple[str, ...] = ()


def mismatch() -> Error:
    return Error("the packed animation does not unpack to its frames; this is a bug in retropack")


def summarise(frames: list[Frame], packed: Packed) -> Facts:
    worst = max(packed.costs, key=lambda cost: cost.load, default=None)
    return {
        "frames": len(frames),
        "seconds": sum(frame.delay for frame in frames) / 50,
        "packed_size": len(packed.data),
        "delta_size": packed.delta_bytes,
        "free_memory": packed.free,
        "worst_frame": worst._asdict() if worst else None,
        "warnings": [*packed.warnings, *_slow_frames(packed.costs)],
    }


def _slow_frames(costs: list[Cost]) -> Iterable[str]:
    late = [cost for cost in costs if cost.load > 1]
    tight = [cost for cost in costs if SURE_SHARE < cost.load <= 1]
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
