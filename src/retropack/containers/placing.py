"""Finds places for a container's changed members, and moves as little as it can."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import TypeVar

from retropack.core.errors import DataError
from retropack.core.ranges import Ranges

Key = TypeVar("Key")

FILL = b"\xff"
PADDING = re.compile(rb"[\0\xff]*")


def check_extents(extents: Mapping[Key, range], end: int, entry: Callable[[Key], tuple[str, int]]) -> None:
    """Refuse parts that run backwards, pass `end` or overlap. `entry` gives a part's name and its entry's offset.

    Two files may be the very same bytes, since some tools store equal files once.
    """

    def fault(key: Key, cause: str) -> DataError:
        (name, at), part = entry(key), extents[key]
        return DataError(f"at 0x{at:X}, {name} is said to lie at 0x{part.start:X}-0x{part.stop:X}, {cause}", at)

    for key, part in extents.items():
        if part.stop < part.start:
            raise fault(key, "which runs backwards")
        if part and part.stop > end:
            raise fault(key, f"but the data ends at 0x{end:X}; check that the file is whole")
    in_order = sorted((key for key in extents if extents[key]), key=lambda key: extents[key].start)
    for before, key in pairwise(in_order):
        equal_files = extents[key] == extents[before] and isinstance(key, int) and isinstance(before, int)
        if extents[key].start < extents[before].stop and not equal_files:
            raise fault(key, f"which overlaps {entry(before)[0]}")


def place(
    data: bytearray, extents: Mapping[Key, range], new: Mapping[Key, bytes], alignment: int, pinned: Key | None = None
) -> dict[Key, range]:
    """Write the `new` parts into `data`, which grows as needed, and return the extents of all that were written.

    A part stays if it fits its old bytes and the padding after them, or is the last. Otherwise it goes to a gap that
    others have left, or to the end, at a multiple of `alignment`. The `pinned` part always stays, and whatever is in
    its way moves.
    """
    taken = range(0)
    if pinned is not None and pinned in new:
        taken = range(extents[pinned].start, extents[pinned].start + len(new[pinned]))
    evicted = {
        key: bytes(data[part.start : part.stop])
        for key, part in extents.items()
        if part and part.start in taken and key != pinned
    }
    writes = evicted | dict(new)
    starts = sorted(part.start for part in extents.values() if part)
    owners = Counter(extents.values())
    places: dict[Key, int] = {}
    left: list[range] = []
    end = max(len(data), taken.stop)
    for key, content in writes.items():
        old = extents[key]
        own = bool(old) and owners[old] == 1
        slot = range(old.start, _end_of_padding(data, old, starts)) if own else range(0)
        if key == pinned or (key not in evicted and (len(content) <= len(slot) or (own and slot.stop == len(data)))):
            places[key] = old.start
            end = max(end, old.start + len(content)) if content else end
            if own and len(content) < len(old):  # so that it can grow back later
                data[old.start + len(content) : old.stop] = FILL * (len(old) - len(content))
        elif slot:
            left.append(range(max(slot.start, taken.stop) if key in evicted else slot.start, slot.stop))
    joined = Ranges(left)
    gaps = list(map(range, joined.starts, joined.stops))
    for key in sorted((key for key in writes if key not in places), key=lambda key: extents[key].start):
        start = _take(gaps, len(writes[key]), alignment)
        if start is None:
            start = end + -end % alignment
            end = start + len(writes[key])
        places[key] = start
    if end > len(data):
        data += FILL * (end + -end % 4 - len(data))
    for key, start in places.items():
        data[start : start + len(writes[key])] = writes[key]
    return {key: range(start, start + len(writes[key])) for key, start in places.items()}


def _end_of_padding(data: bytearray, part: range, starts: list[int]) -> int:
    """Other bytes between two parts are left alone, since the game may know of them without a table."""
    following = bisect_right(starts, part.start)
    padding = PADDING.match(data, part.stop, starts[following] if following < len(starts) else len(data))
    assert padding is not None
    return padding.end()


def _take(gaps: list[range], size: int, alignment: int) -> int | None:
    for k, gap in enumerate(gaps):
        start = gap.start + -gap.start % alignment
        if start + size <= gap.stop:
            gaps[k] = range(start + size, gap.stop)
            return start
    return None
