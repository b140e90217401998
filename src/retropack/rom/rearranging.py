"""Makes room in a full bank by packing its other streams again and laying them all out anew."""

from collections.abc import Iterable, Mapping, Sequence

from retropack.codecs.api import pack_checked
from retropack.core.ranges import Ranges
from retropack.platforms.image import Image
from retropack.records.hits import Hit


class Bank:
    """Streams that may each lie anywhere in the `space`. They are known by the offsets that they had at first."""

    def __init__(self, image: Image, streams: Sequence[Hit], space: Iterable[range]) -> None:
        self.streams = {hit.offset: hit for hit in streams}
        self.packed = {hit.offset: _smallest(image, hit) for hit in streams}
        joined = Ranges(space)
        self.gaps = sorted(map(range, joined.starts, joined.stops), key=len)

    def arrange(self) -> tuple[dict[int, int], int]:
        """A new offset for each stream, and by how many bytes they do not fit, if at all.

        Small gaps are the hardest to use, so each in turn is filled as nearly as it can be, the smallest first.
        """
        waiting = {offset: len(packed) for offset, packed in sorted(self.packed.items())}
        targets = {}
        for gap in self.gaps:
            at = gap.start
            for offset in waiting.copy() if gap is self.gaps[-1] else _fullest(waiting, len(gap)):
                targets[offset] = at
                at += waiting.pop(offset)
        return targets, max(0, at - gap.stop)


def _smallest(image: Image, hit: Hit) -> bytes:
    old = bytes(image.data[hit.offset : hit.offset + hit.packed_size])
    return min(old, pack_checked(image.raw(hit), hit.format, "smallest", {})[0], key=len)


def _fullest(sizes: Mapping[int, int], room: int) -> tuple[int, ...]:
    """The streams whose sizes add up to the most that fits."""
    ways: dict[int, tuple[int, ...]] = {0: ()}
    for offset, size in sizes.items():
        ways = {total + size: (*way, offset) for total, way in ways.items() if total + size <= room} | ways
    return ways[max(ways)]
