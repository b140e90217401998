"""An animation as screens with delays, and the settings that say how to pack it."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from retropack.core.errors import LimitError

SCREEN_SIZE = 6912
SCREEN_ADDRESS = 0x4000
TICK = Fraction(1, 50)  # of a second: the time between interrupts
MAX_FRAMES = 10_000
MAX_DELAY = 32_767  # ticks: the longest that a GIF can say


class Frame(NamedTuple):
    """One screen, or the two fields of an interlaced frame, shown for `delay` ticks."""

    screens: tuple[bytes, ...]
    delay: int


class Animation(NamedTuple):
    frames: list[Frame]
    border: int = 0


class Settings(NamedTuple):
    """The flags of `retropack anim` that shape the packed data."""

    dialect: str = "compact"
    machine: int = 48
    mode: str = "single"
    second_stage: str | None = None
    once: bool = False
    frame_size: int = SCREEN_SIZE
    screen_address: int = SCREEN_ADDRESS


def to_delays(durations: Iterable[Fraction]) -> list[int]:
    """Seconds to ticks. The running time is what is rounded, so errors do not add up; each frame gets a tick."""
    delays: list[int] = []
    running = Fraction(0)
    elapsed = 0
    for duration in durations:
        running += duration
        delays.append(max(1, int(running / TICK + Fraction(1, 2)) - elapsed))
        elapsed += delays[-1]
        if delays[-1] > MAX_DELAY:
            raise LimitError(f"frame {len(delays):,} lasts over the limit of {MAX_DELAY // 50} seconds; use --fps")
    return delays


def too_many_frames() -> LimitError:
    return LimitError(f"there are more frames than the limit of {MAX_FRAMES:,}; keep the first ones with --frames")
