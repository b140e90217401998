"""Writes the tape of an animation that has been laid out. players/tape.asm describes the tables."""

import struct
from typing import NamedTuple

from retropack.codecs.api import compress, info
from retropack.spectrum import dialects, tap
from retropack.spectrum.animation import SCREEN_SIZE, Settings
from retropack.spectrum.layout import SCREENS, SHOW_7, Layout, code_size, cue_size
from retropack.spectrum.machines import MB_BASIC, MB_WRITABLE, ROM, bank_bits
from retropack.spectrum.memory import LOWEST, PLAYER, WINDOW, Region
from retropack.spectrum.music import Module

BLOCK = struct.Struct("<BHHHB")  # only the MB-02+ has the last byte
STEP = struct.Struct("<BHHB")  # and only the large machines have this one
CALL, CALL_NZ, JP = 0xCD, 0xC4, 0xC3


class Load(NamedTuple):
    """Load `data` at `address` and, unless `to` is 0, unpack it there. With a `page`, the result goes into that."""

    bank: int
    address: int
    data: bytes
    to: int = 0
    page: int = 0


def block_size(settings: Settings) -> int:
    return BLOCK.size - (not settings.target.pages)


def write_tape(layout: Layout, settings: Settings, name: str, border: int) -> bytes:
    """The keyframes and the MB-02+'s pages come first, and pass through memory that the deltas then take over."""
    symbols = dialects.tape_symbols(settings.target.player)
    program = bytearray(dialects.player_file(f"{settings.target.player}.bin")[: code_size(settings, layout.history)])
    delta_player = PLAYER + len(program)
    program += dialects.player_file(f"{settings.dialect}.bin")
    script = PLAYER + len(program)
    program += b"".join(STEP.pack(*cue)[: cue_size(settings)] for cue in layout.cues)

    loads = _keyframes(layout.schedule.keyframes, PLAYER + len(program))
    loads += _deltas(layout.regions, settings.second_stage == "tape")
    if isinstance(settings.music, Module):
        loads.append(Load(0, settings.music.address, settings.music.code))
    fields = {
        "blocks": b"".join(_block(load)[: block_size(settings)] for load in loads),
        "banked": bytes((bool(settings.target.banks),)),
        "looping": bytes((not settings.once,)),
        "flicker": bytes((SHOW_7 if settings.mode == "interlace" else 0,)),
        "script": struct.pack("<H", script),
        "buffer": struct.pack("<H", PLAYER + len(program) + layout.history & 0xFFFF),
        "draw": struct.pack("<BH", CALL_NZ, delta_player + 6),
    }
    for label, value in (fields | _extras(layout, settings, symbols)).items():
        at = symbols[label] - PLAYER
        program[at : at + len(value)] = value
    blocks = b"".join(tap.block(tap.DATA, load.data) for load in loads if load.data)
    return tap.starter(name, border, LOWEST, PLAYER, bytes(program)) + blocks


def _block(load: Load) -> bytes:
    page = MB_BASIC | MB_WRITABLE | load.page if load.page else MB_BASIC
    return BLOCK.pack(ROM | bank_bits(load.bank), load.address, len(load.data), load.to, page)


def _extras(layout: Layout, settings: Settings, symbols: dict[str, int]) -> dict[str, bytes]:
    """The patches that bring the player's extras into use, by the label that they go to."""
    jumps = {"step_unpack": (CALL, "history")} if layout.history else {}
    fields = {}
    if isinstance(settings.music, Module):
        jumps |= {"play_go": (JP, "module"), "music_tick": (CALL, "module_tick"), "ended": (JP, "module_stop")}
        fields = {"module_address": struct.pack("<H", settings.music.address)}
    elif settings.music:
        jumps["ended"] = JP, "psg_stop"
        fields = {"music_bank": bytes(layout.tune[:1]), "psg_at": struct.pack("<H", layout.tune[1])}
    if settings.music:
        jumps["tick_end"] = JP, "music"
    return fields | {label: struct.pack("<BH", opcode, symbols[to]) for label, (opcode, to) in jumps.items()}


def _keyframes(keyframes: list[bytes], program_end: int) -> list[Load]:
    first = dialects.pack_keyframe(keyframes[0])
    loads = [Load(0, LOWEST, first, SCREENS[0])]
    for keyframe in keyframes[1:]:
        if keyframe == keyframes[0]:
            loads.append(Load(7, LOWEST, b"", WINDOW))
            continue
        ways = [[Load(7, LOWEST, dialects.pack_keyframe(keyframe), WINDOW)]]
        if program_end <= WINDOW - SCREEN_SIZE:  # there is room to unpack the first again, just below, as a prefix
            packed = dialects.pack_keyframe(keyframe, keyframes[0])
            ways.append([Load(7, LOWEST, b"", WINDOW - SCREEN_SIZE), Load(7, LOWEST, packed, WINDOW)])
        loads += min(ways, key=lambda way: len(way[-1].data))
    return loads


def _deltas(regions: list[Region], shrink: bool) -> list[Load]:
    """A bank's prefix is the frames that are already in memory just below it."""
    loads = []
    below = b""
    for region in sorted((region for region in regions if region.data), key=lambda region: not region.is_page):
        data = bytes(region.data)
        if region.is_page:
            packed = compress(data, "zx0") if shrink else data
            way = (packed, region.start) if len(packed) < len(data) else (data, 0)
            loads.append(Load(0, WINDOW, *way, region.bank))
            continue
        load = _packed(region, below if region.start == WINDOW else b"") if shrink else None
        loads.append(load or Load(region.bank, region.start, data))
        if load and load.address <= region.start + len(data):
            data += load.data[region.start + len(data) - load.address :]  # the end of the packed form stays behind
        if region.start < WINDOW <= region.start + len(data):
            below = data[: WINDOW - region.start]
    return loads


def _packed(region: Region, below: bytes) -> Load | None:
    """A packed region is loaded at its own end, if the unpacker then never overtakes what it has yet to read."""
    packed = min((compress(region.data, "zx0", prefix=prefix) for prefix in dict.fromkeys((b"", below))), key=len)
    gap = info(packed, "zx0", prefix=below)["gap"]
    if len(packed) < len(region.data) and region.start + len(region.data) + gap <= region.end:
        return Load(region.bank, region.end - len(packed), packed, region.start)
    return None
