"""From the probes' candidates to the streams in an image, with the pointers to each."""

import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from retropack.codecs import nintendo
from retropack.codecs.api import read
from retropack.codecs.dkc3_tilemap.probe import sift as find_tilemaps
from retropack.codecs.gba_probe import sift as find_candidates
from retropack.core.errors import Error
from retropack.core.pointers import find_pointers
from retropack.rom.image import GBA_BASE, Image

POSSIBLE, TIDY, EVIDENT = 1, 2, 3  # the probes' verdicts
FILTERS = ("gba-diff8", "gba-diff16")


class Hit(NamedTuple):
    """A stream in an image. `pointers` are the offsets of GBA pointers, or of DKC3 loader entries.

    `unmodified` says whether a catalogued asset still has its CRC, and is None for any other.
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


class Extents:
    """The bytes that some hits cover."""

    def __init__(self, hits: Iterable[Hit]) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []  # the furthest end so far
        for hit in sorted(hits, key=lambda hit: hit.offset):
            self.starts.append(hit.offset)
            self.ends.append(max([hit.offset + hit.packed_size, *self.ends[-1:]]))

    def overlap(self, start: int, end: int) -> bool:
        before = bisect_right(self.starts, end - 1)
        return before > 0 and self.ends[before - 1] > start


def hit_at(image: Image, offset: int, format: str | None, convincing: bool = True) -> Hit | None:
    try:
        stream = read(image.data, format, offset)
    except Error:
        return None
    address = image.address(offset)
    return Hit(offset, stream.format, stream.packed_size, len(stream.data), address=address, convincing=convincing)


def tilemap_hits(image: Image, doubtful: bool) -> list[Hit]:
    found = (
        hit_at(image, at, "dkc3-tilemap", verdict == EVIDENT)
        for at, verdict in find_tilemaps(image.data, 1, POSSIBLE if doubtful else TIDY)
    )
    return [hit for hit in found if hit and hit.offset >= image.start]


def nintendo_hits(image: Image, doubtful: bool) -> list[Hit]:
    verdicts = dict(find_candidates(image.data, 4 if image.kind == "gba" else 1, POSSIBLE if doubtful else TIDY))
    pointers = gba_pointers(image, verdicts)
    first = nintendo.skip_prefix(image.data, 0) if image.kind == "plain" else None
    if first is not None:  # a file's own start vouches for a stream as a pointer does, whatever its size
        verdicts[first] = max(verdicts.get(first, 0), TIDY)
    hits = []
    for offset, verdict in sorted(verdicts.items()):
        convincing = verdict == EVIDENT or (verdict == TIDY and (offset in pointers or offset == first))
        if (convincing or doubtful) and (hit := hit_at(image, offset, None, convincing)):
            hits.append(hit)

    # Packed bytes look like anything, so a pointer among them is none.
    packed = Extents(hit for hit in hits if hit.convincing and hit.format not in FILTERS)
    result = []
    for hit in hits:
        real = tuple(at for at in pointers.get(hit.offset, ()) if not packed.overlap(at, at + 4))
        convincing = hit.convincing and (verdicts[hit.offset] == EVIDENT or bool(real) or hit.offset == first)
        if convincing and hit.format in FILTERS:
            convincing = not packed.overlap(hit.offset, hit.offset + hit.packed_size) and _filter_is_likely(
                image, hit, real
            )
        result.append(hit._replace(pointers=real, convincing=convincing))
    return result


def gba_pointers(image: Image, offsets: Iterable[int]) -> dict[int, list[int]]:
    """For those of the offsets that something points to, where the pointers are."""
    pointers = defaultdict(list)
    if image.kind == "gba":
        targets = bytearray(len(image.data) // 32 + 1)
        for offset in offsets:
            targets[offset >> 5] |= 1 << (offset >> 2 & 7)
        for at in find_pointers(image.data, GBA_BASE, targets):
            pointers[int.from_bytes(image.data[at : at + 4], "little") - GBA_BASE].append(at)
    return pointers


def without_nested(hits: list[Hit]) -> list[Hit]:
    """In order, with doubt cast on hits that start inside a convincing one and have no name or pointer."""
    result = []
    end = 0
    for hit in sorted(hits, key=lambda hit: hit.offset):
        if hit.offset < end and not hit.pointers and not hit.name:
            hit = hit._replace(convincing=False)
        if hit.convincing:
            end = max(end, hit.offset + hit.packed_size)
        result.append(hit)
    return result


def _filter_is_likely(image: Image, hit: Hit, pointers: tuple[int, ...]) -> bool:
    """A filter's body is anything at all, so it needs a pointer in a table, or differences that are not noise."""
    neighbours = [image.data[at + side] for at in pointers for side in (-1, 7) if 0 <= at + side < len(image.data)]
    body = image.data[hit.offset : hit.offset + min(hit.packed_size, 1024)]
    return (
        not pointers
        or any(byte in (8, 9) for byte in neighbours)
        or len(body) < 256
        or len(zlib.compress(body)) < len(body)
    )
