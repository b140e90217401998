"""Unpacks and packs Yay0 and MIO0 streams."""

import cython

from retropack.codecs.codec import Decoded
from retropack.codecs.nintendo import past_size
from retropack.codecs.yay0 import MAX_SIZE
from retropack.codecs.yaz0.header import BEST_RATIO, HEADER, read_header
from retropack.codecs.yaz0.stream import choose_tokens
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.errors import before_start, truncated
from retropack.core.lzss import Grammar
from retropack.core.trace import Trace
from retropack.core.words import SLACK

GRAMMARS = {b"Yay0": Grammar(1, 4096, (17, 273), flag_bytes=4), b"MIO0": Grammar(1, 4096, (18,), flag_bytes=4)}


# Tokens are checked against the size. The sections may overlap, but each byte of input serves at most once as a
# length, for 273 bytes, and once as half of a link.
@cython.boundscheck(False)
def decode(magic: bytes, src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    size, links_start, bytes_start = read_header(src, offset, magic, MAX_SIZE)
    mio0 = magic == b"MIO0"
    end = len(src)
    flags_at = offset + HEADER.size
    links_at = first_link = min(end, offset + links_start)
    bytes_at = first_byte = min(end, offset + bytes_start)
    out = bytearray(min(size, (end - offset) * 4 * BEST_RATIO) + SLACK)
    pos = 0
    copies = flags_left = 0  # the flags still to use, with 1 for a copy
    with cython.nogil:
        while pos < size:
            if not flags_left:
                flags_left = 8 * min(4, end - flags_at)
                if not flags_left:
                    raise truncated(end, pos, size)
                copies = ~words.swap64(words.peek64(src, flags_at)) >> (64 - flags_left)
                copies &= words.shift_left(1, flags_left) - 1
                flags_at += flags_left >> 3
            # All the literals before the next copy move together.
            length = min(flags_left - words.highest_bit(2 * copies + 1), size - pos)
            if length > end - bytes_at:
                raise truncated(end, pos + end - bytes_at, size)
            if end - bytes_at >= 32:
                words.copy(out, pos, src, bytes_at, 32)  # a fixed length is quicker
            else:
                words.copy(out, pos, src, bytes_at, length)
            if trace is not None:
                for k in range(length):
                    trace.token(8 * (bytes_at + k), "literal", pos + k, 1, src[bytes_at + k])
            bytes_at += length
            pos += length
            flags_left -= length
            if not flags_left or pos == size:
                continue

            flags_left -= 1
            copies ^= words.shift_left(1, flags_left)
            if end - links_at < 2:
                raise truncated(end, pos, size)
            link = src[links_at] << 8 | src[links_at + 1]
            distance = (link & 0xFFF) + 1
            length = (link >> 12) + 2 + mio0
            if length == 2:
                if bytes_at == end:
                    raise truncated(end, pos, size)
                length = src[bytes_at] + 18
                bytes_at += 1
            if distance > pos:
                raise before_start(links_at, distance, pos)
            if length > size - pos:
                raise past_size(links_at, pos + length - size)
            if trace is not None:
                trace.copy(8 * links_at, "copy", pos, length, distance)
            words.copy_back(out, pos, distance, length)
            links_at += 2
            pos += length
    furthest = max(flags_at, links_at if links_at > first_link else 0, bytes_at if bytes_at > first_byte else 0)
    return words.to_bytes(out, size), furthest, ()


def encode(magic: bytes, raw: Bytes, goal: str) -> bytes:
    mio0 = magic == b"MIO0"
    _, count, tokens = choose_tokens(raw, GRAMMARS[magic], goal)
    flags = bytearray((count + 31) >> 5 << 2)
    links = bytearray(2 * count)
    single = bytearray(count)
    pos = links_size = single_size = 0
    with cython.nogil:
        for k in range(count):
            length = tokens[k] >> 13
            if length == 1:
                flags[k >> 3] |= 0x80 >> (k & 7)
                single[single_size] = raw[pos]
                single_size += 1
            else:
                link = (tokens[k] & 0x1FFF) - 1
                if mio0 or length <= 17:
                    link |= (length - 2 - mio0) << 12
                else:
                    single[single_size] = length - 18
                    single_size += 1
                links[links_size] = link >> 8
                links[links_size + 1] = link & 255
                links_size += 2
            pos += length
    links_start = HEADER.size + len(flags)
    header = HEADER.pack(magic, len(raw), links_start, links_start + links_size)
    return b"".join((header, flags, words.to_bytes(links, links_size), words.to_bytes(single, single_size)))
