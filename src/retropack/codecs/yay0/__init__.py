"""Nintendo's Yay0 and MIO0, from the N64 and GameCube. See docs/formats/nintendo-lz.md.

The header holds the magic, the raw size, and the offsets of the links and of the bytes. The flags follow it, top bit
first, in whole 32-bit words: 1 takes a literal from the bytes, 0 a big-endian link whose low 12 bits are the distance
less 1. The link's top nibble is:

    Yay0   the length less 2; if that is 0, the next of the bytes is the length less 18
    MIO0   the length less 3
"""

from functools import partial

from retropack.codecs.codec import EVIDENT, GOALS, NO, POSSIBLE, Codec, Format, deferred
from retropack.codecs.yaz0.header import HEADER, probe
from retropack.core.buffers import Bytes

MAX_SIZE = 64 << 20  # the header allows 4 GiB


def _verdict(data: Bytes, offset: int, size: int, links: int, literals: int) -> int:
    if max(links, literals) >= len(data) - offset or data[offset + HEADER.size] < 0x80:  # the first token is a literal
        return NO
    return EVIDENT if HEADER.size < links <= literals and not (links | literals) & 1 else POSSIBLE


def _codec(magic: bytes, summary: str) -> Codec:
    name = magic.decode().lower()
    return Codec(
        Format(name, summary, MAX_SIZE, GOALS),
        suffix=f".{name}",
        decode=partial(deferred("yay0.sections", "decode"), magic),
        encode=partial(deferred("yay0.sections", "encode"), magic),
        magic=(magic,),
        alignment=4,  # the flags are loaded as words
        probe=probe(magic, MAX_SIZE, _verdict),
    )


YAY0 = _codec(b"Yay0", "Nintendo Yay0 (N64, GameCube)")
MIO0 = _codec(b"MIO0", "Nintendo MIO0 (N64)")
