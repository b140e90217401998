"""The dialect that the article's Z80 routine plays.

A marker (1: the first record has no skip), then records of skip:u16 count:u16 data pad:u8. The routine stops
after a run that ends at 6144 to 6399, so exactly one run, the closing one, may end there. It is written last,
and its skip wraps backwards if there are runs beyond it: that is how all the attributes are reached.
"""

from array import array

import cython

from retropack.codecs.zx_delta import runs
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.streams import Reader, Writer
from retropack.core.trace import Trace

# A cost is bytes, with T-states below them to break ties in favour of speed.
RUN_COST = (5 << 24) + 102
BYTE_COST = (1 << 24) + 21
SKIP_COST = (2 << 24) + 40
NEVER = 1 << 60


def play(reader: Reader, frame: bytearray, trace: Trace | None) -> None:
    marker = reader.byte()
    if trace is not None:
        trace.token(8 * reader.at - 8, "marker", 0, 0, marker)
    skipping = marker != 1
    pos = 0
    with cython.nogil:
        while not _closes(pos):
            if skipping:
                skip = reader.word()
                if trace is not None:
                    trace.token(8 * reader.at - 16, "skip", pos, 0, skip)
                pos = (pos + skip) & 0xFFFF
            pos = runs.play_run(reader, frame, pos, trace)
            reader.take(1)
            skipping = True


def t_states(trace: Trace) -> int:
    """From the routine's first instruction to the end of its RET, without contention."""
    run_count = trace.counts["run"]
    return (58 if trace.counts["skip"] == run_count else 18) + 102 * run_count + 21 * trace.lengths["run"]


def encode(raw: Bytes, previous: Bytes, goal: str) -> bytes:
    if goal == "original":
        edges = runs.changed_runs(raw, previous, 1)
    else:
        edges = _cheapest_runs(runs.changed_runs(raw, previous, 0), len(raw))
    return _write(raw, _closing_last(edges))


def _closes(end: int) -> bool:
    return 6144 <= end < 6400


def _cheapest_runs(changes: Ints, size: int) -> Ints:
    """A shortest path over the places where a run may start or end.

    Exactly one run must end in the closing zone, so there are two layers: 0 before that run is placed, and 1 after.
    """
    places = ints(len(changes) + 5)
    unchanged = bytearray(len(places))  # 1 where no byte has changed since the place before
    count = _list_places(changes, size, places, unchanged)
    last_change = changes[len(changes) - 1] if len(changes) else 0
    origin = ints(2 * count)  # by place and layer: the place where the run that ends here starts, or -1
    cost = array("q", (0, NEVER))  # of covering all changes before this place
    running = array("q", (RUN_COST, NEVER))  # of a run that is still open, less BYTE_COST a position
    opened = ints(2)
    for k in range(1, count):
        pos = places[k]
        for layer in range(2):
            origin[2 * k + layer] = -1
            if not unchanged[k]:
                cost[layer] = NEVER
        for layer in range(1 if _closes(pos) else 2):
            price = running[layer] + pos * BYTE_COST
            start = opened[layer]
            # A run from 0 needs no skip if it is written first, which a closing run is only when it is alone.
            if not layer and (not _closes(pos) or pos >= last_change):
                first_price = RUN_COST - SKIP_COST + pos * BYTE_COST
                start = 0 if first_price < price else start
                price = min(price, first_price)
            after = layer + _closes(pos)
            if price < cost[after]:
                cost[after] = price
                origin[2 * k + after] = start
        for layer in range(2):
            if cost[layer] + RUN_COST - pos * BYTE_COST < running[layer]:
                running[layer] = cost[layer] + RUN_COST - pos * BYTE_COST
                opened[layer] = k

    # Without a closing run, one byte is written again to serve as one.
    layer = 1 if cost[1] <= cost[0] + RUN_COST + BYTE_COST else 0
    found = ints(2 * count)
    edges = found
    free = 2 * count
    k = count - 1
    while k:
        start = origin[2 * k + layer]
        if start < 0:
            k -= 1
        else:
            free -= 2
            edges[free] = places[start]
            edges[free + 1] = places[k]
            layer -= _closes(places[k])
            k = start
    return found[free:]


def _list_places(changes: Ints, size: int, places: Ints, unchanged: bytearray) -> int:
    """0, the edges of the changes, and both sides of each end of the closing zone, in order."""
    count = 1
    k = 0
    while True:
        pos = places[count - 1]
        mark = 6143 if pos < 6143 else 6144 if pos < 6144 else 6399 if pos < 6399 else 6400 if pos < 6400 else 0
        if k < len(changes) and changes[k] == pos:
            k += 1
        following = changes[k] if k < len(changes) else size + 1
        if mark and mark < following:
            following = mark
        if following > size:
            return count
        places[count] = following
        unchanged[count] = not k & 1
        count += 1


def _closing_last(edges: Ints) -> Ints:
    """Merge the runs that end in the closing zone, or add one, and move it to the end."""
    view = edges
    first = 0
    while first < len(view) and view[first + 1] < 6144:
        first += 2
    last = first
    while last < len(view) and _closes(view[last + 1]):
        last += 2
    closing = [view[first], view[last - 1]] if last > first else [6143, 6144]
    return edges[:first] + edges[last:] + array("i", closing)


def _write(raw: Bytes, edges: Ints) -> bytes:
    run_first = edges[0] == 0
    total = 1 - 2 * run_first
    for k in range(0, len(edges), 2):
        total += 5 + edges[k + 1] - edges[k]
    writer = Writer(8 * total)
    writer.byte(run_first)
    pos = 0
    for k in range(0, len(edges), 2):
        if k or not run_first:
            writer.word((edges[k] - pos) & 0xFFFF)
        pos = edges[k + 1]
        writer.word(pos - edges[k])
        writer.block(raw, edges[k], pos - edges[k])
        writer.byte(0)
    return writer.finish()
