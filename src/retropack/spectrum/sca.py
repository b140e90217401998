"""moroz1999's .sca animations: a header, a delay for each frame, then the screens."""

import struct
from typing import NamedTuple

from retropack.core.buffers import Bytes
from retropack.core.errors import DataError
from retropack.spectrum.animation import SCREEN_SIZE

MAGIC = b"SCA"
HEADER = struct.Struct("<3sBHHBHBH")


class Sca(NamedTuple):
    screens: list[bytes]
    delays: bytes  # in fiftieths of a second
    border: int


def read_sca(data: Bytes) -> Sca:
    if data[:3] != MAGIC:
        raise DataError("this is no .sca file: it does not start with SCA", 0)
    if len(data) < HEADER.size:
        raise DataError(f"the file ends at 0x{len(data):X}, inside the .sca header", len(data))
    _, _, width, height, border, count, kind, start = HEADER.unpack_from(data)
    if (width, height) != (256, 192):
        raise DataError(f"at 0x4, the frames are {width}x{height}; only 256x192 is known", 4)
    if not count:
        raise DataError("at 0x9, the header declares no frames", 9)
    if kind:
        raise DataError(f"at 0xB, the payload has type {kind}; only type 0, plain screens, is known", 11)
    if start < HEADER.size:
        raise DataError(f"at 0xC, the payload is said to start at 0x{start:X}, inside the header", 12)
    first = start + count
    end = first + count * SCREEN_SIZE
    if end > len(data):
        raise DataError(f"the file ends at 0x{len(data):X}, but its {count:,} frames need {end:,} bytes", len(data))
    screens = [bytes(data[at : at + SCREEN_SIZE]) for at in range(first, end, SCREEN_SIZE)]
    return Sca(screens, bytes(data[start:first]), border & 7)
