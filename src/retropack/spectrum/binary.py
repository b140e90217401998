"""An animation as one binary for the user's own program: a ZX0 keyframe, then the deltas back to back.

In a loop, the last delta leads back to the keyframe. With the second stage, each delta is a ZX0 stream, which may
have the delta before it as its prefix.

The SAM Coupé's player sees two pages at a time. A delta that would reach into a third starts on the next page instead,
and the rest of the page before it is filled with PADDING.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, pairwise
from typing import NamedTuple

from retropack.core.errors import DataError, Error, LimitError, too_large
from retropack.spectrum import dialects
from retropack.spectrum.animation import MAX_FRAMES, TICK, Frame, Settings, to_delays, too_many_frames
from retropack.spectrum.dialects import Encoder
from retropack.spectrum.memory import BANK_SIZE, LOWEST, TOP
from retropack.spectrum.report import Cost, Packed, Weight, mismatch, time_for

ADDRESSABLE = 0x10000 - 0x4000
PLAYERS_SIZE = 400  # at most, for the code of the source
PADDING = b"\xe0"
SAM_WINDOW, SAM_SCREEN_PAGE = 0x8000, 30


class Decoded(NamedTuple):
    """A screen, where its data starts, the players' T-states, and the size of its delta."""

    screen: bytes
    offset: int
    t_states: int
    size: int


class Flat:
    """Packs animations as one binary called `name`. `palette` is for the SAM Coupé."""

    def __init__(self, settings: Settings, encoder: Encoder, name: str, palette: tuple[int, ...] = ()) -> None:
        self.settings = settings
        self.encoder = encoder
        self.name = name
        self.palette = palette

    def weigh(self, frames: list[Frame]) -> Weight:
        data, keyframe, buffer, history = self._join(frames)
        if self.settings.target.mode_4:
            room = BANK_SIZE * len(self.settings.banks)
        else:  # above BASIC, beside the source
            room = min(TOP - LOWEST, ADDRESSABLE - self.settings.frame_size)
            room -= PLAYERS_SIZE + 2 * len(frames) + buffer + history
        return Weight(len(data) - keyframe, len(data) - room)

    def pack(self, frames: list[Frame], most_bytes: int | None = None) -> Packed:
        from retropack.spectrum.assembly import write_source

        settings = self.settings
        data, keyframe, buffer, history = self._join(frames)
        decoded = list(_walk(data, settings, None))
        if [item.screen for item in decoded] != self._screens(frames):
            raise mismatch()
        delays = [frame.delay for frame in frames]
        costs = []
        for k, (before, item) in enumerate(pairwise(decoded), 1):
            time = item.t_states + (dialects.keeping_time(before.size or decoded[-1].size) if history else 0)
            costs.append(Cost(k % len(frames) + 1, time, time_for(delays[k % len(frames)], settings, scripted=False)))
        seen = [Frame((item.screen,), delay) for item, delay in zip(decoded, delays, strict=False)]
        offsets = [item.offset for item in decoded]
        if settings.target.mode_4:
            source, free = self._sam_source(len(data), offsets, delays)
            return Packed({".bin": data, ".asm": source}, seen, costs, len(data) - keyframe, free)
        values = {"screen": settings.screen_address, "buffer": buffer, "history": history}
        source = write_source("flat", settings, self.name, delays=delays, offsets=offsets, **values)
        excess = len(data) + settings.frame_size - ADDRESSABLE
        warning = f"with the screen, the binary is {excess:,} bytes over 48K, so your program must page it in"
        warnings = (warning,) if excess > 0 else ()
        return Packed({".bin": data, ".asm": source}, seen, costs, len(data) - keyframe, None, warnings)

    def fits_in_sight(self, frames: list[Frame]) -> bool:
        return len(self._join(frames)[0]) + self.settings.frame_size <= ADDRESSABLE

    def _screens(self, frames: list[Frame]) -> list[bytes]:
        return [frame.screens[0] for frame in (frames if self.settings.once else [*frames, frames[0]])]

    def _join(self, frames: list[Frame]) -> tuple[bytes, int, int, int]:
        """The binary, and the sizes of its keyframe, of the buffer that it needs and of the room for a prefix."""
        settings, screens = self.settings, self._screens(frames)
        deltas = [
            self.encoder.delta(settings.dialect, new, old, settings.screen_address) for old, new in pairwise(screens)
        ]
        buffer = history = 0
        if settings.second_stage and deltas:
            buffer = max(map(len, deltas))
            alone = [self.encoder.shrunk(delta) for delta in deltas]
            after = map(self.encoder.shrunk, deltas, [b"", *deltas])
            chained = [min(pair, key=len) for pair in zip(alone, after, strict=True)]
            history = buffer if sum(map(len, chained)) + buffer < sum(map(len, alone)) else 0
            deltas = chained if history else alone
        data = bytearray(dialects.pack_keyframe(screens[0]))
        keyframe = len(data)
        for delta in deltas:
            rest = -len(data) % BANK_SIZE
            if settings.target.mode_4 and rest and (len(delta) > rest + BANK_SIZE or delta.startswith(PADDING * rest)):
                data += PADDING * rest
            if settings.target.mode_4 and len(delta) > 2 * BANK_SIZE:
                raise too_large("a frame's delta", len(delta), 2 * BANK_SIZE, "use --dialect compact")
            data += delta
        return bytes(data), keyframe, buffer, history

    def _sam_source(self, size: int, offsets: list[int], delays: list[int]) -> tuple[bytes, int]:
        """The source, and the bytes that are left free."""
        from retropack.spectrum.assembly import write_source

        pages = self.settings.banks
        if (excess := size - BANK_SIZE * len(pages)) > 0:
            where = f"pages {pages[0]} to {pages[-1]} of the {self.settings.target.title}"
            raise LimitError(f"the animation is {excess:,} bytes too large for {where}; it fits with --fit", excess)
        rows = [
            (delay, offset // BANK_SIZE, SAM_WINDOW + offset % BANK_SIZE)
            for delay, offset in zip([*delays, delays[0]], offsets, strict=False)
        ]
        values = {"frames": len(delays), "screen": SAM_SCREEN_PAGE, "palette": self.palette, "rows": rows}
        return write_source("sam", self.settings, None, pages=pages[: -(-size // BANK_SIZE)], **values), -excess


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
        delta = b""
        while at < len(data):
            number += 1
            if settings.target.mode_4 and data.startswith(PADDING * (-at % BANK_SIZE), at):
                at += -at % BANK_SIZE
            start = at
            if settings.second_stage:
                delta, at, unpacking = dialects.unpack(data, start, delta)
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
