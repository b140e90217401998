"""The header that the GBA and DS BIOS formats share: a type byte and a 24-bit size."""

from retropack.core.buffers import Bytes
from retropack.core.errors import cut_short, damaged

MAX_SIZE = 0xFFFFFF
PREFIXES = (b"LZ77", b"CMPR")


def skip_prefix(src: Bytes, offset: int) -> int:
    """Where the header starts, since some files put a word of text before it."""
    return offset + 4 if src[offset : offset + 4] in PREFIXES else offset


def read_header(src: Bytes, offset: int, type_bytes: tuple[int, ...] = ()) -> tuple[int, int, int]:
    """Return the type byte, the size and where the body starts. Any type passes if none is listed."""
    offset = skip_prefix(src, offset)
    if len(src) - offset < 4:
        raise cut_short(len(src), "the 4-byte header")
    kind = src[offset]
    if type_bytes and kind not in type_bytes:
        raise damaged(offset, f"the type byte is 0x{kind:02X}, not 0x{type_bytes[0]:02X}")
    return kind, int.from_bytes(src[offset + 1 : offset + 4], "little"), offset + 4


def header(kind: int, size: int) -> bytes:
    return (kind | size << 8).to_bytes(4, "little")


def padded(stream: bytes) -> bytes:
    """Padded to a word, so that the next stream is aligned."""
    return stream + bytes(-len(stream) & 3)
