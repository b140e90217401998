"""Sega's format for tilemaps on the Mega Drive. See docs/formats/mega-drive.md.

The header has a width, a mask, a counter and a common word. Then come tokens, top bit first, for n + 1 words each:

    00 n4  the counter, rising      100 n4 value  equal     110 n4 value   falling
    01 n4  the common word          101 n4 value  rising    111 n4 values  one for each word; n = 15 ends the stream

A value has a bit for each of the word's top five bits that the mask names, and then `width` bits that are added.
"""

from retropack.codecs.codec import GOALS, Codec, Format, Probe, deferred

MAX_SIZE = 0x10000  # all of the console's work RAM
# The kinds of token. From EQUAL on, a kind is the token's first three bits.
COUNTER, COMMON, EQUAL, RISING, FALLING, VALUES = 0, 1, 4, 5, 6, 7

CODEC = Codec(
    Format("enigma", "Sega's runs for tilemaps (Mega Drive)", MAX_SIZE, GOALS),
    suffix=".eni",
    decode=deferred("enigma.decoder", "decode"),
    encode=deferred("enigma.encoder", "encode"),
    alignment=2,
    probe=Probe(deferred("enigma.decoder", "judge"), deferred("enigma.decoder", "sift")),
)
