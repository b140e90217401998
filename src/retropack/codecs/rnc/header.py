"""The header, and the codes and limits that reading and writing share."""

from struct import Struct
from typing import NamedTuple

from retropack.core.buffers import Bytes
from retropack.core.errors import cut_short, damaged
from retropack.core.streams import Flags

LAYOUT = Struct(">3sBIIHHBB")
MAGIC = b"RNC"
MOST_CHUNKS = MOST_LEEWAY = 255
LONGEST_RUN = 32767  # of method 1, and so the most that one of its chunks is sure to hold
MAX_SIZE = MOST_CHUNKS * LONGEST_RUN
FLAGS = {1: Flags(2, low_first=True), 2: Flags()}

# Method 1: each of a chunk's three tables has up to 16 symbols.
SYMBOLS = 16
RUNS, DISTANCES, LENGTHS = range(3)


def _numbered(codes: str) -> bytes:
    """Each code as a number with a 1 in front, which shows its length."""
    return bytes([int("1" + code, 2) for code in codes.split()])


# Method 2: the codes of a literal, a block of literals, copies of 2 to 8 bytes, and a longer copy or the chunk's end.
LITERAL, BLOCK, LONG = 0, 1, 9
TOKEN_CODES = _numbered("0 10111 110 1110 1000 1010 10010 10011 10110 1111")
# The codes of a distance's high byte.
DISTANCE_CODES = _numbered(
    "0 110 1000 1001 10101 10111 11101 11111 101000 101001 101100 101101 111000 111001 111100 111101"
)
LONGEST_FIXED = 255  # the 68000's routine copies up to 263, but the SNES's and the Game Boy's count in a byte


class Header(NamedTuple):
    magic: bytes
    method: int
    size: int
    body_size: int
    raw_crc: int
    body_crc: int
    leeway: int  # how far the packed bytes must end after the output, for unpacking in place
    chunks: int


def read(src: Bytes, offset: int) -> Header:
    if len(src) - offset < LAYOUT.size:
        raise cut_short(len(src), f"the {LAYOUT.size}-byte header")
    fields = Header._make(LAYOUT.unpack_from(src, offset))
    if fields.magic != MAGIC:
        raise damaged(offset, "the stream does not start with RNC")
    if fields.method not in FLAGS:
        raise damaged(offset + 3, f"the header names method {fields.method}, and there are only 1 and 2")
    return fields


def is_keyed(src: Bytes, offset: int) -> bool:
    """Whether the body's second bit is set."""
    mask = 0x02 if read(src, offset).method == 1 else 0x40
    return offset + LAYOUT.size < len(src) and bool(src[offset + LAYOUT.size] & mask)
