"""The header that Yaz0, Yay0 and MIO0 share: the magic, then the raw size and two more numbers, big-endian."""

import re
import struct
from collections.abc import Callable

from retropack.codecs.codec import NO, Probe
from retropack.core.buffers import Bytes
from retropack.core.errors import cut_short, damaged, too_large

HEADER = struct.Struct(">4sIII")
BEST_RATIO = 91  # 273 raw bytes for 3 packed ones


def read_header(src: Bytes, offset: int, magic: bytes, max_size: int) -> tuple[int, int, int]:
    """The raw size and the two numbers after it."""
    if len(src) - offset < HEADER.size:
        raise cut_short(len(src), f"the {HEADER.size}-byte header")
    found, size, first, second = HEADER.unpack_from(src, offset)
    if found != magic:
        raise damaged(offset, f"the header starts with {found.hex(' ').upper()}, not with {magic.decode()!r}")
    if size > max_size:
        raise too_large(f"the size declared at 0x{offset + 4:X}", size, max_size, "check the format and the offset")
    return size, first, second


def probe(magic: bytes, max_size: int, verdict_on: Callable[[Bytes, int, int, int, int], int]) -> Probe:
    """A probe that finds the magic. `verdict_on(data, offset, size, first, second)` judges the rest of a header."""

    def judge(data: Bytes, offset: int) -> int:
        if not 0 <= offset <= len(data) - HEADER.size:
            return NO
        found, size, first, second = HEADER.unpack_from(data, offset)
        if found != magic or not 0 < size <= min(max_size, BEST_RATIO * (len(data) - offset - HEADER.size)):
            return NO
        return verdict_on(data, offset, size, first, second)

    def sift(data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
        found = []
        promised = 0
        for at in (match.start() for match in re.finditer(magic, data)):
            # Streams that lie side by side never promise this much. Unpacking ones that overlap takes quadratic time.
            if not at % step and promised <= BEST_RATIO * at + max_size and (verdict := judge(data, at)) >= least:
                found.append((at, verdict))
                promised += HEADER.unpack_from(data, at)[1]
        return found

    return Probe(judge, sift, everywhere=True)
