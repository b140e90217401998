"""Runs a BIOS call in mGBA, from a ROM made here."""

import struct
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from support import judge

EWRAM = 0x02000000
VRAM = 0x06000000
ROM = 0x08000000
SOURCE_POINTER = 0xD4
FILLER = b"\xa5"


def caller(swi, source, destination=EWRAM):
    """The first 0x100 bytes of a ROM that loads r0-r2 from 0xD4, makes the call and stays put."""
    rom = bytearray(0x100)
    struct.pack_into("<I", rom, 0, 0xEA00002E)
    rom[0xB2] = 0x96
    code = (0xE59F000C, 0xE59F100C, 0xE59F200C, 0xEF000000 | swi << 16, 0xEAFFFFFE)
    struct.pack_into("<8I", rom, 0xC0, *code, source, destination, ROM + 0x100)
    return rom


@contextmanager
def booted(rom):
    judge("mgba.log").silence()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "test.gba")
        path.write_bytes(bytes(rom).ljust(max(0x80000, (len(rom) + 0xFFF) & ~0xFFF), b"\0"))
        core = judge("mgba.core").load_path(str(path))
        core._core.opts.skipBios = True
        core.reset()
        yield core


def memory(core, start, size):
    return b"".join(struct.pack("<I", core.memory.u32[address]) for address in range(start, start + size, 4))[:size]


def run_rom(rom, size, destination=EWRAM):
    """Return `size` bytes of the destination, which starts out as FILLER, and the registers."""
    with booted(rom) as core:
        for address in range(destination, destination + size, 4):
            core.memory.u32[address] = 0xA5A5A5A5
        for _ in range(100 + size // 100):
            core.run_frame()
            if ROM + 0xD0 <= core.cpu.pc <= ROM + 0xD8:
                return memory(core, destination, size), [core.cpu.gprs[k] for k in range(4)]
    raise AssertionError("the call did not return")


def screen_after(rom):
    """The colours that any ROM shows after a second."""
    with booted(rom) as core:
        screen = judge("mgba.image").Image(240, 160)
        core.set_video_buffer(screen)
        core.reset()
        for _ in range(60):
            core.run_frame()
        return np.frombuffer(judge("mgba").ffi.buffer(screen.buffer), np.uint8).reshape(160, 240, 4)[..., :3].copy()


def call(swi, packed, size, destination=EWRAM, parameters=b""):
    rom = caller(swi, ROM + 0x200, destination) + parameters.ljust(0x100, b"\0") + packed
    return run_rom(rom, size, destination)[0]
