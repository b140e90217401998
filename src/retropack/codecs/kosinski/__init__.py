"""Sega's LZ format for any data on the Mega Drive. See docs/formats/mega-drive.md.

Flags come in little-endian words, lowest bit first, and the next word is fetched as soon as the last bit is taken.

    1      x        a literal
    0 0ab  d        copy 2a + b + 2 from 256 - d back
    0 1    l h      copy (h & 7) + 2 from 8192 - (h >> 3 << 8 | l) back, unless h & 7 is 0
    0 1    l h n    n = 0 ends the stream, n = 1 does nothing, and any other copies n + 1
"""

from retropack.codecs.codec import GOALS, Codec, Format, Probe, deferred
from retropack.codecs.options import Option, Options
from retropack.core.buffers import Bytes

MAX_SIZE = 1 << 24  # the format has no limit, but this is all that the 68000 can address
MODULE = 4096
MISREAD_SIZE = 0xA000  # the game takes a moduled stream of this size for one of 0x8000
MODULED = Option("moduled", bool, False, ("read", "write"), "a size, then a stream for each 4,096 bytes")
BOTH_KINDS: tuple[Options, ...] = ({}, {"moduled": True})

judge = deferred("kosinski.decoder", "judge")


def successor(src: Bytes, offset: int, goal: str) -> Options:
    return {"moduled": True} if judge(src, offset, moduled=True) > judge(src, offset) else {}


CODEC = Codec(
    Format("kosinski", "Sega's LZ for any data (Mega Drive)", MAX_SIZE, GOALS, (MODULED,)),
    suffix=".kos",
    decode=deferred("kosinski.decoder", "decode"),
    encode=deferred("kosinski.encoder", "encode"),
    successor=successor,
    alignment=2,  # only a moduled stream needs it, but games keep both kinds there
    probe=Probe(judge, deferred("kosinski.decoder", "sift"), BOTH_KINDS),
    variants=BOTH_KINDS,
)
