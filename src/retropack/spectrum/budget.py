"""Makes an animation fit: in so many bytes, in a machine's memory, and in each frame's time.

`writes` drops whatever is not worth a price, and `pacing` evens out what is left. This module searches for the lowest
price at which the result fits, by packing it.
"""

import math
from array import array
from collections.abc import Callable
from typing import Protocol

import numpy as np

from retropack.codecs.codec import Facts
from retropack.core.errors import LimitError
from retropack.graphics.zx_screen import SCREEN_SIZE, Pixels
from retropack.spectrum import colours, dialects, preview
from retropack.spectrum.animation import Animation, Frame, Settings
from retropack.spectrum.dialects import Encoder
from retropack.spectrum.pacing import Pacer
from retropack.spectrum.report import Packed, Weight, time_for
from retropack.spectrum.schedule import changing_frames
from retropack.spectrum.writes import Chooser

WRONG_PIXEL = 64  # black for white; no wrong colour counts for less than a quarter of it
# The bytes that a write adds with no neighbour, with one and between two, roughly.
WRITE_BYTES = {"compact": (2, 1.3, 0.9), "code": (4, 2.5, 2), "prose": (5, 1.5, 0.7), "printed": (6, 1.7, 0.7)}
PASSES = 2
LAST_HOLD = 3000  # ticks that the last frame counts for, where it stays on the screen
CHEAPEST, DEAREST = 4, 1e14  # prices of a byte: below the one nothing is dropped, and above the other everything
CLOSE_ENOUGH = 0.99  # of the budget
FLAT = 0.2  # a power of the price at which the size hardly follows it, as when time is the tighter limit
CLOSE_IF_FLAT = 0.9
ROUNDS = 7  # after which the search takes the best that it has


class Packer(Protocol):
    def weigh(self, frames: list[Frame]) -> Weight: ...

    def pack(self, frames: list[Frame], most_bytes: int | None = None) -> Packed: ...


