"""The assets and scenes of the USA release. The names and the loader's layout are from BlueImp78's disassembly."""

from functools import cache
from typing import NamedTuple

from retropack.games.tables import rows
from retropack.records.assets import Part, Scene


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


class Plain(NamedTuple):
    """An asset that is stored unpacked."""

    name: str
    content: str  # tilemap, tiles, palette, or marked palette: one whose colours have the unused bit 15 set
    offset: int
    size: int
    pointer: int | None  # its loader entry, or its place in the table of palettes


@cache
def assets() -> tuple[Asset, ...]:
    return tuple(
        Asset(name, format, content, _offsets(address)[0], int(room), int(size), int(crc, 16), *map(_offsets, places))
        for name, format, content, address, room, size, crc, *places in rows(__package__, "usa.tsv")
    )


@cache
def plain() -> tuple[Plain, ...]:
    return tuple(
        Plain(name, content, _offsets(address)[0], int(size), next(iter(_offsets(pointer)), None))
        for name, content, address, size, pointer in rows(__package__, "plain.tsv")
    )


@cache
def scenes() -> tuple[Scene, ...]:
    """The count of a sheet's tiles is the room that the scene has in video memory.

    It is more than the sheet holds where a gap follows it, and less where its last tiles are for the game's code.
    """
    return tuple(
        Scene(
            name,
            map,
            f"snes{bits}",
            int(width),
            _parts(tiles),
            _parts(palettes),
            start=int(start),
            cells=int(cells) if cells else None,
            arrangement=arrangement,
            add=int(add),
            colour_0="black",
            title=title,
        )
        for name, title, map, start, cells, width, arrangement, add, bits, tiles, palettes in rows(
            __package__, "scenes.tsv"
        )
    )


@cache
def by_name() -> dict[str, Asset]:
    return {asset.name.lower(): asset for asset in assets()}


@cache
def by_content() -> dict[tuple[int, int], str]:
    """The names, by the size and the CRC of the raw bytes."""
    return {(asset.size, asset.crc32): asset.name for asset in assets()}


def _offsets(text: str) -> tuple[int, ...]:
    return tuple(int(number, 16) & 0x3FFFFF for number in text.split(",") if number)


def _parts(text: str) -> tuple[Part, ...]:
    """From a list of `name:first` and `name:first:count`."""
    items = (item.split(":") for item in text.split(","))
    return tuple(Part(name, int(first), count=int(count[0]) if count else None) for name, first, *count in items)
