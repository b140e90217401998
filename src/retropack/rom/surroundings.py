"""Where the other parts of a picture may lie: next to a stream, or where the pointers next to its pointers lead."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from retropack.graphics.colours import Values
from retropack.platforms.image import Image

POINTER_REACH = 64  # a picture's pointers stand together, in a record or among the constants of one function
PLACES_EACH_WAY = 4


class Surroundings:
    """`taken` are the streams and the other assets that are known."""

    def __init__(self, image: Image, taken: Iterable[range]) -> None:
        self.image = image
        self.taken = sorted((part for part in taken if part), key=lambda part: part.start)
        self.starts = [part.start for part in self.taken]
        sites, targets = (np.array(each, np.int64) for each in (image.pointers.sites, image.pointers.targets))
        # Packed bytes look like anything, so a pointer among them is none, and neither is one that leads into them.
        real = ~self._inside(sites, 0) & ~self._inside(targets, 1)
        real &= (targets - image.start) % image.platform.alignment == 0
        order = np.argsort(sites[real], kind="stable")
        self.sites, self.targets = sites[real][order], targets[real][order]
        self.by_target = np.argsort(self.targets, kind="stable")
        self.sorted_targets = self.targets[self.by_target]
        self.places: list[int] = np.union1d(self.targets, [*self.starts, len(image.data)]).tolist()

    def near(self, part: range, sizes: Iterable[int] = ()) -> dict[int, float]:
        """Offsets that may belong with a part, each with a nearness from 0 to 1. Data of these `sizes` is wanted."""
        step = self.image.platform.alignment
        after = part.stop + (self.image.start - part.stop) % step
        found = [(after, 0.9), *((part.start - size, 0.7) for size in sizes)]
        first, last = bisect_left(self.places, part.start), bisect_left(self.places, part.stop)
        for rank in range(PLACES_EACH_WAY):
            found += [(at, 1 - rank / 5) for at in self.places[last + rank : last + rank + 1]]
            found += [(self.places[first - 1 - rank], 0.8 - rank / 5)] if first > rank else []
        own = self.by_target[slice(*np.searchsorted(self.sorted_targets, [part.start, part.start + 1]))]
        for site in self.sites[own[:4]].tolist():
            around = slice(*np.searchsorted(self.sites, [site - POINTER_REACH, site + POINTER_REACH + 1]))
            for at, target in zip(self.sites[around].tolist(), self.targets[around].tolist(), strict=True):
                found.append((target, 1 - abs(at - site) / (1.5 * POINTER_REACH)))
        nearness: dict[int, float] = {}
        for at, near in found:
            if at >= self.image.start + self.image.platform.header.stop or at in self.starts[:1]:
                nearness[at] = 1 - (1 - near * 0.8) * (1 - nearness.get(at, 0))  # two signs say more than one
        nearness.pop(part.start, None)
        return nearness

    def room(self, offset: int) -> int:
        """How many bytes from an offset on belong to nothing that is known."""
        k = bisect_right(self.starts, offset)
        if k and offset < self.taken[k - 1].stop:
            return 0
        return (self.starts[k] if k < len(self.starts) else len(self.image.data)) - offset

    def to_next_place(self, offset: int) -> int:
        """How far it is to the next offset at which something is known or is pointed to."""
        return self.places[min(bisect_right(self.places, offset), len(self.places) - 1)] - offset

    def _inside(self, offsets: Values, skip: int) -> NDArray[np.bool_]:
        """Which offsets lie in a part that is taken, after its first `skip` bytes."""
        stops = np.array([0, *(part.stop for part in self.taken)])
        return offsets < stops[np.searchsorted(np.array(self.starts) + skip, offsets, "right")]
