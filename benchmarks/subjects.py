"""The formats that are measured, each with its kind of file and its baselines. A new format is one more line."""

from array import array
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from harness import corpus, fitting, label
from peers import INFLATE, LZMA, Baseline, Peer, crunch64, deflate, hacktools, oead, packing, unpacking


def _sega_maps() -> list[bytes]:
    """The tilemaps, with the high byte of each word first."""
    maps = [array("H", raw) for raw in fitting(corpus("snes/*.map"), "dkc3-tilemap")]
    for cells in maps:
        cells.byteswap()
    return [cells.tobytes() for cells in maps]


GBA, BANKS, TILES, MAPS, SCREENS = (
    partial(corpus, pattern) for pattern in ("gba/*", "dos/slab*", "snes/*.chr", "snes/*.map", "spectrum/stills/*.scr")
)
LARGE = 1_000_000
BANK = 64000  # within 64 KiB, and a tenth of it is whole tiles


class Subject(NamedTuple):
    format: str
    files: Callable[[], list[bytes]]
    largest: int  # the input on which its growth is measured
    races: dict[str, Baseline]  # by goal, or "unpack"
    options: dict[str, Any] = {}  # noqa: RUF012
    peer: Peer | None = None  # another packer of the same format

    @property
    def label(self) -> str:
        return label(self.format, self.options)

    def raws(self) -> list[bytes]:
        return fitting(self.files(), self.format, **self.options)


USUAL = {"smallest": LZMA, "unpack": INFLATE}
WITH_FAST = {"smallest": LZMA, "fast": LZMA, "unpack": INFLATE}


def _bios(format: str, kind: str, races: dict[str, Baseline] | None = None, **options: int) -> Subject:
    peer = hacktools(kind)
    return Subject(
        format, GBA, LARGE, {"smallest": packing(peer), **(races or {}), "unpack": unpacking(peer)}, options, peer
    )


def _n64(format: str, **races: Baseline) -> Subject:
    peer = crunch64(format)
    races = {"smallest": packing(oead(9)), **races, "original": packing(peer), "unpack": unpacking(oead(9))}
    return Subject(format, GBA, LARGE, races, peer=peer)


SUBJECTS = (
    Subject("micro-machines", BANKS, BANK, {"smallest": LZMA, "original": LZMA, "unpack": INFLATE}),
    _bios("gba-huffman", "Huff4", bits=4),
    _bios("gba-huffman", "Huff8", bits=8),
    Subject("dkc3-tilemap", MAPS, 5940, USUAL),  # any more noise does not fit a stream
    _bios("lz10", "LZ10", {"smallest": deflate(6), "fast": deflate(1)}),
    _bios("lz11", "LZ11", {"smallest": deflate(6), "fast": deflate(1)}),
    _bios("gba-rle", "RLE"),
    Subject("dkc-graphics", TILES, BANK, WITH_FAST),
    Subject("zx0", SCREENS, 10 << 16, WITH_FAST),  # its search widens until 64 KiB fill the window
    _n64("yaz0", fast=packing(oead(6))),
    _n64("yay0"),
    _n64("mio0"),
    Subject("blz", GBA, LARGE, {"smallest": packing(oead(9)), "unpack": unpacking(oead(9))}),
    *(Subject(format, TILES, BANK, USUAL) for format in ("lc-lz2", "lc-lz3", "hal")),
    *(Subject("rnc", TILES, 5 * BANK, USUAL, {"method": method}) for method in (1, 2)),
    Subject("kosinski", TILES, 5 * BANK, USUAL),
    Subject("nemesis", TILES, BANK, USUAL),
    Subject("enigma", _sega_maps, BANK, USUAL),
    *(Subject(format, TILES, 5 * BANK, USUAL) for format in ("okumura", "prs", "comper", "lzf")),
)
