"""`build` after one edit, beside `extract`, on a 32 MiB image of 5,000 assets. It needs no corpus."""

import random
import shutil
import struct
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import table
from inputs import example
from PIL import Image

import retropack

ASSETS = 5000
SIZE = 32 << 20
ROUNDS = 3


def image() -> bytes:
    """Sheets of 16 to 128 of the example tiles, with a table of pointers, between noise."""
    rng = random.Random(1)
    tiles = example("gba/tiles4.raw")
    rom = bytearray(rng.randbytes(SIZE))
    rom[:0xC0] = struct.pack("<I", 0xEA00002E) + bytes(0xBC)
    rom[0xB2], rom[0xBD] = 0x96, -(0x96 + 0x19) & 0xFF
    for number in range(ASSETS):
        raw = b"".join(tiles[32 * rng.randrange(256) :][:32] for _ in range(16 * rng.randint(1, 8)))
        offset, packed = 0x10000 + number * 0x1A00, retropack.compress(raw, "lz10", "fast")
        rom[offset : offset + len(packed)] = packed
        struct.pack_into("<I", rom, 0x1000 + 4 * number, 0x08000000 + offset)
    return bytes(rom)


def timed(job: Callable[[], object]) -> tuple[float, float]:
    """The seconds of CPU, and by the clock."""
    cpu, clock = time.process_time(), time.perf_counter()
    job()
    return time.process_time() - cpu, time.perf_counter() - clock


def report() -> None:
    extracts, builds = [], []
    with tempfile.TemporaryDirectory() as name:
        rom, folder = Path(name, "game.gba"), Path(name, "mod")
        rom.write_bytes(image())
        for _ in range(ROUNDS):
            shutil.rmtree(folder, ignore_errors=True)
            extracts.append(timed(lambda: retropack.extract(rom, folder)))
            sheets = sorted(folder.glob("*.png"))
            with Image.open(sheets[len(sheets) // 2]) as sheet:
                sheet.paste(0, (0, 0, 32, 8))
                sheet.save(sheets[len(sheets) // 2])
            builds.append(timed(lambda: retropack.build(folder, Path(name, "new.gba"))))
        assert Path(name, "new.gba").read_bytes() != rom.read_bytes()
    rows = []
    for k, measure in enumerate(("CPU", "Clock")):
        extract, build = (min(times[k] for times in job) for job in (extracts, builds))
        rows.append([measure, f"{extract:.2f} s", f"{build:.2f} s", f"{build / extract:.2f} x"])
    table(f"One edit among {len(sheets):,} sheets of a 32 MiB image", ("Time", "extract", "build", "Ratio"), rows)
