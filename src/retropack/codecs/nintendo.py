"""The header that the GBA and DS BIOS formats share: a type byte and a 24-bit size."""

from retropack.codecs.codec import Probe, deferred
from retropack.codecs.options import Option
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, cut_short, damaged

MAX_SIZE = 0xFFFFFF
ALIGNMENT = 4  # the BIOS loads the header as a word
PREFIXES = (b"LZ77", b"CMPR")
PAD = Option("pad", bool, True, ("write",), "Fill the stream with zeros to a multiple of 4 bytes.")
PROBE = Probe(deferred("gba_probe", "judge"), deferred("gba_probe", "sift"))


def skip_prefix(src: Bytes, offset: int) -> int:
    """Where the header starts, since some files put a word of text before it."""
    return offset + 4 if bytes(src[offset : offset + 4]) in PREFIXES else offset


def read_header(src: Bytes, offset: int, type_bytes: tuple[int, ...] = ()) -> tuple[int, int, int]:
    """Return the type byte, the size and where the body starts. Any type passes if none is listed."""
    offset = skip_prefix(src, offset)
    if len(src) - offset < 4:
        raise cut_short(len(src), "the 4-byte header")
    kind = src[offset]
    if type_bytes and kind not in type_bytes:
        raise damaged(offset, f"the type byte is 0x{kind:02X}, not 0x{type_bytes[0]:02X}")
    return kind, int.from_bytes(src[offset + 1 : offset + 4], "little"), offset + 4


def stream(kind: int, size: int, body: bytes, pad: bool = True) -> bytes:
    """A whole stream, as a rule padded to a word so that the next one is aligned."""
    return b"".join(((kind | size << 8).to_bytes(4, "little"), body, bytes(-len(body) & 3 if pad else 0)))


def overrun(extra: int) -> tuple[str, ...]:
    """The BIOS compares with the size only between tokens, so a last token may run past it. Retail games do this."""
    return (f"the last token runs {extra:,} bytes past the declared size; the console writes them",) if extra else ()


def past_size(offset: int, extra: int) -> DataError:
    """The later formats allow no such overrun."""
    return damaged(offset, f"a copy runs {extra:,} bytes past the declared size")
