"""The quick way through a body of LZ10 or one of its relatives: a flag byte and its eight tokens at a time.

It only does the groups that are sound and lie well inside both buffers. The format's decoder does the rest, token by
token, and reports what is wrong.
"""

import cython

from retropack.codecs.gba_lz.spelling import Spelling
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.words import SLACK

MOST_READ = 1 + 8 * 4 + 8  # by one group, with the word that is loaded at its end
MOST_WRITTEN = 8 * 24 + 8  # by one group whose copies each fit in three words


@cython.boundscheck(False)  # each group starts far from both ends, and each long copy stops far from the end
def unpack_groups(
    src: Bytes, at: int, out: bytearray, size: int, spelling: Spelling, in_place: bool
) -> tuple[int, int]:
    """Fill `out` from its start, and return the places in `src` and `out` of the first group that is not done.

    With `in_place`, it also stops before more is left to read than to write.
    """
    biases, distance_bias, copy_flag, length_last = spelling
    bias_2, bias_3, bias_4 = (*biases, 0, 0)[:3]
    long_forms = len(biases) - 1
    inversion = 0 if copy_flag else 255
    last_at, last_pos = len(src) - MOST_READ, min(size, len(out) - SLACK) - MOST_WRITTEN
    pos = 0
    with cython.nogil:
        while at <= last_at and pos <= last_pos and not (in_place and last_pos - pos < len(src) - at):
            group_at, group_pos = at, pos
            flags = (src[at] ^ inversion) << 1 | 1  # 1 for a copy, and a last 1 that marks the end
            left = 8
            at += 1
            while True:
                # All the literals before the next copy move as one word.
                length = left - words.highest_bit(flags)
                words.store64(out, pos, words.load64(src, at))
                at += length
                pos += length
                if flags == 1:
                    break
                left -= length + 1
                flags ^= 2 << left
                token = words.swap64(words.load64(src, at)) >> 32
                if token >> 28 >= long_forms:
                    token >>= 16
                    length = (token >> 12) + bias_2
                    at += 2
                elif token >> 28:
                    length = (token >> 12 & 0xFFFF) + bias_4
                    at += 4
                else:
                    token >>= 8
                    length = (token & 255 if length_last else token >> 12) + bias_3
                    token >>= 8 * length_last
                    at += 3
                distance = (token & 0xFFF) + distance_bias
                if distance > pos:
                    return group_at, group_pos
                if length <= (24 if distance >= 8 else distance):
                    for k in range(0, 24, 8):
                        words.store64(out, pos + k, words.load64(out, pos + k - distance))
                elif pos + length > last_pos:
                    return group_at, group_pos
                else:
                    words.copy_back(out, pos, distance, length)
                pos += length
    return at, pos
