"""Write a small GBA ROM that unpacks tiles, a map and a palette and shows them: make_rom.py OUT.gba.

It runs in emulators. It has no Nintendo logo, so a console will not start it.
"""

import struct
import sys
from pathlib import Path

import art

import retropack

BASE = 0x08000000
ASSETS = 0x1000


def screen_map() -> bytes:
    """A framed field of the example tiles, in a 32x32 map of which 30x20 is seen."""
    cells = []
    for y in range(32):
        for x in range(32):
            edge = min(x, y, 29 - x, 19 - y)
            cells.append(2 if edge == 0 else 5 if edge == 1 else 1 if (x + y) % 4 == 0 and y % 2 else 0)
    return struct.pack("<1024H", *cells)


def rom() -> bytes:
    tiles = bytes(32) + art.gba_tiles()[32:]
    loads = (  # the stream, the SWI that unpacks it, and where to
        (retropack.compress(tiles, "lz10"), 0x12, 0x06000000),
        (retropack.compress(screen_map(), "gba-huffman"), 0x13, 0x0600F800),
        (retropack.compress(art.palette(), "lz10"), 0x12, 0x05000000),
    )
    code: list[int] = []
    streams = b""
    load_r0_r1 = [0xE59F0008, 0xE59F1008]  # from the two words after the next two instructions
    skip_two_words = 0xEA000001
    for stream, swi, destination in loads:
        code += [*load_r0_r1, 0xEF000000 | swi << 16, skip_two_words, BASE + ASSETS + len(streams), destination]
        streams += stream
    for register, value in ((0x04000008, 0x1F00), (0x04000000, 0x0100)):  # background 0 from block 31; show it
        code += [*load_r0_r1, 0xE1C010B0, skip_two_words, register, value]
    code.append(0xEAFFFFFE)  # stay here

    header = bytearray(0xC0)
    header[:4] = struct.pack("<I", 0xEA00002E)
    header[0xA0:0xB3] = b"EXAMPLE".ljust(18, b"\0") + b"\x96"
    header[0xBD] = -(sum(header[0xA0:0xBD]) + 0x19) & 0xFF
    program = bytes(header) + struct.pack(f"<{len(code)}I", *code)
    return (program.ljust(ASSETS, b"\0") + streams).ljust(0x80000, b"\xff")


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(rom())
