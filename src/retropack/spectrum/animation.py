"""An animation as screens with delays, and the settings that say how to pack it."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from retropack.core.errors import LimitError
from retropack.spectrum.machines import MACHINES, Machine
from retropack.spectrum.music import Module, Psg

SCREEN_SIZE = 6912
SCREEN_ADDRESS = 0x4000
TICK = Fraction(1, 50)  # of a second: the time between interrupts
MAX_FRAMES = 10_000
MAX_DELAY = 32_767  # ticks: the longest that a GIF can say
SAM_SCREEN_SIZE = 24576
MARK = "; Written by retropack anim."


class Frame(NamedTuple):
    """One screen, or the two fields of an interlaced frame, shown for `delay` ticks."""

    screens: tuple[bytes, ...]
    delay: int


class Animation(NamedTuple):
    """`palette` holds the SAM Coupé's sixteen colours, and is empty for other screens."""

    frames: list[Frame]
    border: int = 0
    palette: tuple[int, ...] = ()


class Reading(NamedTuple):
    """The flags of `retropack anim` that say how to read the input.

    `frames` keeps only so many. `pattern` is the dither's, if there is one. `levels` of None are taken from the clip.
    """

    fps: Fraction | None = None
    max_fps: Fraction | None = None
    frames: int | None = None
    mono: bool = False
    pattern: str | None = None
    scale: str = "fit"
    background: tuple[int, int, int] | None = None
    levels: tuple[int, int] | None = None
    interlace: bool = False
    frame_size: int = SCREEN_SIZE
    mode_4: bool = False


class Settings(NamedTuple):
    """The flags of `retropack anim` that shape the packed data.

    `banks` is empty unless a binary is paged. `music_time` is the T-states of each tick that are not for drawing.
    With `punctual`, a script's second stage leaves a delta plain wherever unpacking it would make a frame late.
    """

    dialect: str = "compact"
    machine: int | str = 48
    mode: str = "single"
    second_stage: str | None = None
    once: bool = False
    frame_size: int = SCREEN_SIZE
    screen_address: int = SCREEN_ADDRESS
    music: Psg | Module | None = None
    music_time: int = 0
    banks: tuple[int, ...] = ()
    label: str | None = None
    punctual: bool = False

    @property
    def target(self) -> Machine:
        return MACHINES[self.machine]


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
