"""Finds room for the deltas. Each lies whole in one region, and anywhere, since the script holds its address."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from retropack.spectrum.animation import SCREEN_SIZE, Settings
from retropack.spectrum.music import Module

LOWEST = 0x6000  # BASIC and its stack stay below
PLAYER = 0x8000
WINDOW = 0xC000  # where the 128K pages its banks in
TOP = 0x10000
BANK_SIZE = 0x4000
PAGE_START = 1  # in a page of the MB-02+; the script takes address 0 to mean no delta
OVERLAP = 16  # spare bytes at a region's end, so that it can be unpacked over its own packed form


@dataclass
class Region:
    """`bank` is the bank that must be at 0xC000 or, for a region in the ROM's place, the MB-02+'s page."""

    bank: int
    start: int
    end: int
    data: bytearray = field(default_factory=bytearray)
    spare: int = 0

    @property
    def free(self) -> int:
        return max(0, self.end - self.start - self.spare - len(self.data))

    @property
    def is_page(self) -> bool:
        return self.end <= BANK_SIZE

    @property
    def beside_bank_7(self) -> bool:
        """Whether it can be read while the second screen is paged in."""
        return self.end <= WINDOW or self.bank == 7


def regions(settings: Settings, start: int) -> list[Region]:
    """The memory that is left when the player ends at `start`. What the screen does not slow comes first."""
    machine = settings.target
    screen_end = WINDOW + SCREEN_SIZE
    bank_7_start = WINDOW if settings.mode == "single" else screen_end
    if settings.banks:  # a binary, which has these and nothing else
        if machine.pages:
            return [Region(page, PAGE_START, BANK_SIZE) for page in settings.banks]
        return [Region(bank, bank_7_start if bank == 7 else WINDOW, TOP) for bank in settings.banks]
    # With one screen, a delta may run on from bank 2 into bank 0.
    found = [Region(0, start, TOP)] if settings.mode == "single" else [Region(0, start, WINDOW), Region(0, WINDOW, TOP)]
    found += [Region(page, PAGE_START, BANK_SIZE) for page in machine.pages]
    found += [Region(bank, WINDOW, TOP) for bank in machine.banks]
    found.append(Region(0, LOWEST, PLAYER))
    if machine.banks:
        # 128 BASIC keeps its workspace above the second screen, and needs it again if the tape returns.
        found.append(Region(7, bank_7_start, screen_end if settings.once else TOP))
    if isinstance(settings.music, Module):
        found = [part for region in found for part in _around(region, settings.music)]
    for region in found:
        region.spare = OVERLAP if settings.second_stage == "tape" else 0
    return found


def _around(region: Region, module: Module) -> Iterator[Region]:
    """What is left of a region beside a module, which lies in the memory that a 48K has."""
    end = module.address + len(module.code)
    if region.bank or end <= region.start or region.end <= module.address:
        yield region
    else:
        parts = (region.start, module.address), (end, region.end)
        yield from (Region(0, low, high) for low, high in parts if low < high)


def player_limit(settings: Settings) -> int:
    """The player, its script and its buffer must stay in sight while banks change, and clear of a module."""
    limit = WINDOW if settings.target.banks else TOP
    if isinstance(settings.music, Module) and settings.music.address >= PLAYER:
        return min(limit, settings.music.address)
    return limit


def place(data: bytes, candidates: Iterable[Region]) -> tuple[Region, int] | None:
    """Add to the first region with room, and return it with the address."""
    for region in candidates:
        if len(data) <= region.free:
            region.data += data
            return region, region.start + len(region.data) - len(data)
    return None
