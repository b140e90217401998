"""The rows of Kosinski, Nemesis and Enigma. Run alone, it prints their growth too."""

from collections.abc import Iterator

import growth
from harness import RACE_HEADER, corpus, table
from speed import against_lzma

TILES, MAPS = "snes/*.chr", "../vectors/enigma/*.raw"
# As in growth.py: the format, the corpus that sets its pace, and the largest input tried.
GROWTH = (("kosinski", TILES, growth.MIB), ("nemesis", TILES, 64000), ("enigma", MAPS, 65000))


def rows() -> Iterator[list[object]]:
    yield from against_lzma("kosinski", corpus(TILES), 1, 1)
    yield from against_lzma("nemesis", corpus(TILES), 0.1, 1)
    yield from against_lzma("enigma", corpus(MAPS), 0.1, 1)


if __name__ == "__main__":
    table("Speed", RACE_HEADER, rows())
    growth.FORMATS = GROWTH
    growth.report()
