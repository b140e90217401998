"""What a tape does at each interrupt: which screen it shows, for how long, and what it draws meanwhile."""

from itertools import accumulate
from typing import NamedTuple

from retropack.spectrum.animation import Frame, Settings

MAX_HOLD = 0xFFFF


class Showing(NamedTuple):
    """`content` on `screen` (0 in bank 5, 1 in bank 7) for `hold` ticks. `frame` counts from 1."""

    frame: int
    screen: int
    content: bytes
    hold: int


class Step(NamedTuple):
    """Show screen `shown` and start to draw `target` over `before`; the next step is due `hold` ticks later."""

    shown: int
    hold: int
    target: Showing
    before: bytes

    @property
    def draws(self) -> bool:
        return self.before != self.target.content


class Schedule(NamedTuple):
    keyframes: list[bytes]  # by screen
    steps: list[Step]


def make_schedule(frames: list[Frame], settings: Settings) -> Schedule:
    """In a loop, each screen's first delta leads from its last frame to its keyframe. The first time round it is
    drawn over the keyframe itself, which is harmless: a delta only stores bytes."""
    showings = _showings(frames, settings)
    keyframes = {showing.screen: showing.content for showing in reversed(showings)}
    contents = keyframes.copy() if settings.once else {showing.screen: showing.content for showing in showings}
    befores = []
    for showing in showings:
        befores.append(contents[showing.screen])
        contents[showing.screen] = showing.content
    steps: list[Step] = []
    for k, showing in enumerate(showings):
        drawn = k if settings.mode == "single" else (k + 1) % len(showings)  # two screens draw ahead, out of sight
        step = Step(showing.screen, showing.hold, showings[drawn], befores[drawn])
        ending = settings.once and k == len(showings) - 1
        if ending:
            step = step._replace(target=showing, before=showing.content)
        idle = not step.draws and not ending and settings.mode != "double"
        if idle and steps and steps[-1].hold + step.hold <= MAX_HOLD:
            steps[-1] = steps[-1]._replace(hold=steps[-1].hold + step.hold)
        else:
            steps.append(step)
    return Schedule([keyframes[screen] for screen in sorted(keyframes)], steps)


def changing_frames(delays: list[int], settings: Settings, field: int) -> list[int]:
    """The frames in which a field may change, so that no delta holds two frames' changes.

    An interlaced frame of one tick shows only one of its fields, and in a loop of an odd length not always the same.
    """
    if settings.mode != "interlace":
        return list(range(len(delays)))
    *starts, total = accumulate(delays, initial=0)
    if settings.once or total % 2 == 0:
        last = len(delays) - 1 if settings.once and field == 0 else None  # it is drawn to be left on the screen
        return [k for k, start in enumerate(starts) if delays[k] > 1 or start & 1 == field or k == last] or [0]
    chosen = [0]
    for k, start in enumerate(starts):
        if starts[chosen[-1]] + 2 <= start <= total - 2:
            chosen.append(k)
    return chosen


def _showings(frames: list[Frame], settings: Settings) -> list[Showing]:
    numbered = list(enumerate(frames, 1))
    if settings.mode == "interlace":
        # The fields swap at every tick, so a loop of an odd number of ticks takes two rounds to repeat.
        odd = not settings.once and sum(frame.delay for frame in frames) % 2 == 1
        showings = _fields(numbered * (2 if odd else 1))
    else:
        showings = _distinct(numbered)
        if settings.mode == "double":
            showings *= 2 if len(showings) % 2 and not settings.once else 1
            showings = [showing._replace(screen=k & 1) for k, showing in enumerate(showings)]
    if settings.once:  # BASIC shows the first screen, so the last frame must be left there
        showings.append(Showing(len(frames), 0, frames[-1].screens[0], 1))
    return showings


def _distinct(numbered: list[tuple[int, Frame]]) -> list[Showing]:
    showings: list[Showing] = []
    for number, ((content,), delay) in numbered:
        if showings and showings[-1].content == content and showings[-1].hold + delay <= MAX_HOLD:
            showings[-1] = showings[-1]._replace(hold=showings[-1].hold + delay)
        else:
            showings.append(Showing(number, 0, content, delay))
    return showings


def _fields(numbered: list[tuple[int, Frame]]) -> list[Showing]:
    """A frame's first tick, in which its other field is drawn; its last, for the next frame's; and those between."""
    showings = []
    tick = 0
    for number, (fields, delay) in numbered:
        for hold in (1, delay - 2, 1) if delay > 2 else (1,) * delay:
            showings.append(Showing(number, tick & 1, fields[tick & 1], hold))
            tick += hold
    return showings
