"""Reads the ranges that the user names as free, which may be offsets or addresses."""

from collections.abc import Iterable
from typing import SupportsIndex, TypeAlias

from retropack.core.errors import OptionError
from retropack.core.numbers import as_integer
from retropack.platforms.image import Image

Pairs: TypeAlias = Iterable[tuple[SupportsIndex, SupportsIndex]]


def free_ranges(image: Image, pairs: Pairs) -> list[range]:
    found = []
    for pair in pairs:
        ends = [as_integer(end) for end in pair] if isinstance(pair, tuple | list) else []
        if len(ends) != 2 or ends[0] is None or ends[1] is None:
            raise OptionError(f"each free range must be a pair of numbers (start, end), not {pair!r}")
        found.append(_as_offsets(image, ends[0], ends[1]))
    return found


def _as_offsets(image: Image, start: int, end: int) -> range:
    """Numbers that the image's offsets reach are offsets, and larger ones are addresses."""
    limit = max(len(image.data), image.start + image.platform.largest)
    offsets = range(start, end)
    first, last = image.mapped(start), image.mapped(end - 1)
    addressed = None if first is None or last is None else range(first, last + 1)
    meant = addressed if addressed is not None and start >= limit else offsets
    if not 0 <= meant.start < meant.stop <= limit:
        raise OptionError(f"the free range 0x{start:X}-0x{end:X} must run forwards and end by offset 0x{limit:X}")
    # The addresses that `scan` shows cannot be taken for offsets, but their mirrors in the low banks can.
    lowest_shown = image.address(image.start) or 0
    if addressed not in (None, offsets) and start < 2 * image.platform.largest <= lowest_shown:
        held = bytes(image.data[meant.start : meant.stop])
        if held.strip(b"\0") and held.strip(b"\xff"):
            shown = "-".join(f"0x{(image.address(at) or 0) + k:X}" for k, at in enumerate((meant.start, meant[-1])))
            raise OptionError(
                f"the free range 0x{start:X}-0x{end:X} reads both as offsets and as addresses, and as "
                f"{'offsets' if meant is offsets else 'addresses'} it holds data; if that is meant, write it {shown}"
            )
    return meant
