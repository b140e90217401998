"""A .sna file: the machine as it is once a tape has loaded, for emulators to start at once."""

import struct

from retropack.spectrum import dialects
from retropack.spectrum.animation import Settings
from retropack.spectrum.machines import ROM
from retropack.spectrum.memory import BANK_SIZE, LOWEST, WINDOW
from retropack.spectrum.replay import load_tape

# I; nine register pairs; IFF2 and R; AF; SP; the interrupt mode; the border. Those that may be 0 are left as padding.
HEADER = struct.Struct("<B18x2x2xHBB")
BASIC_I = 0x3F
# There is no BASIC to return to, so after --once the player returns to DI and HALT, and the last frame stays.
STOP, STOP_CODE = LOWEST - 2, b"\xf3\x76"


def write_snapshot(tape: bytes, settings: Settings, border: int) -> bytes:
    memory = load_tape(tape, settings)
    memory.page(WINDOW, 0)
    start = dialects.tape_symbols(settings.target.player)["play"]
    # A 48K snapshot keeps PC on the stack.
    stack = struct.pack("<H", STOP) if settings.target.banks else struct.pack("<HH", start, STOP)
    memory.put(STOP - len(stack), stack + STOP_CODE)
    snapshot = HEADER.pack(BASIC_I, STOP - len(stack), 1, border) + memory.get(BANK_SIZE, 3 * BANK_SIZE)
    if settings.target.banks:
        snapshot += struct.pack("<HBB", start, ROM, 0)
        for bank in (1, 3, 4, 6, 7):
            memory.page(WINDOW, bank)
            snapshot += memory.get(WINDOW, BANK_SIZE)
    return snapshot
