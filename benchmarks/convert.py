"""Pictures to tiles, a map and palettes."""

from functools import partial

from harness import Rows, best_times, table
from inputs import named_files

import retropack

METHOD = "`convert` to `gba4`. The packed size is that of the tiles and the map, each in `lz10`."


def rows() -> Rows:
    for name, picture in named_files("snes/*.png").items():
        convert = partial(retropack.convert, picture, "gba4")
        try:
            made = convert()
        except retropack.Error:
            yield [name, "does not fit", "", "", ""]
            continue
        size = sum(len(retropack.compress(part, "lz10")) for part in (made.tiles, made.map))
        yield [name, made.tile_count, made.palette_count, size, f"{best_times(convert, seconds=0)[0]:.2f}"]


def report() -> None:
    table("Converting pictures", ("Picture", "Tiles", "Palettes", "Packed bytes", "CPU seconds"), rows(), METHOD)
