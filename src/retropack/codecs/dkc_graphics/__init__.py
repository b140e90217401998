"""Rare's general format, from Donkey Kong Country 2 and 3. See docs/formats/dkc-graphics.md.

A 39-byte header (an unused byte, run bytes A and B, single bytes C and D, a pair W and 16 more pairs), then
nibbles. n is one nibble, and copies have length n+3.

    0 n bytes  literals; n = 0 ends     4 n, 5 n  A or B, n+3 times     A n d8   copy from d+n+3 back
    1 byte                              6         W                     B n d12  copy from d+259 back
    2 byte byte                         7, 8      C or D                C n d16  copy from d back
    3 n byte   n+3 times                9 n       2 from n+2 back       D, E     the last 1 or 2 bytes again
                                                                        F n      pair n
"""

from retropack.codecs.codec import Codec, Format, deferred

MAX_SIZE = 0x10000  # one bank
# Where each field starts in the header.
RUNS_AT, SINGLES_AT, FAVOURITE_AT, PAIRS_AT, HEADER_SIZE = 1, 3, 5, 7, 39
RUNS, SINGLES, FAVOURITES, PAIRS = range(4)  # and its number
# The commands, in the order of the table above.
LITERALS, ONE_LITERAL, TWO_LITERALS, RUN, RUN_A, RUN_B, FAVOURITE, SINGLE_C, SINGLE_D = range(9)
SHORT_COPY, NEAR_COPY, MIDDLE_COPY, FAR_COPY, LAST_BYTE, LAST_PAIR, PAIR = range(9, 16)
SHORTEST, LONGEST = 3, 18  # of the runs and copies that have a length
MIDDLE_START = 259  # the least distance of command B

CODEC = Codec(
    Format("dkc-graphics", "Donkey Kong Country 2 and 3 general data (SNES)", MAX_SIZE),
    suffix=".dkg",
    decode=deferred("dkc_graphics.decoder", "decode"),
    encode=deferred("dkc_graphics.header", "encode"),
)
