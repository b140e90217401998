"""Lays an animation out in a Spectrum's memory. players/tape.asm describes the script that plays it."""

import struct
from collections import Counter
from collections.abc import Container, Iterator
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from retropack.core.errors import LimitError
from retropack.spectrum import dialects, memory
from retropack.spectrum.animation import SCREEN_ADDRESS, Frame, Settings
from retropack.spectrum.dialects import Encoder
from retropack.spectrum.machines import MB_BASIC, ROM, bank_bits
from retropack.spectrum.memory import LOWEST, PLAYER, WINDOW, Region
from retropack.spectrum.music import JUMP, LINK, Module, Psg
from retropack.spectrum.report import time_for
from retropack.spectrum.schedule import Schedule, make_schedule

SHOW_7, DRAW_7, COPY, UNPACK, LAST = 8, 16, 32, 64, 128
CHAINED = COPY | UNPACK  # unpack, with the delta before as the prefix
SCREENS = (SCREEN_ADDRESS, WINDOW)


class Delta(NamedTuple):
    """As it lies in memory. `unpacked` is its size after the second stage, or 0 if it has not been through it.

    `prefix` is the size of the delta before, if it was packed with that as its prefix.
    """

    stored: bytes
    unpacked: int = 0
    prefix: int = 0


class Cue(NamedTuple):
    """A step as the player reads it. Only the large machines' tapes store `extra`."""

    flags: int
    hold: int
    address: int
    extra: int


class Layout(NamedTuple):
    """`buffer` and `history` are the sizes of the buffer and of the room for a prefix just below it.

    `tune` is the port value and the address at which a .psg starts. `excess` is 0 if everything fits.
    """

    schedule: Schedule
    cues: list[Cue]
    regions: list[Region]
    delta_size: int
    excess: int
    buffer: int = 0
    history: int = 0
    tune: tuple[int, int] = (ROM, 0)

    @property
    def free(self) -> int:
        return sum(region.free for region in self.regions)


def lay_out(
    frames: list[Frame],
    settings: Settings,
    encoder: Encoder,
    chained: bool = False,
    give_up: bool = False,
    urgent: Container[int] = (),
) -> Layout:
    """With `give_up`, it stops as soon as the deltas are sure not to fit, and the excess is too low.

    With `chained`, the second stage may use prefixes. The steps in `urgent` are spared that stage.
    """
    schedule = make_schedule(frames, settings)
    deltas: list[Delta | None] = [None] * len(schedule.steps)
    seen = set()
    left = sum(region.free for region in memory.regions(settings, PLAYER))
    for k, delta in _deltas(schedule, settings, encoder, chained, urgent):
        deltas[k] = delta
        if delta not in seen:
            seen.add(delta)
            left -= len(delta.stored)
        if give_up and left < 0:
            return Layout(schedule, [], [], 0, -left)
    return _arrange(schedule, deltas, settings)


def _deltas(
    schedule: Schedule, settings: Settings, encoder: Encoder, chained: bool, urgent: Container[int]
) -> Iterator[tuple[int, Delta]]:
    """The number of each step that draws, with its delta in the form that takes the least memory."""
    steps = {k: step for k, step in enumerate(schedule.steps) if step.draws}
    # A delta that comes more than once is stored once, so it cannot depend on the one before it.
    uses = Counter((step.target.content, step.before) for step in steps.values())

    def plain(k: int) -> bytes:
        step = steps[k]
        return encoder.delta(settings.dialect, step.target.content, step.before, SCREENS[step.target.screen])

    @cache
    def spare_time(k: int) -> int:
        """What the step before leaves for fetching this one's delta."""
        k = (k - 1) % len(schedule.steps)
        step = schedule.steps[k]
        time = int(settings.target.sure_share * time_for(1 if settings.mode == "interlace" else step.hold, settings))
        if step.draws:
            time -= dialects.play(settings.dialect, plain(k), 0, bytearray(step.before), SCREENS[step.target.screen])[1]
        return time

    def in_time(k: int, prefix: bytes) -> bool:
        # Unpacking is never quicker than copying, which spares the search for most deltas that have no chance.
        return not settings.punctual or (
            dialects.copying_time(len(plain(k)) + len(prefix)) < spare_time(k)
            and encoder.unpacking_time(plain(k), prefix) <= spare_time(k)
        )

    def packed(k: int, in_buffer: bytes) -> Delta:
        prefixes = (b"", in_buffer) if chained and uses[steps[k].target.content, steps[k].before] == 1 else (b"",)
        usable = (prefix for prefix in prefixes if in_time(k, prefix))
        ways = (Delta(encoder.shrunk(plain(k), prefix), len(plain(k)), len(prefix)) for prefix in usable)
        return min(ways, key=lambda way: len(way.stored), default=Delta(plain(k)))

    def saving(k: int | None, prefix: bytes) -> int:
        if k is None or k in urgent or not chained:
            return 0
        return max(0, min(len(plain(k)), len(packed(k, b"").stored)) - len(packed(k, prefix).stored))

    in_buffer = b""
    for k, following in zip_longest(steps, list(steps)[1:]):
        delta = Delta(plain(k))
        if settings.second_stage == "ram" and k not in urgent:
            # Only a packed delta passes through the buffer, so one that grows may still pay as the next one's prefix.
            way = packed(k, in_buffer)
            growth = len(way.stored) - len(delta.stored)
            delta = way if growth < 0 or growth < saving(following, delta.stored) else delta
        in_buffer = plain(k) if delta.unpacked else b""
        yield k, delta


