"""What the GBA BIOS routines cost. Counted from the disassembly, with the stack in IWRAM and no interrupts."""

from typing import NamedTuple

from retropack.codecs.codec import Facts
from retropack.codecs.options import Option

CYCLES_A_FRAME = 280896


class Memory(NamedTuple):
    """Cycles for one access."""

    narrow: int  # a byte or a halfword
    word: int


MEMORIES = {
    "ewram": Memory(3, 6),
    "iwram": Memory(1, 1),
    "vram": Memory(1, 2),
    "rom": Memory(5, 8),
    "fast-rom": Memory(4, 6),  # wait states 3, 1
}
MEMORY_OPTIONS = (
    Option("source", str, "ewram", ("info",), "The memory that holds the stream.", tuple(MEMORIES)),
    Option("destination", str, "ewram", ("info",), "The memory to unpack to.", ("ewram", "iwram", "vram")),
)


def frames(cycles: int) -> float:
    return round(cycles / CYCLES_A_FRAME, 3)


def facts(swi: int, room: int, vram_safe: bool, cycles: int, destination: str, verified: bool = False) -> Facts:
    """The keys that `info` gives for every BIOS format."""
    unsafe = destination == "vram" and not vram_safe
    return {
        "swi": swi,
        "room": room,
        "vram_safe": vram_safe,
        "cycles": cycles,
        "frames": frames(cycles),
        "cycles_verified": verified,
        "warnings": ["the routine for VRAM does not unpack this stream correctly"] if unsafe else [],
    }


def odd_size(size: int, swi: int) -> str | None:
    """The routines for VRAM hold each byte until its partner arrives."""
    if size & 1:
        return f"the size is odd, so the console drops the last byte when it unpacks to VRAM (SWI 0x{swi:X})"
    return None
