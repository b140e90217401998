"""Runs of changed bytes: finding them, and the counted run that both of the article's dialects use."""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.errors import damaged
from retropack.core.streams import Reader
from retropack.core.trace import Trace


@cython.boundscheck(False)  # pos stays below both lengths; runs are a byte apart, so size + 1 edges are the most
def changed_runs(raw: Bytes, previous: Bytes, gap: int) -> Ints:
    """The start and the end of each run in turn. Gaps of up to `gap` unchanged bytes are swallowed."""
    size = min(len(raw), len(previous))
    found = ints(size + 1)
    edges = found
    count = 0
    with cython.nogil:
        pos = words.common_length(raw, 0, previous, 0, 0, size)
        while pos < size:
            if not count or pos - edges[count - 1] > gap:
                edges[count] = pos
                count += 2
            while pos < size and raw[pos] != previous[pos]:
                pos += 1
            edges[count - 1] = pos
            pos = words.common_length(raw, 0, previous, 0, pos, size)
    return found[:count]


def play_run(reader: Reader, frame: bytearray, pos: int, trace: Trace | None) -> int:
    """Read a 16-bit count and that many bytes into the frame, and return the position after them."""
    start = reader.at
    count = reader.word()
    if not count:
        raise damaged(start, "a run has count 0, which the Z80 reads as 65,536")
    if count > len(frame) - pos:
        raise damaged(start, f"a run of {count:,} at position {pos:,} leaves the {len(frame):,}-byte frame")
    words.copy(frame, pos, reader.src, reader.take(count), count)
    reader.done += count
    if trace is not None:
        trace.token(8 * start, "run", pos, count, -1)
    return pos + count
