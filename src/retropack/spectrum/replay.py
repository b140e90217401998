"""Loads and plays finished data as our Z80 players would: the check before writing, and the source of the preview."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from retropack.spectrum import dialects, tap
from retropack.spectrum.animation import SCREEN_SIZE, Settings
from retropack.spectrum.layout import CHAINED, DRAW_7, LAST, SCREENS, SHOW_7, UNPACK, Cue, cue_size
from retropack.spectrum.machines import bank_of
from retropack.spectrum.memory import BANK_SIZE, PAGE_START, PLAYER, WINDOW
from retropack.spectrum.tape import BLOCK, STEP, block_size


class Played(NamedTuple):
    """A step, with both screens once it has drawn, and the T-states of fetching and of drawing its delta."""

    screens: tuple[bytes, bytes]
    shown: int
    hold: int
    fetching: int
    drawing: int


class Memory:
    """`seen` is what the Z80 sees: one of the banks at 0xC000, and one of the MB-02+'s pages at 0."""

    def __init__(self) -> None:
        self.seen = bytearray(0x10000)
        self.paged = {0: 0, WINDOW: 0}
        self.hidden: dict[tuple[int, int], bytes] = {}

    def page(self, window: int, number: int) -> None:
        self.hidden[window, self.paged[window]] = self.get(window, BANK_SIZE)
        self.put(window, self.hidden.get((window, number), bytes(BANK_SIZE)))
        self.paged[window] = number

    def put(self, address: int, data: bytes | bytearray) -> None:
        memoryview(self.seen)[address : address + len(data)] = data

    def get(self, address: int, size: int) -> bytes:
        return bytes(self.seen[address : address + size])

    def word(self, address: int) -> int:
        return int.from_bytes(self.get(address, 2), "little")

    def unpack(self, address: int, to: int) -> tuple[int, int]:
        """Unpack a ZX0 stream, whose prefix is whatever lies below. Returns its raw size and the unpacker's time."""
        raw, _, time = dialects.unpack(self.seen, address, memoryview(self.seen)[:to])
        self.put(to, raw)
        return len(raw), time


def load_tape(tape: bytes, settings: Settings) -> Memory:
    """The memory as it is when playing starts."""
    memory = Memory()
    program, *blocks = tap.payloads(tape)[3:]
    memory.put(PLAYER, program)
    at = dialects.tape_symbols(settings.target.player)["blocks"]
    while memory.seen[at]:
        port, address, length, to, page = BLOCK.unpack_from(memory.seen, at)
        page = page & 31 if settings.target.pages else 0
        memory.page(WINDOW, bank_of(port))
        memory.page(0, page)
        if length:
            memory.put(address, blocks.pop(0)[:length])
        if to:
            memory.unpack(address, to)
        elif page:
            memory.put(PAGE_START, memory.get(address, BANK_SIZE - PAGE_START))
        at += block_size(settings)
    return memory


def replay_tape(tape: bytes, settings: Settings) -> Iterator[Played]:
    """The steps of the script, once through."""
    symbols = dialects.tape_symbols(settings.target.player)
    memory = load_tape(tape, settings)
    size = cue_size(settings)
    cues: list[Cue] = []
    while not cues or not cues[-1].flags & LAST:
        row = memory.get(memory.word(symbols["script"]) + size * len(cues), size)
        cues.append(Cue(*STEP.unpack(row.ljust(STEP.size, b"\0"))))
    return replay(memory, cues, memory.word(symbols["buffer"]), settings)


def replay(memory: Memory, cues: Iterable[Cue], buffer: int, settings: Settings) -> Iterator[Played]:
    buffered = 0
    for flags, hold, address, extra in cues:
        if settings.target.pages:
            memory.page(0, extra & 31)
            extra = 0
        memory.page(WINDOW, bank_of(flags & 7 | extra))
        fetching = drawing = 0
        if flags & CHAINED == CHAINED:
            memory.put(buffer - buffered, memory.get(buffer, buffered))
            fetching = dialects.keeping_time(buffered)
        if flags & UNPACK:
            buffered, unpacking = memory.unpack(address, buffer)
            fetching += unpacking
        elif flags & CHAINED:
            memory.put(buffer, memory.get(address + 2, memory.word(address)))
            fetching = dialects.copying_time(memory.word(address))
        if flags & CHAINED:
            address = buffer
        if flags & DRAW_7:
            memory.page(WINDOW, 7)
        if address:
            screen = SCREENS[bool(flags & DRAW_7)]
            frame = bytearray(memory.get(screen, SCREEN_SIZE))
            _, drawing = dialects.play(settings.dialect, memory.seen, address, frame, screen)
            memory.put(screen, frame)
        memory.page(WINDOW, 7)
        screens = memory.get(SCREENS[0], SCREEN_SIZE), memory.get(SCREENS[1], SCREEN_SIZE)
        yield Played(screens, bool(flags & SHOW_7), hold, fetching, drawing)
