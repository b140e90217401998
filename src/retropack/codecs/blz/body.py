"""Unpacks and packs BLZ streams. Both turn the data round, and then work forwards."""

import cython

from retropack.codecs.blz import FOOTER, read_footer
from retropack.codecs.codec import Decoded
from retropack.codecs.gba_lz import groups
from retropack.codecs.gba_lz.encoder import write
from retropack.codecs.gba_lz.spelling import Spelling
from retropack.codecs.nintendo import past_size
from retropack.core import lzss, words
from retropack.core.buffers import Bytes, Ints
from retropack.core.errors import before_start, damaged, too_large
from retropack.core.trace import Trace
from retropack.core.words import SLACK

SPELLING = Spelling((3,), distance_bias=3)
GRAMMAR = lzss.Grammar(3, 4098, SPELLING.longest)
MOST_SPAN = 0xFFFFFF


def decode(src: Bytes, offset: int, trace: Trace | None, packed_size: int | None) -> Decoded:
    body, body_end, end, size = read_footer(src, offset, packed_size)
    prefix = body - offset
    if size - prefix > 9 * (body_end - body):  # 18 bytes from 2 is the best that a token does
        raise damaged(end - 4, f"a body of {body_end - body:,} bytes cannot make the {size - prefix:,} declared")
    turned = bytearray(body_end - body + 8)
    _turn(turned, 0, src, body, body_end - body)
    out = bytearray(size + SLACK)
    _unpack(turned, body_end, out, size - prefix, size, trace)
    if trace is not None and prefix:
        trace.stored(offset, prefix)
    _turn(out, size - prefix, src, offset, prefix)
    _turn_in_place(out, size)
    return words.to_bytes(out, size), end, ()


@cython.boundscheck(False)  # the body has 8 spare bytes, and each token is checked against `size` first
def _unpack(body: Bytes, body_end: int, out: bytearray, size: int, whole_size: int, trace: Trace | None) -> None:
    """Unpack a reversed body to `size` bytes. Errors and tokens give their places as they are before reversing."""
    end = len(body) - 8
    last = body_end - 1  # the offset of the reversed body's first byte
    at = pos = 0
    if trace is None:
        at, pos = groups.unpack_groups(body, 0, out, size, SPELLING, True)
    flags = flags_left = 0
    with cython.nogil:
        while at < end:
            if not flags_left:
                flags = body[at]
                flags_left = 8
                at += 1
            # All the literals before the next copy move as one word.
            length = min(flags_left - words.highest_bit(2 * flags + 1), end - at)
            if length and size - pos < end - at:
                raise _overtaken(last - at)
            words.store64(out, pos, words.load64(body, at))
            if trace is not None:
                for k in range(length):
                    trace.token(8 * (last - at - k), "literal", whole_size - 1 - pos - k, 1, body[at + k])
            at += length
            pos += length
            flags_left -= length
            if not flags_left or at == end:
                continue

            flags_left -= 1
            flags ^= 1 << flags_left
            length = (body[at] >> 4) + 3
            distance = ((body[at] & 15) << 8 | body[at + 1]) + 3
            if end - at < 2:
                raise damaged(last - at, "the body ends in the middle of a copy")
            if distance > pos:
                raise before_start(last - at, distance, pos)
            if length > size - pos:
                raise past_size(last - at, pos + length - size)
            if size - pos - length < end - at - 2:
                raise _overtaken(last - at)
            if trace is not None:
                trace.copy(8 * (last - at), "copy", whole_size - pos - length, length, distance)
            words.copy_back(out, pos, distance, length)
            at += 2
            pos += length
    if pos < size:
        raise damaged(body_end - end, f"the body ends after {pos:,} of {size:,} bytes")


def _overtaken(offset: int) -> Exception:
    return damaged(offset, "the output overtakes the input, so the console would overwrite bytes before it reads them")


@cython.boundscheck(False)  # the callers give ranges that lie inside both buffers
def _turn(out: bytearray, pos: int, src: Bytes, at: int, length: int) -> None:
    """Copy `length` bytes in reverse order."""
    with cython.nogil:
        for k in range(length >> 3):
            words.store64(out, pos + 8 * k, words.swap64(words.load64(src, at + length - 8 - 8 * k)))
        for k in range(length & ~7, length):
            out[pos + k] = src[at + length - 1 - k]


@cython.boundscheck(False)  # the caller's `size` lies inside the buffer
def _turn_in_place(data: bytearray, size: int) -> None:
    with cython.nogil:
        for k in range(size >> 4):
            low, high = words.load64(data, 8 * k), words.load64(data, size - 8 - 8 * k)
            words.store64(data, 8 * k, words.swap64(high))
            words.store64(data, size - 8 - 8 * k, words.swap64(low))
        for k in range(size >> 4 << 3, size >> 1):
            data[k], data[size - 1 - k] = data[size - 1 - k], data[k]


def encode(raw: Bytes, goal: str, prefix: int) -> bytes:
    turned = bytearray(max(0, len(raw) - prefix))
    _turn(turned, 0, raw, len(raw) - len(turned), len(turned))
    if goal == "original":
        path = lzss.greedy(turned, GRAMMAR, overlap=False)
    elif goal == "smallest":
        path = lzss.cheapest(turned, GRAMMAR, raw_tail=True)
    else:
        path = lzss.parse(turned, GRAMMAR, goal)
    body = write(turned, path, SPELLING)
    if goal == "original":
        kept, covered = _original_cut(path.size, path.tokens, len(turned) - len(body))
    else:
        kept, covered = _best_cut(path.size, path.tokens)
    prefix = len(raw) - covered
    padding = -(prefix + kept) & 3
    span = kept + padding + FOOTER
    if prefix + span >= len(raw):
        return bytes(raw) + bytes(4)
    if span > MOST_SPAN:
        raise too_large("the packed part", span, MOST_SPAN, "leave a longer prefix raw")
    footer = span | (padding + FOOTER) << 24 | (len(raw) - prefix - span) << 32
    return bytes(raw[:prefix]) + body[:kept][::-1] + b"\xff" * padding + footer.to_bytes(FOOTER, "little")


def _best_cut(count: int, tokens: Ints) -> tuple[int, int]:
    """How many bytes of the body to keep, and how many raw bytes they make.

    Cutting where the most has been saved is safe in place: if the output overtook the input at some token, more would
    have been saved at that token than at the cut.
    """
    pos = at = kept = covered = 0
    for k in range(count):
        pos += tokens[k] >> 13
        at += _packed_length(tokens, k)
        if pos - at > covered - kept:
            kept = at
            covered = pos
    return kept, covered


def _original_cut(count: int, tokens: Ints, saving: int) -> tuple[int, int]:
    """The same for Nintendo's tool, which cuts as soon as more has been saved than the whole body saves."""
    pos = at = 0
    for k in range(count if saving >= 0 else 0):
        pos += tokens[k] >> 13
        at += _packed_length(tokens, k)
        if pos - at > saving:
            break
    return at, pos


def _packed_length(tokens: Ints, k: int) -> int:
    """A flag byte counts with the first of its tokens."""
    return (0 if k & 7 else 1) + (1 if tokens[k] >> 13 == 1 else 2)
