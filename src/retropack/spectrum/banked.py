"""An animation in banks for the user's own program: a binary of keyframes, a file a bank, and the source."""

from pathlib import Path

from retropack.spectrum import dialects
from retropack.spectrum.animation import Settings
from retropack.spectrum.assembly import write_source
from retropack.spectrum.layout import SCREENS, Layout
from retropack.spectrum.memory import LOWEST, WINDOW
from retropack.spectrum.replay import Memory, Played, replay
from retropack.spectrum.report import beside


def write_banks(layout: Layout, settings: Settings, target: Path, frames: int) -> tuple[dict[str, bytes], list[Played]]:
    """The files by their endings, and the steps that they play."""
    memory = Memory()
    keyframes, second = _keyframes(layout.schedule.keyframes, settings.dialect, memory)
    files = {}
    notes = []
    for region in sorted((region for region in layout.regions if region.data), key=lambda region: region.bank):
        kind, window = ("page", 0) if region.is_page else ("bank", WINDOW)
        # A page's file starts at its address 0, as loaders expect, though the deltas start a byte later.
        start = 0 if region.is_page else region.start
        data = bytes(region.start - start) + region.data
        ending = f".{kind}{region.bank}.bin"
        files[ending] = data
        notes.append(f"{beside(target, ending).name} into {kind} {region.bank}, at address {start}")
        memory.page(window, region.bank)
        memory.put(start, data)
    source = write_source(
        "banked",
        settings,
        target.name,
        frames=frames,
        files=notes,
        cues=layout.cues,
        interlace=settings.mode == "interlace",
        two_screens=len(layout.schedule.keyframes) > 1,
        second=second,
        pages=settings.target.pages,
        buffer=layout.buffer,
        history=layout.history,
    )
    played = list(replay(memory, layout.cues, LOWEST + layout.history, settings))
    return {".bin": keyframes, ".asm": source, **files}, played


def _keyframes(screens: list[bytes], dialect: str, memory: Memory) -> tuple[bytes, int | str]:
    """The packed keyframes, which are also unpacked into `memory`, and how the player is to get the second.

    That is the offset of its ZX0 stream, or "delta" where it is smaller as a delta from the first.
    """
    data = dialects.pack_keyframe(screens[0])
    first, end, _ = dialects.unpack(data, 0)
    memory.put(SCREENS[0], first)
    second: int | str = 0
    frame = bytearray(first)
    if screens[-1] != screens[0]:
        whole, delta = dialects.pack_keyframe(screens[1]), dialects.encode(dialect, screens[1], screens[0], WINDOW)
        if len(delta) < len(whole):
            data, second = data + delta, "delta"
            dialects.play(dialect, data, end, frame, WINDOW)
        else:
            data, second = data + whole, end
            frame[:] = dialects.unpack(data, end)[0]
    memory.page(WINDOW, 7)
    memory.put(WINDOW, frame)
    return data, second