class Budget:
    """`most_bytes` limits the deltas. With `fit`, so does the machine's memory, and no frame may be late."""

    def __init__(
        self,
        animation: Animation,
        settings: Settings,
        packer: Packer,
        encoder: Encoder,
        most_bytes: int | None,
        fit: bool,
    ) -> None:
        self.animation, self.settings, self.packer, self.encoder = animation, settings, packer, encoder
        self.most_bytes, self.fit = most_bytes, fit
        frames = animation.frames
        delays = [frame.delay for frame in frames]
        # A field has one tick to be drawn in, and a hidden screen the delay of the frame before.
        ticks = {"single": delays, "double": delays[-1:] + delays[:-1], "interlace": [1] * len(delays)}[settings.mode]
        self.allowed = [int(settings.target.sure_share * time_for(count, settings)) for count in ticks]
        self.pacer = Pacer(settings.frame_size, 2 if settings.mode == "double" else 1, self._time)
        self.planners: list[Callable[[float], Pixels]] = []

    def pack(self) -> tuple[list[Frame], Packed]:
        """The frames as they are shown, and their packed form."""
        frames = self.animation.frames
        size, excess = self._weigh(frames)
        if excess <= 0:
            packed = self.packer.pack(frames, self.most_bytes)
            if not (self.fit and packed.slow(self.settings)):
                return frames, packed
        self.planners = [self._planner(field) for field in range(len(frames[0].screens))]
        mean_delay = sum(frame.delay for frame in frames) / len(frames)
        price = 0 if excess <= 0 else WRONG_PIXEL * mean_delay * (size / max(1, size - excess)) ** 1.5 / 3
        for attempt in range(1, 20):
            price, frames = self._search(price)
            packed = self.packer.pack(frames, self.most_bytes)
            if not (self.fit and (slow := packed.slow(self.settings))):
                return frames, packed
            # A frame's time also holds work for the next, which the pacer cannot see. It gets less, and so do all
            # the frames if that does not help soon.
            for cost in (packed.costs[k] for k in slow):
                for k in range(cost.frame - 2, cost.frame + 1):
                    self.allowed[k % len(frames)] = int(0.9 * self.allowed[k % len(frames)])
            if attempt > 2:
                self.allowed = [int(0.8 * time) for time in self.allowed]
        raise LimitError("the frames cannot be drawn in time, however little they change; lower --max-fps")

    def _search(self, price: float) -> tuple[float, list[Frame]]:
        """Starting from a guess. The size falls nearly as a power of the price, and each round measures the power."""
        best: tuple[int, float, list[Frame]] | None = None
        too_low, enough = 0.0, math.inf
        power = 0.7
        last = None
        rounds = 0
        while not best or rounds < ROUNDS:
            rounds += 1
            frames = self._thinned(price)
            size, excess = self._weigh(frames)
            room = size - excess
            if last and price and last[0] and price != last[0] and min(size, last[1]) > 0:
                power = min(3, max(0.05, math.log(size / last[1]) / math.log(last[0] / price)))
            last = price, size
            if excess <= 0:
                enough = price
                best = (size, price, frames) if not best or size > best[0] else best
                if size >= (CLOSE_IF_FLAT if self.fit and power < FLAT else CLOSE_ENOUGH) * room or not price:
                    break
            elif price >= DEAREST:
                raise LimitError(
                    f"even with no change between frames, the animation is {excess:,} bytes too large", excess
                )
            else:
                too_low = price
            step = (max(1, size) / max(1, room * (1 + CLOSE_ENOUGH) / 2)) ** (1 / power)
            price = max(price, CHEAPEST) * min(30, max(1 / 30, step) if best or rounds < ROUNDS else max(step, 4))
            if too_low and enough < math.inf and not too_low < price < enough:
                price = math.sqrt(too_low * enough)
            price = 0 if price < CHEAPEST else min(price, DEAREST)
        assert best
        return best[1], best[2]

    def _weigh(self, frames: list[Frame]) -> Weight:
        """The excess is over the nearest of the limits. Without `fit`, too little memory is left to be refused."""
        size, excess = self.packer.weigh(frames)
        if self.most_bytes is None:
            return Weight(size, excess)
        return Weight(size, max(size - self.most_bytes, excess) if self.fit else size - self.most_bytes)

    def _thinned(self, price: float) -> list[Frame]:
        self.encoder.forget()
        fields = [planner(price) for planner in self.planners]
        if self.fit:
            fields = [self._paced(planned, field) for field, planned in enumerate(fields)]
        frames = self.animation.frames
        return [Frame(tuple(field[k].tobytes() for field in fields), frame.delay) for k, frame in enumerate(frames)]

    def _paced(self, planned: Pixels, field: int) -> Pixels:
        changing = changing_frames([frame.delay for frame in self.animation.frames], self.settings, field)
        paced = self.pacer.pace(planned[changing], [self.allowed[k] for k in changing], not self.settings.once)
        return paced[np.maximum(np.searchsorted(changing, np.arange(len(planned)), "right") - 1, 0)]

    def _planner(self, field: int) -> Callable[[float], Pixels]:
        """A function from the price of a byte to the field's screens, a row each."""
        settings, frames = self.settings, self.animation.frames
        timeline = frames if settings.once else [*frames, frames[0]]
        rows = np.frombuffer(b"".join(frame.screens[field] for frame in timeline), np.uint8).reshape(len(timeline), -1)
        holds = array("i", [frame.delay for frame in timeline])
        holds[-1] = LAST_HOLD if settings.once else holds[-1]
        wanted = rows.T.tobytes()
        shown = bytearray(wanted)
        is_screen = settings.frame_size == SCREEN_SIZE
        chooser = Chooser(wanted, shown, holds, self._distances(), is_screen, not settings.once)

        def plan(price: float) -> Pixels:
            if not price:
                return rows[: len(frames)]
            shown[:] = wanted  # a pass leans on the one before, and the size must depend on the price alone
            for _ in range(PASSES):
                chooser.choose(*(round(price * share) for share in WRITE_BYTES[settings.dialect]))
            return np.frombuffer(shown, np.uint8).reshape(-1, len(timeline)).T[: len(frames)].copy()

        return plan

    def _distances(self) -> "array[int]":
        if not preview.can_show(self.settings):  # screens of an unknown kind: every bit is a pixel
            return array("i", [WRONG_PIXEL * (pair >> 4 ^ pair & 15).bit_count() for pair in range(256)])
        lab = colours.to_lab(preview.colours_of(self.animation.palette))
        apart = np.sqrt(colours.squared_distances(lab, lab))
        steps = np.where(apart < 0.001, 0, np.clip(np.rint(WRONG_PIXEL * apart), WRONG_PIXEL / 4, WRONG_PIXEL))
        return array("i", steps.astype(int).ravel().tolist())

    def _time(self, screen: bytes, previous: bytes) -> int:
        settings = self.settings
        if screen == previous:
            return 0
        delta = self.encoder.delta(settings.dialect, screen, previous, settings.screen_address)
        time = dialects.play(settings.dialect, delta, 0, bytearray(previous), settings.screen_address)[1]
        if settings.second_stage == "ram" and not settings.punctual:
            return time + self.encoder.unpacking_time(delta) + dialects.keeping_time(len(delta))
        copied = settings.mode != "single" and not settings.target.pages
        return time + (dialects.copying_time(len(delta)) if copied else 0)


def error_left(animation: Animation, shown: list[Frame], settings: Settings) -> Facts:
    """The pixels, over all frames, whose colour is not the one that they have without a budget."""
    known = preview.can_show(settings)
    palette = preview.colours_of(animation.palette)
    same_colour = bytes(map(palette.index, palette)).ljust(256, b"\0")  # a palette may hold a colour twice

    def pixels(screen: bytes) -> Pixels:
        if not known:
            return np.unpackbits(np.frombuffer(screen, np.uint8))
        return np.frombuffer(preview.pixels_of(screen, animation.palette).tobytes().translate(same_colour), np.uint8)

    wrong = sum(
        int(np.count_nonzero(np.any([pixels(a) != pixels(b) for a, b in zip(*pair, strict=True)], axis=0)))
        for pair in ((frame.screens, other.screens) for frame, other in zip(animation.frames, shown, strict=True))
        if pair[0] != pair[1]
    )
    return {"wrong_pixels": wrong, "wrong_share": wrong / len(shown) / pixels(shown[0].screens[0]).size}
