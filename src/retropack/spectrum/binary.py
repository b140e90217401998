"""An animation as one binary for the user's own program: a ZX0 keyframe, then the deltas back to back.

In a loop, the last delta leads back to the keyframe. With the second stage, each delta is a ZX0 stream.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice, pairwise
from typing import NamedTuple

from retropack.codecs.api import compress
from retropack.core.errors import DataError, Error
from retropack.spectrum import dialects
from retropack.spectrum.animation import MAX_FRAMES, TICK, Frame, Settings, to_delays, too_many_frames
from retropack.spectrum.report import FRAME_T_STATES, Cost, Packed, mismatch

ADDRESSABLE = 0x10000 - 0x4000


class Decoded(NamedTuple):
    """A screen, where its data starts, the players' T-states, and the size of its delta."""

    screen: bytes
    offset: int
    t_states: int
    size: int


def make_binary(
    frames: list[Frame], settings: Settings, advance: Callable[[], object] = lambda: None
) -> tuple[Packed, list[Decoded]]:
    screens = [frame.screens[0] for frame in (frames if settings.once else [*frames, frames[0]])]
    parts = [compress(screens[0], "zx0")]
    for previous, screen in pairwise(screens):
        delta = dialects.encode(settings.dialect, screen, previous, settings.screen_address)
        parts.append(compress(delta, "zx0", "fast") if settings.second_stage else delta)
        advance()
    data = b"".join(parts)
    decoded = list(_walk(data, settings, None))
    if [item.screen for item in decoded] != screens:
        raise mismatch()
    frame_time = FRAME_T_STATES[settings.machine]
    costs = [
        Cost(k % len(frames) + 1, decoded[k].t_states, frames[k % len(frames)].delay * frame_time)
        for k in range(1, len(decoded))
    ]
    seen = [Frame((item.screen,), frame.delay) for item, frame in zip(decoded, frames, strict=False)]
    excess = len(data) + settings.frame_size - ADDRESSABLE
    warning = f"with the screen, the binary is {excess:,} bytes over 48K, so your program must page it in"
    return Packed(data, seen, costs, len(data) - len(parts[0]), None, (warning,) if excess > 0 else ()), decoded


def read_binary(
    data: bytes,
    settings: Settings,
    keyframe: bytes | None,
    hide_keyframe: bool = False,
    fps: Fraction | None = None,
    most: int | None = None,
) -> list[Frame]:
    """The first `most` frames of a binary or, given the `keyframe`, of bare deltas."""
    if not data:
        raise DataError("the input is empty")
    if keyframe is not None and len(keyframe) != settings.frame_size:
        raise DataError(f"the keyframe has {len(keyframe):,} bytes, not the frame size of {settings.frame_size:,}")
    decoded = islice(_walk(data, settings, keyframe), hide_keyframe, None)
    screens = [item.screen for item in islice(decoded, most or MAX_FRAMES + 2)]
    if keyframe is None and not settings.once and len(screens) != most and screens[1:][-1:] == screens[:1]:
        screens.pop()  # the loop's way back
    if len(screens) > MAX_FRAMES:
        raise too_many_frames()
    delays = to_delays([1 / fps if fps else TICK] * len(screens))
    return [Frame((screen,), delay) for screen, delay in zip(screens, delays, strict=True)]


def _walk(data: bytes, settings: Settings, keyframe: bytes | None) -> Iterator[Decoded]:
    at = 0
    number = 1
    try:
        if keyframe is None:
            keyframe, at, _ = dialects.unpack(data, 0)
            if len(keyframe) != settings.frame_size:
                raise DataError(f"it unpacks to {len(keyframe):,} bytes, not {settings.frame_size:,}")
        yield Decoded(keyframe, 0, 0, 0)
        frame = bytearray(keyframe)
        while at < len(data):
            number += 1
            start = at
            if settings.second_stage:
                delta, at, unpacking = dialects.unpack(data, start)
                if len(delta) > 8 * len(frame):
                    raise DataError(f"the ZX0 stream at 0x{start:X} holds more than any delta needs")
                size, drawing = dialects.play(settings.dialect, delta, 0, frame, settings.screen_address)
                if size != len(delta):
                    raise DataError(f"the ZX0 stream at 0x{start:X} holds more than a delta")
                yield Decoded(bytes(frame), start, unpacking + drawing, size)
            else:
                at, drawing = dialects.play(settings.dialect, data, start, frame, settings.screen_address)
                yield Decoded(bytes(frame), start, drawing, at - start)
    except Error as error:
        reason = str(error).partition("; ")[0]
        if number == 1:
            advice = "for bare deltas give --keyframe, and for other screens --frame-size"
            raise DataError(f"the input does not start with a ZX0 keyframe ({reason}); {advice}") from None
        advice = "check that the file is whole, and --dialect and --second-stage"
        raise DataError(f"frame {number:,}, as {settings.dialect}: {reason}; {advice}", at) from None
