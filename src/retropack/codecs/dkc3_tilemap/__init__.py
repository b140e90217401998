"""Donkey Kong Country 3's tilemap format. See docs/formats/dkc3-tilemap.md.

A header byte (bits 0-2: which flag fields follow; bits 5-7: flags preset in every word) and a 16-bit count of
words, then one bit string: the announced flags, the palette and the tile, each field ORed into the words.

    flag     0 v | 1 v n6            palette  0 vvv | 1 vvv n4             n = 0 ends the field
    tile     00 t10 | 01 t10 n6 (equal; n = 0 ends the stream) | 10 t10 n4 (rising) | 11 t10 n4 (falling)
"""

from retropack.codecs.codec import GOALS, Codec, Format, Probe, deferred

MAX_SIZE = 0x10000  # one bank

CODEC = Codec(
    Format("dkc3-tilemap", "Donkey Kong Country 3 tilemaps (SNES)", MAX_SIZE, GOALS),
    suffix=".dkt",
    decode=deferred("dkc3_tilemap.decoder", "decode"),
    encode=deferred("dkc3_tilemap.encoder", "encode"),
    probe=Probe(deferred("dkc3_tilemap.probe", "judge"), deferred("dkc3_tilemap.probe", "sift")),
)
