"""Unpacks and packs Yaz0 streams."""

import cython

from retropack.codecs.codec import Decoded
from retropack.codecs.nintendo import past_size
from retropack.codecs.yaz0 import MAGIC, MAX_SIZE
from retropack.codecs.yaz0.header import BEST_RATIO, HEADER, read_header
from retropack.core import lzss, words
from retropack.core.buffers import Bytes
from retropack.core.errors import before_start, truncated
from retropack.core.streams import Writer
from retropack.core.trace import Trace
from retropack.core.words import SLACK

GRAMMAR = lzss.Grammar(1, 4096, (17, 273))


@cython.boundscheck(False)  # tokens are checked against the size, and cannot outgrow the input's best ratio
def decode(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    size = read_header(src, offset, MAGIC, MAX_SIZE)[0]
    at = offset + HEADER.size
    end = len(src)
    out = bytearray(min(size, (end - at) * BEST_RATIO) + SLACK)
    pos = 0
    copies = flags_left = 0  # the flags still to use, with 1 for a copy
    with cython.nogil:
        while pos < size:
            if not flags_left:
                if at == end:
                    raise truncated(end, pos, size)
                copies = src[at] ^ 255
                flags_left = 8
                at += 1
            # All the literals before the next copy move as one word.
            length = min(flags_left - words.highest_bit(2 * copies + 1), size - pos)
            if length > end - at:
                raise truncated(end, pos + end - at, size)
            words.store64(out, pos, words.peek64(src, at))
            if trace is not None:
                for k in range(length):
                    trace.token(8 * (at + k), "literal", pos + k, 1, src[at + k])
            at += length
            pos += length
            flags_left -= length
            if not flags_left or pos == size:
                continue

            flags_left -= 1
            copies ^= 1 << flags_left
            link = words.swap64(words.peek64(src, at)) >> 40
            distance = (link >> 8 & 0xFFF) + 1
            length = (link >> 20) + 2 if link >> 20 else (link & 255) + 18
            start = at
            at += 2 if link >> 20 else 3
            if at > end:
                raise truncated(end, pos, size)
            if distance > pos:
                raise before_start(start, distance, pos)
            if length > size - pos:
                raise past_size(start, pos + length, size)
            if trace is not None:
                trace.copy(8 * start, "copy", pos, length, distance)
            words.copy_back(out, pos, distance, length)
            pos += length
    return words.to_bytes(out, size), at, ()


def choose_tokens(raw: Bytes, grammar: lzss.Grammar, goal: str) -> lzss.Path:
    """Nintendo's packers for Yaz0, Yay0 and MIO0 all chose alike."""
    if goal == "original":
        return lzss.greedy(raw, grammar, far=True, look_ahead=True)
    return lzss.parse(raw, grammar, goal)


def encode(raw: Bytes, goal: str, alignment: int) -> bytes:
    bits, count, tokens = choose_tokens(raw, GRAMMAR, goal)
    writer = Writer(bits)
    pos = 0
    with cython.nogil:
        for k in range(count):
            length = tokens[k] >> 13
            back = (tokens[k] & 0x1FFF) - 1
            writer.bits(length == 1, 1)
            if length == 1:
                writer.byte(raw[pos])
            elif length <= 17:
                writer.big_word((length - 2) << 12 | back)
            else:
                writer.big_word(back)
                writer.byte(length - 18)
            pos += length
    return HEADER.pack(MAGIC, len(raw), alignment, 0) + writer.finish()
