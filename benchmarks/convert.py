"""Pictures to `gba4`, beside SuperFamiconv's results as the corpus's targets record them."""

import time
from collections.abc import Iterator
from pathlib import Path

from harness import SHARED, table, targets

import retropack


def rows() -> Iterator[list[object]]:
    ours = theirs = 0
    for row in targets("pictures.tsv"):
        picture = (SHARED / row["file"]).read_bytes()
        times = []
        for _ in range(3):
            start = time.process_time()
            made = retropack.convert(picture, "gba4")
            times.append(time.process_time() - start)
        size = sum(len(retropack.compress(part, "lz10")) for part in (made.tiles, made.map))
        ours += size
        theirs += int(row["peer_lz10"])
        yield [
            Path(row["file"]).stem,
            made.tile_count,
            int(row["tiles"]),
            made.palette_count,
            int(row["peer_palettes"]),
            size,
            int(row["peer_lz10"]),
            f"{min(times):.2f}",
        ]
    yield ["Total", "", "", "", "", ours, theirs, ""]


def report() -> None:
    header = ("Picture", "Tiles", "Target", "Palettes", "SuperFamiconv", "In lz10", "SuperFamiconv", "CPU seconds")
    table("Converting pictures", header, rows())