def code_size(settings: Settings, history: int) -> int:
    """How much of the machine's player a tape needs. Its extras come last, and can be cut off."""
    if settings.music:
        end = "extras_end" if isinstance(settings.music, Module) else "module"
    else:
        end = "music" if history else "history"
    return dialects.tape_symbols(settings.target.player)[end] - PLAYER


def cue_size(settings: Settings) -> int:
    return 5 + dialects.tape_symbols(settings.target.player)["LARGE"]


def _arrange(schedule: Schedule, deltas: list[Delta | None], settings: Settings) -> Layout:
    """Largest first. Equal deltas are stored once.

    Bank 7 hides the other banks, so deltas for its screen get first pick of the memory that stays in sight.
    The rest of them are copied to a buffer there, whose size in turn decides how many have to be.
    """
    second = {delta for delta, step in zip(deltas, schedule.steps, strict=True) if delta and step.target.screen}
    direct = {delta for delta in second if not delta.unpacked}
    order = sorted(dict.fromkeys(filter(None, deltas)), key=lambda delta: (delta not in direct, -len(delta.stored)))
    needed = max((delta.unpacked for delta in order), default=0)
    history = max((delta.prefix for delta in order), default=0)
    code = code_size(settings, history) + len(dialects.player_file(f"{settings.dialect}.bin"))
    buffer = -1
    while buffer < needed:
        buffer = needed
        # A binary's program may start anywhere above BASIC.
        start = (LOWEST if settings.banks else PLAYER) + code + cue_size(settings) * len(deltas) + history + buffer
        regions = memory.regions(settings, start)
        tune = _place_tune(settings.music, regions) if isinstance(settings.music, Psg) else (ROM, 0)
        places: dict[Delta, tuple[int, Region, int]] = {}
        size = unplaced = 0
        for delta in order:
            stored = delta.stored
            flags = CHAINED if delta.prefix else UNPACK if delta.unpacked else 0
            spot = memory.place(stored, (r for r in regions if r.beside_bank_7 or delta not in direct))
            if spot is None and delta in direct and len(stored) <= 0xFFFF:
                flags, stored = COPY, struct.pack("<H", len(stored)) + stored
                spot = memory.place(stored, regions)
                needed = max(needed, len(delta.stored) if spot else 0)
            size += len(stored)
            if spot is None:
                unplaced += len(delta.stored)
            else:
                places[delta] = flags, *spot
    # Gaps too small for any delta count as room, unless they alone are why something is left over.
    free = sum(region.free for region in regions)
    excess = (unplaced - free if unplaced > free else unplaced) + max(0, start - memory.player_limit(settings))
    cues = [] if excess else _cues(schedule, [places[delta] if delta else None for delta in deltas], settings)
    return Layout(schedule, cues, regions, size, excess, buffer, history, tune)


def _cues(schedule: Schedule, places: list[tuple[int, Region, int] | None], settings: Settings) -> list[Cue]:
    cues = []
    for step, place in zip(schedule.steps, places, strict=True):
        flags, region, address = place or (0, Region(0, WINDOW, WINDOW), 0)
        port, page = (0, region.bank) if region.is_page else (bank_bits(region.bank), 0)
        flags |= port & 7 | SHOW_7 * step.shown | DRAW_7 * step.target.screen
        cues.append(Cue(flags, step.hold, address, MB_BASIC | page if settings.target.pages else port & ~7))
    cues[-1] = cues[-1]._replace(flags=cues[-1].flags | LAST)
    return cues


def _place_tune(tune: Psg, regions: list[Region]) -> tuple[int, int]:
    """The interrupt can page banks only. The tune goes first where the second screen's deltas cannot use the room."""
    candidates = sorted((region for region in regions if not region.is_page), key=lambda region: region.beside_bank_7)
    spots = [spot for piece in tune.pieces if (spot := memory.place(piece, candidates))]
    if len(spots) < len(tune.pieces):
        size = sum(map(len, tune.pieces))
        raise LimitError(f"the tune takes {size:,} bytes, too many for this machine; shorten it, or give a module")
    links = [(ROM | bank_bits(region.bank), address) for region, address in spots]
    for piece, (region, address), (port, following) in zip(tune.pieces, spots, [*links[1:], links[0]], strict=True):
        LINK.pack_into(region.data, address - region.start + len(piece) - LINK.size, JUMP, following, port)
    return links[0]
