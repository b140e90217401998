"""Streams that were found in an image, and what became of those that were replaced."""

from typing import NamedTuple

from retropack.codecs.options import Options


class Hit(NamedTuple):
    """A stream in an image. `pointers` are the offsets of its pointers, or of a game's table entries for it.

    `unmodified` says whether a catalogued asset still has its CRC, and is None for any other. `options` are those
    that are needed to read it, if any. A file in an image has a `path`; if it lies in a packed archive, its `offset`
    is that of the archive.
    """

    offset: int
    format: str
    packed_size: int
    size: int
    pointers: tuple[int, ...] = ()
    name: str | None = None
    address: int | None = None
    convincing: bool = True
    unmodified: bool | None = None
    options: Options | None = None
    path: str | None = None

    def __hash__(self) -> int:
        """`options` may be a dict, which has no hash."""
        return hash(tuple(self._replace(options=None)))


def extent(hit: Hit) -> range:
    return range(hit.offset, hit.offset + hit.packed_size)


class Replacement(NamedTuple):
    """Where the new stream went. `room` is the size of the old slot; `pointers` are the offsets rewritten."""

    old_offset: int
    offset: int
    format: str
    packed_size: int
    size: int
    room: int
    pointers: tuple[int, ...]
    warnings: tuple[str, ...]


class Edited(NamedTuple):
    rom: bytes
    replacement: Replacement


def reading_of(hit: Hit) -> str:
    """Its format and options, in words for a message."""
    options = (f"{name} = {str(value).lower()}" for name, value in (hit.options or {}).items())
    return " with ".join([hit.format, *options])
