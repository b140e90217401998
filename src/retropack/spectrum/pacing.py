"""Spreads the writes of a frame that would be late over its neighbours."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from retropack.graphics.zx_screen import BITMAP_SIZE, SCREEN_SIZE, Pixels

Timer: TypeAlias = Callable[[bytes, bytes], int]  # the T-states that it takes to draw a screen over another

ONES = np.array([value.bit_count() for value in range(256)], np.int16)
AHEAD = 3  # frames over which a write's worth is summed
REACH = 4  # how many frames back the writes that close a loop may move, for each frame's time that they take
ATTRIBUTE_WORTH = 4  # a bit of an attribute, in bits of the bitmap


class Pacer:
    """A frame is drawn over the one `span` frames before it. The first `span` frames are keyframes, and stay.

    Writes are moved by cells, so that a cell's pixels and its colours stay together.
    """

    def __init__(self, size: int, span: int, timer: Timer) -> None:
        self.span = span
        self.timer = timer
        at = np.arange(size)
        self.cell_of, self.worth = at >> 3, np.ones(size, np.int16)
        if size == SCREEN_SIZE:
            self.cell_of = np.where(at < BITMAP_SIZE, at >> 11 << 8 | at & 255, at - BITMAP_SIZE)
            self.worth[BITMAP_SIZE:] = ATTRIBUTE_WORTH

    def pace(self, planned: Pixels, allowed: list[int], loops: bool) -> Pixels:
        """`planned` has a row for each frame, and `allowed` the T-states for drawing it.

        What has no room is put off, and counts for more the longer it waits. The way back to the keyframes cannot be
        put off, so it starts early instead.
        """
        span, count = self.span, len(planned)
        shown = planned.copy()
        waited = np.ones((span, self.cell_of.max() + 1))
        for k in range(span, count):
            left = self._approach(shown[k], shown[k - span], planned[k : k + AHEAD], allowed[k], waited[k % span])
            waited[k % span] = np.where(left, waited[k % span] + 0.5, 1)
        for end in range(count, count + span) if loops and count > span else ():
            # One screen's frames, from its keyframe to the one that it returns to.
            chain = np.arange(end % span, end + 1, span) % count
            screens, times = shown[chain], [allowed[k] for k in chain]
            closed = self._bring_forward(screens.copy(), times)
            shown[chain] = self._turn_back(screens, times) if closed is None else closed
        return shown

    def _bring_forward(self, screens: Pixels, allowed: list[int]) -> Pixels | None:
        """Move the last screen's writes into the spare time of the frames before. None if they have too little."""
        last = len(screens) - 1
        excess = self.timer(screens[last].tobytes(), screens[last - 1].tobytes()) // max(1, allowed[last])
        for k in range(last, max(1, last - REACH * (excess + 1)), -1):
            earlier = screens[k - 1]
            if not self._approach(earlier, screens[k], earlier[None].copy(), allowed[k], 1, True).any():
                return screens
        return None

    def _turn_back(self, screens: Pixels, allowed: list[int]) -> Pixels:
        """Give up as few of the last frames as it takes, and spend their time on the way to the last screen."""
        last = len(screens) - 1
        goal = screens[last]
        start = last
        while start > 1 and self.timer(goal.tobytes(), screens[last - 1].tobytes()) > allowed[last]:
            start = max(1, start - 1 - (last - start) // 4)
            for k in range(start, last):
                screens[k] = goal
                self._approach(screens[k], screens[k - 1], goal[None], allowed[k], 1)
        return screens

    def _approach(
        self,
        screen: Pixels,
        fixed: Pixels,
        coming: Pixels,
        allowed: int,
        urgency: NDArray[np.float64] | int,
        reverse: bool = False,
    ) -> NDArray[np.bool_]:
        """Give cells of `screen` the bytes of `fixed`, the least missed first, until it is in time. Returns which.

        `screen` is drawn over `fixed`, or the other way round if `reverse`.
        """

        def time_of(candidate: Pixels) -> int:
            pair = candidate.tobytes(), fixed.tobytes()
            return self.timer(*(pair[::-1] if reverse else pair))

        time = time_of(screen)
        dropped = np.zeros(self.cell_of.max() + 1, bool)
        if time <= allowed:
            return dropped
        gains = np.bincount(self.cell_of, self.worth * (ONES[fixed ^ coming] - ONES[screen ^ coming]).sum(axis=0))
        writes = np.bincount(self.cell_of, screen != fixed)
        # Neighbours share opcodes, so a cell is judged partly by them.
        merit = np.convolve(urgency * np.maximum(gains, 1) / (writes + 1), (1, 2, 1), "same")
        order = np.argsort(-merit, kind="stable")
        running = writes[order].cumsum()
        kept = running[-1]
        while time > allowed and kept >= 1:
            kept *= 0.96 * max(allowed, 0) / time
            dropped[order[running > kept]] = True
            np.copyto(screen, fixed, where=dropped[self.cell_of])
            time = time_of(screen)
        return np.asarray(dropped & (writes > 0))
