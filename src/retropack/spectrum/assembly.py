"""The assembler source that goes with a binary: its tables, two routines to call, and the players."""

import re
from collections.abc import Sequence

from retropack.core.errors import OptionError
from retropack.spectrum.animation import Frame, Settings
from retropack.spectrum.binary import Decoded
from retropack.spectrum.dialects import player_source

MARK = "; Written by retropack anim."
TEMPLATE = """\
{mark} Use, change and ship it freely, with no conditions.
;
; Call anim_start to draw the first frame, and anim_next for each further one{ending}.
; Both return in BC the fiftieths of a second until the next call is due, and use AF, AF', DE, HL and IX.

anim_frames     equ {frames}
anim_screen     equ {screen}

anim_start:     ld hl,anim_data
                ld de,anim_screen
                call zx0
                ld (anim_delta),hl
                ld hl,anim_delays
                jr anim_delay

anim_next:      ld hl,(anim_timing)
                ld a,(hl)
                inc hl
                or (hl)                 ; the delays end with 0
{at_end}
anim_draw:      ld hl,(anim_delta)
{draw}
                ld hl,(anim_timing)
anim_delay:     ld c,(hl)
                inc hl
                ld b,(hl)
                inc hl
                ld (anim_timing),hl
                ret

anim_delta:     defw 0
anim_timing:    defw 0
anim_delays:
{delays}

{players}
{buffer}; The frames start at these offsets, should you need to split the data between banks:
{offsets}

anim_data:      incbin "{binary}"
"""
STOP = """\
                ld bc,0
                ret z"""
LOOP = """\
                jr nz,anim_draw
                call anim_draw          ; the last delta leads back to the first frame
                ld hl,anim_data+{first}
                ld (anim_delta),hl
                ld hl,anim_delays
                jr anim_delay"""
DRAW = """\
                ld de,anim_screen
                call {dialect}_draw
                ld (anim_delta),bc"""
UNPACK_AND_DRAW = """\
                ld de,anim_buffer
                call zx0
                ld (anim_delta),hl
                ld hl,anim_buffer
                ld de,anim_screen
                call {dialect}_draw"""


def check_name(binary: str) -> None:
    """Assemblers differ on escapes in strings, so the name must need none."""
    if not binary.isprintable() or '"' in binary or "\\" in binary:
        raise OptionError("the binary's name goes into the assembler source: leave out quotes, \\ and control codes")


def write_source(binary: str, frames: list[Frame], decoded: list[Decoded], settings: Settings) -> bytes:
    check_name(binary)
    player = player_source(f"{settings.dialect}.asm")
    player = re.sub(r"(?m)^(prose_pages +equ )27", rf"\g<1>{settings.frame_size // 256}", player)
    largest = max(item.size for item in decoded)
    return TEMPLATE.format(
        mark=MARK,
        ending=", until it returns 0" if settings.once else "; it loops",
        frames=len(frames),
        screen=settings.screen_address,
        at_end=STOP if settings.once else LOOP.format(first=decoded[1].offset),
        draw=(UNPACK_AND_DRAW if settings.second_stage else DRAW).format(dialect=settings.dialect),
        delays=_rows(" " * 16 + "defw ", [*(frame.delay for frame in frames), 0]),
        players=player + "\n" + player_source("zx0.asm"),
        buffer=f"anim_buffer:    defs {largest}\n\n" if settings.second_stage else "",
        offsets=_rows("; ", [item.offset for item in decoded]),
        binary=binary,
    ).encode()


def _rows(lead: str, numbers: Sequence[int]) -> str:
    return "\n".join(lead + ",".join(map(str, numbers[at : at + 16])) for at in range(0, len(numbers), 16))
