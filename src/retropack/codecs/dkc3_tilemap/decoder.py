"""Unpacks DKC3 tilemaps."""

import cython

from retropack.codecs.codec import Decoded
from retropack.codecs.dkc3_tilemap.layout import (
    EQUAL,
    HEADER_SIZE,
    HORIZONTAL_FLIP,
    MAX_WORDS,
    PALETTE,
    PRESET_FLAGS,
    PRIORITY,
    RISING,
    SINGLE,
    VERTICAL_FLIP,
)
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, uint16s
from retropack.core.errors import LimitError, cut_short, damaged
from retropack.core.trace import Trace

# The game keeps its place in the bits in a 16-bit number. Its last read takes 6 bits, and may start at bit 65,534.
MAX_BITS = 65540


def decode(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    if len(src) - offset < HEADER_SIZE:
        raise cut_short(len(src), "the 3-byte header")
    header = src[offset]
    size = src[offset + 1] | src[offset + 2] << 8
    if not 1 <= size <= MAX_WORDS:
        raise damaged(offset + 1, f"the header declares {size:,} words, where the game takes 1 to 32,768")
    if trace is not None:
        trace.token(8 * offset, "header", 0, 0, header)
    decoder = _Decoder(src, offset + HEADER_SIZE, size, trace)
    buffer = uint16s(size + 64)  # a token that starts inside the map may end outside
    out = buffer
    with cython.nogil:
        if header & PRESET_FLAGS:
            for k in range(size):
                out[k] = (header & PRESET_FLAGS) << 8
        if header & 1:
            decoder.field(out, "priority", PRIORITY, 1)
        if header & 2:
            decoder.field(out, "horizontal flip", HORIZONTAL_FLIP, 1)
        if header & 4:
            decoder.field(out, "vertical flip", VERTICAL_FLIP, 1)
        decoder.field(out, "palette", PALETTE, 3)
        decoder.tiles(out)
    warnings: tuple[str, ...] = ()
    if decoder.furthest > size:
        warnings = (f"a field runs {decoder.furthest - size:,} words past the map, into the game's other memory",)
    return buffer.tobytes()[: 2 * size], (decoder.bit + 7) >> 3, warnings


class _Decoder:
    def __init__(self, src: Bytes, body: int, size: int, trace: Trace | None) -> None:
        self.src = src
        self.bit = 8 * body
        self.last_bit = min(8 * len(src), self.bit + MAX_BITS)
        self.size = size
        self.furthest = 0
        self.trace = trace

    @cython.boundscheck(False)  # a token writes at most 63 words, and only from inside the map
    def field(self, out: Ints, name: str, shift: int, width: int) -> int:
        """A flag or the palette: tokens are 8 bits, or 1 + `width` for a single word."""
        src, size, bit, last_bit = self.src, self.size, self.bit, self.last_bit
        count_mask = 127 >> width
        value_mask, scale = 127 - count_mask, 1 << shift + width - 7
        pos = 0
        while True:
            token = words.shift_left(words.swap64(words.peek64(src, bit >> 3)), bit & 7) >> 56
            value = (token & value_mask) * scale  # in its place in a word
            count = token & count_mask if token & 128 else 1
            start = bit
            bit += 8 if token & 128 else 1 + width
            if bit > last_bit or pos + count > MAX_WORDS:
                self.refuse(name, start, bit)
            if not count:
                return self.close(start, bit, pos)
            if self.trace is not None:
                self.trace.token(start, name, 2 * pos, 2 * count, value >> shift)
            if value and pos < size:
                _add_run(out, pos, count, value, 0)
            pos += count

    @cython.boundscheck(False)  # a token writes at most 63 words, and only from inside the map
    def tiles(self, out: Ints) -> int:
        """Tokens are a 2-bit command, a 10-bit tile, and a count of 6 bits for equal tiles or 4 for the other runs."""
        src, size, bit, last_bit = self.src, self.size, self.bit, self.last_bit
        pos = 0
        while True:
            token = words.shift_left(words.swap64(words.peek64(src, bit >> 3)), bit & 7) >> 46
            command = token >> 16
            tile = token >> 6 & 1023
            start = bit
            if command == SINGLE:
                count, bit = 1, bit + 12
            elif command == EQUAL:
                count, bit = token & 63, bit + 18
            else:
                count, bit = token >> 2 & 15, bit + 16
            if bit > last_bit or pos + count > MAX_WORDS:
                self.refuse("tile", start, bit)
            if not count:
                if command == EQUAL:
                    return self.close(start, bit, pos)
                raise damaged(start >> 3, "a rising or falling run has count 0, which the game reads as 65,536")
            if self.trace is not None:
                if command < RISING:
                    self.trace.token(start, "tile", 2 * pos, 2 * count, tile)
                elif command == RISING:
                    self.trace.token(start, "rising tiles", 2 * pos, 2 * count, tile)
                else:
                    self.trace.token(start, "falling tiles", 2 * pos, 2 * count, tile)
            if pos < size:
                if command == SINGLE:
                    out[pos] |= tile
                elif command == EQUAL:
                    _add_run(out, pos, count, tile, 0)
                else:
                    # The game steps a whole word, so a run past tile 1023 or below 0 changes the other fields too.
                    _add_run(out, pos, count, tile, 1 if command == RISING else -1)
            pos += count

    def close(self, start: int, bit: int, pos: int) -> int:
        """End a field at word `pos`. Its end mark lies from bit `start` up to `bit`."""
        if self.trace is not None:
            self.trace.token(start, "end of field", 2 * pos, 0, -1)
        self.bit = bit
        self.furthest = max(self.furthest, pos)
        return 0

    def refuse(self, name: str, start: int, bit: int) -> int:
        if bit > 8 * len(self.src):
            raise cut_short(len(self.src), f"the {name} field")
        if bit > self.last_bit:
            raise LimitError(
                f"at 0x{start >> 3:X}, the stream passes the {MAX_BITS:,} bits that the game's reader can count; "
                "check the format and the offset"
            )
        raise damaged(start >> 3, f"the {name} field runs past 32,768 words and wraps round the game's buffer")


@cython.boundscheck(False)  # the callers' tables have 64 words to spare
def _add_run(out: Ints, pos: int, count: int, value: int, step: int) -> None:
    if count == 1:
        out[pos] |= value
        return
    for k in range(count):
        out[pos + k] |= (value + step * k) & 0xFFFF
