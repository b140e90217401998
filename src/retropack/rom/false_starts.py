"""Tells a real stream from a false start that runs into it.

Where a format has no signature, the bytes before a stream may read as tokens and then fall into step with its own. The
probe accepts both starts, and the first would hide the second.
"""

from bisect import bisect
from collections.abc import Collection, Iterable, Sequence

from retropack.records.hits import Hit, extent

ROUND = 256  # real data is mostly whole tiles or rows, so each factor of 2 in a size counts, up to this one
NEIGHBOUR = 8  # following another stream counts as much as this factor
TAIL = 8  # the last part of a real stream may pass for one too, so a rival has at least an eighth of its length
RIVALS = 64  # of the streams that begin inside another, so many are weighed


def false_starts(
    suspects: Iterable[Hit], evident: Sequence[Hit], pointed: Collection[int], following: Collection[int]
) -> set[int]:
    """The offsets of the suspects that nothing points to, and in which a likelier stream begins.

    `evident` is in order. `following` are the offsets that come right after a stream.
    """

    def merit(hit: Hit) -> tuple[bool, int, int]:
        size = hit.size | ROUND
        return hit.offset in pointed, (size & -size) * (NEIGHBOUR if hit.offset in following else 1), hit.packed_size

    def is_false(outer: Hit) -> bool:
        first = bisect(evident, outer.offset, key=lambda hit: hit.offset)
        inside = (hit for hit in evident[first : first + RIVALS] if hit.offset in extent(outer))
        return any(TAIL * hit.packed_size >= outer.packed_size and merit(hit) > merit(outer) for hit in inside)

    return {hit.offset for hit in suspects if hit.offset not in pointed and is_false(hit)}
