"""Lays an animation out in the Spectrum's memory and writes the tape. players/tape.asm describes the tables."""

import struct
from collections.abc import Callable, Container
from typing import NamedTuple

from retropack.codecs.api import compress, info
from retropack.spectrum import dialects, memory, tap
from retropack.spectrum.animation import SCREEN_ADDRESS, Frame, Settings
from retropack.spectrum.memory import LOWEST, PLAYER, WINDOW, Region
from retropack.spectrum.schedule import Schedule, Step, make_schedule

BLOCK = struct.Struct("<BHHH")
STEP = struct.Struct("<BHH")
ROM = 16
SHOW_7, DRAW_7, COPY, UNPACK, LAST = 8, 16, 32, 64, 128
SCREENS = (SCREEN_ADDRESS, WINDOW)


class Delta(NamedTuple):
    """As it lies in memory. `unpacked` is its size after the second stage, or 0 if it has not been through it."""

    stored: bytes
    unpacked: int = 0


class Layout(NamedTuple):
    """`places` gives each delta's flags and address; `excess` is 0 if everything fits."""

    schedule: Schedule
    deltas: list[Delta | None]  # by step
    regions: list[Region]
    places: dict[Delta, tuple[int, int]]
    excess: int


class Planner:
    """Lays out frames under any settings. It remembers its deltas, so that trying other settings is quick."""

    def __init__(self, advance: Callable[[], object] = lambda: None) -> None:
        self.advance = advance
        self.encoded: dict[tuple[str, bytes, bytes, int], bytes] = {}
        self.shrunk: dict[bytes, Delta] = {}

    def lay_out(
        self, frames: list[Frame], settings: Settings, give_up: bool = False, urgent: Container[int] = ()
    ) -> Layout:
        """With `give_up`, it stops as soon as the deltas are sure not to fit, and the excess is too low.

        The steps in `urgent` are spared the second stage.
        """
        schedule = make_schedule(frames, settings)
        deltas: list[Delta | None] = []
        seen = set()
        left = sum(region.free for region in memory.regions(settings, PLAYER))
        for k, step in enumerate(schedule.steps):
            shrink = settings.second_stage == "ram" and k not in urgent
            delta = self._delta(step, settings.dialect, shrink) if step.draws else None
            deltas.append(delta)
            if delta and delta not in seen:
                seen.add(delta)
                left -= len(delta.stored)
            if give_up and left < 0:
                return Layout(schedule, deltas, [], {}, -left)
        return _arrange(schedule, deltas, settings)

    def _delta(self, step: Step, dialect: str, shrink: bool) -> Delta:
        screen = SCREENS[step.target.screen] if dialect == "code" else 0
        key = dialect, step.target.content, step.before, screen
        if key not in self.encoded:
            self.encoded[key] = dialects.encode(*key)
            self.advance()
        plain = self.encoded[key]
        if not shrink:
            return Delta(plain)
        if plain not in self.shrunk:
            packed = compress(plain, "zx0", "fast")
            self.shrunk[plain] = Delta(packed, len(plain)) if len(packed) < len(plain) else Delta(plain)
        return self.shrunk[plain]


def _script_address(settings: Settings) -> int:
    return dialects.tape_symbols()["player"] + len(dialects.player_file(f"{settings.dialect}.bin"))


def _arrange(schedule: Schedule, deltas: list[Delta | None], settings: Settings) -> Layout:
    """Largest first. Equal deltas are stored once.

    Bank 7 hides the other banks, so deltas for its screen get first pick of the memory that stays in sight.
    The rest of them are copied to a buffer there, whose size in turn decides how many have to be.
    """
    second = {delta for delta, step in zip(deltas, schedule.steps, strict=True) if delta and step.target.screen}
    direct = {delta for delta in second if not delta.unpacked}
    order = sorted(dict.fromkeys(filter(None, deltas)), key=lambda delta: (delta not in direct, -len(delta.stored)))
    needed = max((delta.unpacked for delta in order), default=0)
    buffer = -1
    while buffer < needed:
        buffer = needed
        start = _script_address(settings) + STEP.size * len(deltas) + buffer
        regions = memory.regions(settings, start)
        places = {}
        unplaced = 0
        for delta in order:
            flags = UNPACK if delta.unpacked else 0
            spot = memory.place(delta.stored, (r for r in regions if r.beside_bank_7 or delta not in direct))
            if spot is None and delta in direct and len(delta.stored) <= 0xFFFF:
                flags = COPY
                spot = memory.place(struct.pack("<H", len(delta.stored)) + delta.stored, regions)
                needed = max(needed, len(delta.stored) if spot else 0)
            if spot is None:
                unplaced += len(delta.stored)
            else:
                places[delta] = flags | spot[0], spot[1]
    # Gaps too small for any delta count as room, unless they alone are why something is left over.
    free = sum(region.free for region in regions)
    excess = (unplaced - free if unplaced > free else unplaced) + max(0, start - memory.player_limit(settings))
    return Layout(schedule, deltas, regions, places, excess)


def write_tape(layout: Layout, settings: Settings, name: str, border: int) -> bytes:
    """The keyframes come first, and are unpacked from memory that the deltas then take over."""
    loads: list[tuple[int, int, bytes, int]] = []  # bank, address, what to load, where to unpack it
    keyframes = layout.schedule.keyframes
    for screen, keyframe in enumerate(keyframes):
        loaded = screen and keyframe == keyframes[0]
        loads.append((7 * screen, LOWEST, b"" if loaded else compress(keyframe, "zx0"), SCREENS[screen]))
    for region in layout.regions:
        if region.data:
            loads.append((region.bank, *_load(region, settings.second_stage == "tape")))

    program = bytearray(dialects.player_file("tape.bin") + dialects.player_file(f"{settings.dialect}.bin"))
    for step, delta in zip(layout.schedule.steps, layout.deltas, strict=True):
        flags, address = layout.places[delta] if delta else (0, 0)
        program += STEP.pack(flags | SHOW_7 * step.shown | DRAW_7 * step.target.screen, step.hold, address)
    program[-STEP.size] |= LAST
    interlace = SHOW_7 if settings.mode == "interlace" else 0
    fields = {
        "blocks": b"".join(BLOCK.pack(ROM | bank, address, len(data), to) for bank, address, data, to in loads),
        "banked": bytes((settings.machine == 128,)),
        "looping": bytes((not settings.once,)),
        "flicker": bytes((interlace,)),
        "script": struct.pack("<H", _script_address(settings)),
        "buffer": struct.pack("<H", PLAYER + len(program) & 0xFFFF),
    }
    for label, value in fields.items():
        at = dialects.tape_symbols()[label] - PLAYER
        program[at : at + len(value)] = value
    blocks = b"".join(tap.block(tap.DATA, data) for _, _, data, _ in loads if data)
    return tap.starter(name, border, LOWEST, PLAYER, bytes(program)) + blocks


def _load(region: Region, shrink: bool) -> tuple[int, bytes, int]:
    """A packed region is loaded at its own end, if the unpacker then never overtakes what it has yet to read."""
    data = bytes(region.data)
    if shrink:
        packed = compress(data, "zx0")
        lead = max(token["position"] - token["offset"] for token in info(packed, "zx0", tokens=True)["tokens"])
        if len(packed) < len(data) and region.start + lead + len(packed) <= region.end:
            return region.end - len(packed), packed, region.start
    return region.start, data, 0
