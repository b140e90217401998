"""Chooses the header's 4 bytes and 17 pairs. This is a search, so the result is small but not proved minimal.

It starts with far more values than fit, drops the least used by halves, and then tries swaps.
"""

from collections import Counter
from collections.abc import Iterator

from retropack.codecs.dkc_graphics import FAVOURITES, PAIRS
from retropack.codecs.dkc_graphics.body import Body
from retropack.codecs.dkc_graphics.prices import Header
from retropack.core.buffers import Bytes

SHRINKING = ((32, 512), (16, 128), (8, 64), (4, 32), (3, 24), (2, 17))  # how many bytes and pairs to keep
# For each field: how many of its least used values may leave, and how many of the most promising may arrive.
CANDIDATES = ((2, 3), (2, 4), (1, 3), (6, 8))
BITS_A_USE = 6  # about what a value saves each time that it is used
MOST_SWAPS = 400
MOST_WORK = 4 << 20  # bytes parsed for swaps, which is what limits the search on large inputs


def encode(raw: Bytes, goal: str) -> bytes:
    body = Body(raw)
    header = _shrink(body)
    if goal == "smallest":
        header = _improve(body, header, min(MOST_SWAPS, MOST_WORK // (len(raw) + 1)))
    return body.write(header)


def _top(counts: Counter[int], count: int) -> tuple[int, ...]:
    return tuple(value for value, _ in counts.most_common(count))


def _shrink(body: Body) -> Header:
    """Parse with many values, keep those that were used most, and repeat until they fit."""
    body.parse(Header((), (), (), ()))
    runs, singles, _, pairs = body.gains(SHRINKING[0][1])
    for byte_count, pair_count in SHRINKING:
        body.parse(Header(_top(runs, byte_count), _top(singles, byte_count), (), _top(pairs, pair_count)))
        runs, singles, _, pairs = body.uses()
    best = (*_top(pairs, 17), *[0] * 17)
    return Header((*_top(runs, 2), 0, 0)[:2], (*_top(singles, 2), 0, 0)[:2], best[:1], best[1:17])


def _improve(body: Body, header: Header, swaps: int) -> Header:
    """Take the first swap that makes the body shorter, until none does or `swaps` have been tried."""
    size = body.parse(header)
    tried = {header}
    while True:
        for candidate in _swaps(header, body.uses(), body.gains(max(arriving for _, arriving in CANDIDATES))):
            if len(tried) > swaps:
                return header
            if candidate not in tried:
                tried.add(candidate)
                other = body.parse(candidate)
                if other < size:
                    header, size = candidate, other
                    break
        else:
            return header


def _swaps(header: Header, uses: list[Counter[int]], gains: list[Counter[int]]) -> Iterator[Header]:
    """Headers that differ in one choice, the most promising first."""
    weakest = [sorted(field, key=used.__getitem__) for field, used in zip(header, uses, strict=True)]
    moves = []
    for field, (leaving, arriving) in enumerate(CANDIDATES):
        for old in weakest[field][:leaving]:
            for new in _top(gains[field], arriving):
                if new not in header[field]:
                    moves.append((BITS_A_USE * uses[field][old] - gains[field][new], field, old, new))
    for _, field, old, new in sorted(moves):
        fields = list(header)
        fields[field] = _swapped(header[field], old, new)
        if field == FAVOURITES:  # the old favourite takes a place in the table
            fields[PAIRS] = _swapped(header.pairs, new if new in header.pairs else weakest[PAIRS][0], old)
        yield Header(*fields)


def _swapped(values: tuple[int, ...], old: int, new: int) -> tuple[int, ...]:
    at = values.index(old)
    return (*values[:at], new, *values[at + 1 :])
