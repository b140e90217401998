"""Unpacks Nemesis streams."""

import cython

from retropack.codecs import nemesis
from retropack.codecs.codec import Decoded
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.errors import cut_short, damaged, truncated
from retropack.core.trace import Trace

MOST_TILES = nemesis.MOST_TILES  # a C number once compiled
ESCAPE = 0xFC  # the bytes from this one up start with the escape
EACH_BYTE = 0x0101010101010101
LOW_BYTES, LOW_WORDS, LOW_HALF = 0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF, 0xFFFFFFFF


def decode(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    if len(src) - offset < 2:
        raise cut_short(len(src), "the 2-byte header")
    header = src[offset] << 8 | src[offset + 1]
    tiles = header & 0x7FFF
    if not 1 <= tiles <= MOST_TILES:
        raise damaged(offset, f"the header declares {tiles:,} tiles, where the game takes 1 to {MOST_TILES:,}")
    if trace is not None:
        trace.token(8 * offset, "header", 0, 0, header)
    table = ints(256)
    body, overlap = _read_table(src, offset + 2, table)
    size = 32 * tiles
    pixels = bytearray(2 * size + 8)
    out = bytearray(size)
    with cython.nogil:
        bit, pos = _hurry(src, body, table, pixels, 2 * size if trace is None and not overlap else 0)
        end = _read_pixels(src, bit, table, pixels, pos, 2 * size, trace)
        _join(pixels, out, header >> 15)
    return words.to_bytes(out, size), end, ()


@cython.boundscheck(False)  # `at` is checked, and a code that fits its width stays inside the table's 256 entries
def _read_table(src: Bytes, start: int, table: Ints) -> tuple[int, bool]:
    """Put `rrr cccc` << 16 | width at each byte that starts with a code.

    Returns where the body starts, and whether a code overlaps another or the escape.
    """
    at = start
    colour = 0
    overlap = False
    while at < len(src) and src[at] != 0xFF:
        if src[at] & 0x80 or at == start:
            colour = src[at] & 15
            at += 1
            continue
        if at + 1 == len(src):
            raise cut_short(len(src), "the table of codes")
        width, code = src[at] & 15, src[at + 1]
        if not 1 <= width <= 8 or code >> width:
            raise damaged(at, f"the table gives the code {code} a width of {width} bits")
        entry = (src[at] & 0x70 | colour) << 16 | width
        for index in range(code << (8 - width), (code + 1) << (8 - width)):
            overlap |= (table[index] != 0) | (index >= ESCAPE)
            table[index] = entry
        at += 2
    if at == len(src):
        raise cut_short(len(src), "the table of codes")
    for index in range(ESCAPE, 256):
        table[index] = 127 << 8 | 13  # with a mask for the run, which follows the escape
    return at + 1, overlap


@cython.boundscheck(False)  # the table has 256 entries, and `pixels` has 8 bytes beyond `count`
def _read_pixels(
    src: Bytes, bit: int, table: Ints, pixels: bytearray, pos: int, count: int, trace: Trace | None
) -> int:
    """Unpack the pixels from `pos` to `count`, a byte for each, and return where the stream ends."""
    while pos < count:
        ahead = words.shift_left(words.swap64(words.peek64(src, bit >> 3)), bit & 7)
        entry = table[ahead >> 56]
        width = entry & 63
        if bit + (width or 8) > 8 * len(src):
            raise truncated(len(src), pos >> 1, count >> 1)
        if not width:
            raise damaged(bit >> 3, "the bits match no code in the table")
        run = ahead >> 51 & 127 if width == 13 else entry >> 16
        words.store64(pixels, pos, (run & 15) * EACH_BYTE)
        end = pos + (run >> 4) + 1
        if trace is not None:  # a byte counts for the run that completes it
            length = (min(end, count) >> 1) - (pos >> 1)
            if width == 13:
                trace.token(bit, "escape", pos >> 1, length, run & 15)
            else:
                trace.token(bit, "code", pos >> 1, length, run & 15)
        pos = end
        bit += width
    return (bit + 7) >> 3


@cython.boundscheck(False)  # a round reads 8 bytes, and writes 32 pixels at most
def _hurry(src: Bytes, body: int, table: Ints, pixels: bytearray, count: int) -> tuple[int, int]:
    """Unpack a byte's worth of codes at a time, while both buffers have room and the codes are known.

    No codes may overlap. Returns the bit and the pixel that it has reached.
    """
    # For each byte, the pixels of the codes that it holds whole, up to 8; and pixels << 16 | escape mask << 8 | bits.
    patterns = cython.declare(cython.ulonglong[256])
    steps = cython.declare(cython.int[256])
    for byte in range(256):
        pattern = used = end = 0
        entry = table[byte]
        while entry and used + (entry & 63) <= 8 and end + (entry >> 20) < 8:
            pattern ^= words.shift_left((pattern >> 56 ^ entry >> 16 & 15) * EACH_BYTE, 8 * end)
            end += (entry >> 20) + 1
            used += entry & 63
            entry = table[byte << used & 255]
        patterns[byte] = pattern
        steps[byte] = end << 16 | used if byte < ESCAPE else 1 << 16 | entry
    at = body
    pos = ahead = left = 0  # `ahead` has the `left` bits before `at`, and maybe some after
    last_at, last_pos, each_byte = len(src) - 8, count - 32, EACH_BYTE
    while at <= last_at and pos < last_pos:
        ahead |= words.swap64(words.load64(src, at)) >> left
        at += (63 - left) >> 3
        left |= 56  # enough for four escapes
        end = pos
        used = 0
        for _ in range(4):
            entry = steps[ahead >> 56]
            run = ahead >> 51 & entry >> 8 & 127
            words.store64(pixels, end, patterns[ahead >> 56] | (run & 15) * each_byte)
            end += (entry >> 16) + (run >> 4)
            used += entry
            ahead = words.shift_left(ahead, entry & 63)
        if not entry:  # an unknown code takes no bits, so it is also the last
            break
        left -= used & 63
        pos = end
    return 8 * at - left, pos


@cython.boundscheck(False)  # there are two pixels for each byte, and the size is a multiple of 8
def _join(pixels: Bytes, out: bytearray, xor: int) -> None:
    above = 0
    for pos in range(0, len(out), 8):
        rows = _row(words.load64(pixels, 2 * pos)) | words.shift_left(_row(words.load64(pixels, 2 * pos + 8)), 32)
        if xor:
            rows ^= above
            rows ^= words.shift_left(rows, 32)
            above = rows >> 32
        words.store64(out, pos, rows)


def _row(pixels: int) -> int:
    """Eight bytes of one pixel each, as four of two."""
    pixels = (pixels << 4 | pixels >> 8) & LOW_BYTES
    pixels = (pixels | pixels >> 8) & LOW_WORDS
    return (pixels | pixels >> 16) & LOW_HALF
