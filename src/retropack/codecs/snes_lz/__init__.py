"""The three-bit-command family of SNES and Game Boy games. See docs/formats/snes-lz.md.

There is no header. A token is `cccnnnnn` or `111cccnn nnnnnnnn`, command c with a count of n + 1; FF ends the stream.

    0  literals                              3  a rising run (lc-lz3: zeros)
    1  one byte repeated                     4  a copy
    2  two bytes in turn (hal counts pairs)  5  a copy with each byte's bits mirrored; 6  a copy that reads backwards

lc-lz2 has no commands 5 and 6. A copy names its source by its index in the output, in two bytes; in lc-lz3 a byte
from 128 up stands alone, and is a distance.
"""

from functools import partial

from retropack.codecs.codec import Codec, Format, Probe, deferred
from retropack.codecs.options import Option, Options

MAX_SIZE = 0x10000  # the routines count their output in 16 bits
LITERALS, FILL, ALTERNATE, RISE, COPY, MIRRORED, BACKWARD, LONG = range(8)
END = 0xFF
MIRROR = bytes(int(f"{value:08b}"[::-1], 2) for value in range(256))

LITTLE_ENDIAN = Option(
    "little_endian", bool, False, ("read", "write"), "A copy's source has its low byte first (LC_LZ1)"
)

sift = deferred("snes_lz.probe", "sift")


def _member(name: str, summary: str, suffix: str, *options: Option) -> Codec:
    readings: list[Options] = [{}, *({option.name: True} for option in options)]
    return Codec(
        Format(name, summary, MAX_SIZE, options=options),
        suffix=suffix,
        decode=partial(deferred("snes_lz.decoder", "decode"), name),
        encode=partial(deferred("snes_lz.encoder", "encode"), name),
        probe=Probe(partial(deferred("snes_lz.probe", "judge"), name), sift, readings, relatives=True),
    )


LC_LZ2 = _member("lc-lz2", "Super Mario World, Yoshi's Island, A Link to the Past (SNES)", ".lz2", LITTLE_ENDIAN)
LC_LZ3 = _member("lc-lz3", "Pokemon Gold, Silver and Crystal (Game Boy); Super Mario World hacks", ".lz3")
HAL = _member("hal", "HAL Laboratory: EarthBound and the Kirby games (NES, Game Boy, SNES)", ".hal")
