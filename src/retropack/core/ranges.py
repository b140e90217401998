"""Sets of bytes, kept as ranges."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator


class Ranges:
    """The bytes that any of some ranges cover."""

    def __init__(self, parts: Iterable[range]) -> None:
        self.starts: list[int] = []
        self.stops: list[int] = []
        for start, stop in sorted((part.start, part.stop) for part in parts if part):
            if self.stops and start <= self.stops[-1]:
                self.stops[-1] = max(self.stops[-1], stop)
            else:
                self.starts.append(start)
                self.stops.append(stop)

    def overlap(self, start: int, stop: int) -> bool:
        k = bisect_right(self.stops, start)
        return k < len(self.starts) and self.starts[k] < stop

    def gaps(self, within: range) -> Iterator[range]:
        """The parts of `within` that are not covered."""
        start = within.start
        for k in range(bisect_right(self.stops, start), bisect_right(self.starts, within.stop - 1)):
            if start < self.starts[k]:
                yield range(start, self.starts[k])
            start = self.stops[k]
        if start < within.stop:
            yield range(start, within.stop)
