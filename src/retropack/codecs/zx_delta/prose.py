"""The dialect that the article's text describes.

A marker (1: a run comes first), then 16-bit skips and counted runs in turn until the frame is full.
"""

import cython

from retropack.codecs.zx_delta import runs
from retropack.core.buffers import Bytes
from retropack.core.errors import damaged
from retropack.core.streams import Reader, Writer
from retropack.core.trace import Trace


def play(reader: Reader, frame: bytearray, trace: Trace | None) -> None:
    marker = reader.byte()
    if trace is not None:
        trace.token(8 * reader.at - 8, "marker", 0, 0, marker)
    skipping = marker != 1
    pos = 0
    with cython.nogil:
        while pos < len(frame):
            if skipping:
                skip = reader.word()
                if skip > len(frame) - pos:
                    raise damaged(reader.at - 2, f"a skip of {skip:,} leaves the {len(frame):,}-byte frame")
                if trace is not None:
                    trace.token(8 * reader.at - 16, "skip", pos, skip, -1)
                pos += skip
            else:
                pos = runs.play_run(reader, frame, pos, trace)
            skipping = not skipping


def t_states(trace: Trace, run_first: bool) -> int:
    """The time of players/prose.asm, from its first instruction to the end of its RET, without contention."""
    run_count, skips, copied = trace.counts["run"], trace.counts["skip"], trace.lengths["run"]
    ends_in_skip = skips + run_first > run_count
    return 70 + 7 * run_first + 61 * skips + 37 * run_count + 21 * copied + 10 * ends_in_skip


def encode(raw: Bytes, previous: Bytes, goal: str) -> bytes:
    """A gap is written out if that is no longer than skipping it, which takes 4 bytes, or 2 at an end of the frame."""
    size = len(raw)
    original = goal == "original"
    edges = runs.changed_runs(raw, previous, 1 if original else 4)
    count = len(edges)
    if count and not original:
        if edges[0] <= 2:
            edges[0] = 0
        if size - edges[count - 1] <= 2:
            edges[count - 1] = size
    run_first = count > 0 and edges[0] == 0
    skip_last = count == 0 or edges[count - 1] < size
    total = 1 + 2 * (count - run_first + skip_last)
    for k in range(0, count, 2):
        total += edges[k + 1] - edges[k]
    writer = Writer(8 * total)
    writer.byte(run_first)
    pos = 0
    for k in range(0, count, 2):
        if edges[k]:
            writer.word(edges[k] - pos)
        pos = edges[k + 1]
        writer.word(pos - edges[k])
        writer.block(raw, edges[k], pos - edges[k])
    if skip_last:
        writer.word(size - pos)
    return writer.finish()
