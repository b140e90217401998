"""Finds room for the deltas. Each lies whole in one region, and anywhere, since the script holds its address."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from retropack.spectrum.animation import SCREEN_SIZE, Settings

LOWEST = 0x6000  # BASIC and its stack stay below
PLAYER = 0x8000
WINDOW = 0xC000  # where the 128K pages its banks in
TOP = 0x10000
OVERLAP = 16  # spare bytes at a region's end, so that it can be unpacked over its own packed form


@dataclass
class Region:
    bank: int
    start: int
    end: int
    data: bytearray = field(default_factory=bytearray)
    spare: int = 0

    @property
    def free(self) -> int:
        return max(0, self.end - self.start - self.spare - len(self.data))

    @property
    def beside_bank_7(self) -> bool:
        """Whether it can be read while the second screen is paged in."""
        return self.end <= WINDOW or self.bank == 7


def regions(settings: Settings, start: int) -> list[Region]:
    """The memory that is left when the player ends at `start`. What the screen does not slow comes first."""
    low = Region(0, LOWEST, PLAYER)
    # With one screen, a delta may run on from bank 2 into bank 0.
    found = [Region(0, start, TOP)] if settings.mode == "single" else [Region(0, start, WINDOW), Region(0, WINDOW, TOP)]
    if settings.machine == 128:
        found += [Region(bank, WINDOW, TOP) for bank in (4, 6, 1, 3)]
        # 128 BASIC keeps its workspace above the second screen, and needs it again if the tape returns.
        screen_end = WINDOW + SCREEN_SIZE
        found += [
            low,
            Region(7, WINDOW if settings.mode == "single" else screen_end, screen_end if settings.once else TOP),
        ]
    else:
        found.append(low)
    for region in found:
        region.spare = OVERLAP if settings.second_stage == "tape" else 0
    return found


def player_limit(settings: Settings) -> int:
    """The player, its script and its buffer must stay in sight while banks change."""
    return WINDOW if settings.machine == 128 else TOP


def place(data: bytes, candidates: Iterable[Region]) -> tuple[int, int] | None:
    """Add to the first region with room, and return the bank and the address."""
    for region in candidates:
        if len(data) <= region.free:
            region.data += data
            return region.bank, region.start + len(region.data) - len(data)
    return None
