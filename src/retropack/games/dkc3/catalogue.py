"""The packed assets of the USA release. The names and the loader's layout are from BlueImp78's disassembly."""

import csv
from collections.abc import Container
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Asset(NamedTuple):
    """Places are offsets in an image without a copier header."""

    name: str
    format: str
    content: str  # tilemap, tiles or other
    offset: int
    room: int  # the stream with Rare's spare byte
    size: int
    crc32: int  # of the raw bytes
    entries: tuple[int, ...]  # the loader entries that name it
    vram: tuple[int, ...]  # for each entry, the word address that it loads to
    lists: tuple[int, ...]  # the loader's lists that it is on


@cache
def assets() -> tuple[Asset, ...]:
    def offsets(text: str) -> tuple[int, ...]:
        return tuple(int(number, 16) & 0x3FFFFF for number in text.split(",") if number)

    rows = csv.reader(files(__package__).joinpath("usa.tsv").read_text("utf-8").splitlines()[1:], delimiter="\t")
    return tuple(
        Asset(name, format, content, offsets(address)[0], int(room), int(size), int(crc, 16), *map(offsets, places))
        for name, format, content, address, room, size, crc, *places in rows
    )


@cache
def by_name() -> dict[str, Asset]:
    return {asset.name.lower(): asset for asset in assets()}


@cache
def by_content() -> dict[tuple[int, int], str]:
    """The names, by the size and the CRC of the raw bytes."""
    return {(asset.size, asset.crc32): asset.name for asset in assets()}


def tiles_for(tilemap: Asset, present: Container[str]) -> Asset | None:
    """Of the tiles that load with a map, the likeliest to be its own: the closest in name, then in the list."""

    def closeness(tiles: Asset) -> tuple[int, int]:
        ours, theirs = set(tilemap.name.split("_")), set(tiles.name.split("_")) - {"tiledata"}
        gap = min(abs(a - b) for a in tilemap.entries for b in tiles.entries)
        return 2 * len(ours & theirs) - len(theirs - ours), -gap

    together = [asset for asset in assets() if asset.content == "tiles" and set(asset.lists) & set(tilemap.lists)]
    return max((asset for asset in together if asset.name in present), key=closeness, default=None)
