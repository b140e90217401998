"""Plays a finished tape from its bytes, as players/tape.asm would: the check before writing, and the preview."""

from collections.abc import Iterator
from typing import NamedTuple

from retropack.spectrum import dialects, tap
from retropack.spectrum.animation import SCREEN_SIZE
from retropack.spectrum.memory import PLAYER, WINDOW
from retropack.spectrum.tape import BLOCK, COPY, DRAW_7, LAST, SCREENS, SHOW_7, STEP, UNPACK


class Played(NamedTuple):
    """A step, with both screens once it has drawn, and the T-states of fetching and of drawing its delta."""

    screens: tuple[bytes, bytes]
    shown: int
    hold: int
    fetching: int
    drawing: int


class _Machine:
    """`memory` is what the Z80 sees."""

    def __init__(self) -> None:
        self.memory = bytearray(0x10000)
        self.banks = [bytes(0x4000)] * 8
        self.bank = 0

    def page(self, bank: int) -> None:
        self.banks[self.bank] = bytes(self.memory[WINDOW:])
        self.memory[WINDOW:] = self.banks[bank]
        self.bank = bank

    def put(self, address: int, data: bytes | bytearray) -> None:
        memoryview(self.memory)[address : address + len(data)] = data

    def get(self, address: int, size: int) -> bytes:
        return bytes(self.memory[address : address + size])

    def word(self, address: int) -> int:
        return int.from_bytes(self.get(address, 2), "little")


def replay(tape: bytes, dialect: str) -> Iterator[Played]:
    """The steps of the script, once through."""
    symbols = dialects.tape_symbols()
    machine = _Machine()
    program, *blocks = tap.payloads(tape)[3:]
    machine.put(PLAYER, program)
    at = symbols["blocks"]
    while machine.memory[at]:
        port, address, length, to = BLOCK.unpack_from(machine.memory, at)
        machine.page(port & 7)
        if length:
            machine.put(address, blocks.pop(0)[:length])
        if to:
            machine.put(to, dialects.unpack(machine.memory, address)[0])
        at += BLOCK.size

    buffer = machine.word(symbols["buffer"])
    at = machine.word(symbols["script"])
    flags = 0
    while not flags & LAST:
        flags, hold, address = STEP.unpack_from(machine.memory, at)
        at += STEP.size
        machine.page(flags & 7)
        fetching = drawing = 0
        if flags & (UNPACK | COPY):
            if flags & UNPACK:
                delta, _, fetching = dialects.unpack(machine.memory, address)
            else:
                delta = machine.get(address + 2, machine.word(address))
                fetching = 21 * len(delta) - 5  # an LDIR
            machine.put(buffer, delta)
            address = buffer
        if flags & DRAW_7:
            machine.page(7)
        if address:
            screen = SCREENS[bool(flags & DRAW_7)]
            frame = bytearray(machine.get(screen, SCREEN_SIZE))
            _, drawing = dialects.play(dialect, machine.memory, address, frame, screen)
            machine.put(screen, frame)
        machine.page(7)
        screens = machine.get(SCREENS[0], SCREEN_SIZE), machine.get(SCREENS[1], SCREEN_SIZE)
        yield Played(screens, bool(flags & SHOW_7), hold, fetching, drawing)
