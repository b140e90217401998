"""Packs DKC3 tilemaps, by Rare's rules or as small as possible.

A rising or falling run could go past the tile's 10 bits and change the other fields. The encoder never does that, and
its streams are minimal among those that do not. Each field is then independent, and is made as short as it can be. A
field may end after its last value that is not zero, since the game starts from zeros.
"""

from array import array

import cython

from retropack.codecs.dkc3_tilemap.decoder import MAX_BITS
from retropack.codecs.dkc3_tilemap.layout import (
    EQUAL,
    FALLING,
    HEADER_SIZE,
    HORIZONTAL_FLIP,
    PALETTE,
    PRESET_FLAGS,
    PRIORITY,
    SINGLE,
    TILE_MASK,
    VERTICAL_FLIP,
)
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.errors import DataError, LimitError
from retropack.core.parser import Rule, cheapest_path
from retropack.core.streams import Writer

FIELDS = ((PRIORITY, 1), (HORIZONTAL_FLIP, 1), (VERTICAL_FLIP, 1), (PALETTE, 3))  # each is a shift and a width
EACH_WORD = 0x0001000100010001
COMMAND_AND_TILE = 2 + 10
# In the order of their commands. The reach table has a row each for equal, rising and falling tiles.
TILE_RULES = (
    Rule(1, 1, COMMAND_AND_TILE),
    Rule(2, 63, COMMAND_AND_TILE + 6, row=0),
    Rule(2, 15, COMMAND_AND_TILE + 4, row=1),
    Rule(2, 15, COMMAND_AND_TILE + 4, row=2),
)
TILE_END_BITS = COMMAND_AND_TILE + 6


def encode(raw: Bytes, goal: str) -> bytes:
    if len(raw) & 1 or not len(raw):
        raise DataError(f"a tilemap is one or more 16-bit words, and this input has {len(raw):,} bytes")
    original = goal == "original"
    cells = array("H", bytes(raw))
    anywhere, everywhere = _bits_set(cells)
    fields = []
    for shift, width in FIELDS:
        if width > 1 or (anywhere ^ everywhere) >> shift & 1:  # the header presets a flag that never changes
            fields.append((shift, width, len(cells) if original else _used(cells, ((1 << width) - 1) << shift)))
    tile_count = len(cells) if original else _used(cells, TILE_MASK)
    reach = _tile_runs(cells, tile_count)
    bits, kinds, lengths = _greedy_path(tile_count, reach) if original else cheapest_path(tile_count, TILE_RULES, reach)
    bits += TILE_END_BITS
    for shift, width, count in fields:
        bits += _field(None, raw, shift, width, count)
    if bits > MAX_BITS:
        excess = (bits - MAX_BITS + 7) // 8
        raise LimitError(
            f"the map packs to {bits:,} bits, {bits - MAX_BITS:,} bits ({excess:,} bytes) over the {MAX_BITS:,} "
            "that the game's bit reader can count; split the map, or pack it as dkc-graphics",
            excess,
        )

    writer = Writer(8 * HEADER_SIZE + bits)
    writer.byte(everywhere >> 8 & PRESET_FLAGS | (anywhere ^ everywhere) >> PRIORITY)
    writer.word(len(cells))
    for shift, width, count in fields:
        _field(writer, raw, shift, width, count)
    _write_tiles(writer, cells, kinds, lengths)
    # Where the bits end on a whole byte, Rare's tool wrote one more, empty byte.
    return writer.finish() + (b"\0" if original and bits % 8 == 0 else b"")


def _bits_set(cells: Ints) -> tuple[int, int]:
    """The bits that some word has, and those that all have."""
    anywhere = 0
    everywhere = 0xFFFF
    for pos in range(len(cells)):
        anywhere |= cells[pos]
        everywhere &= cells[pos]
    return anywhere, everywhere


def _used(cells: Ints, mask: int) -> int:
    """How many words there are up to the last one that has a bit of `mask`."""
    count = len(cells)
    while count and not cells[count - 1] & mask:
        count -= 1
    return count


def _field(writer: Writer | None, raw: Bytes, shift: int, width: int, count: int) -> int:
    """Count the bits of a flag or palette field, and write them if there is a writer.

    A run costs 8 bits whatever its length, so taking the longest one, wherever it beats single words, is minimal.
    """
    mask = (1 << width) - 1
    bits = pos = 0
    with cython.nogil:
        while pos < count:
            value = words.peek64(raw, 2 * pos) >> shift & mask
            limit = min(127 >> width, count - pos)
            length = others = 0
            while length < limit and not others:  # four words at a time
                others = (words.peek64(raw, 2 * (pos + length)) >> shift ^ value * EACH_WORD) & mask * EACH_WORD
                length += words.lowest_bit(others) >> 4 if others else 4
            length = min(length, limit)
            if length * (1 + width) > 8:
                token = 128 | value << (7 - width) | length
                cost = 8
            else:
                token = value
                cost = 1 + width
                length = 1
            if writer is not None:
                writer.bits(token, cost)
            bits += cost
            pos += length
        if writer is not None:
            writer.bits(128, 8)  # a run of no words ends the field
    return bits + 8


def _tile_runs(cells: Ints, count: int) -> Ints:
    """The reach table: how long a run of equal, of rising and of falling tiles can be at each word."""
    table = ints(3 * count)
    reach = table
    equal = rising = falling = 0
    following = -2  # no tile is within one step of this
    with cython.nogil:
        for pos in range(count - 1, -1, -1):
            step = following - (cells[pos] & TILE_MASK)
            following = cells[pos] & TILE_MASK
            equal = equal + 1 if step == 0 else 1
            rising = rising + 1 if step == 1 else 1
            falling = falling + 1 if step == -1 else 1
            reach[pos] = equal
            reach[count + pos] = rising
            reach[2 * count + pos] = falling
    return table


def _greedy_path(count: int, reach: Ints) -> tuple[int, bytearray, Ints]:
    """Rare's rule, the longest run at each step, in the form that the parser returns."""
    kinds = bytearray(count)
    lengths = ints(count)
    bits = pos = 0
    while pos < count:
        lengths[pos] = 1
        for kind in range(EQUAL, FALLING + 1):
            if reach[TILE_RULES[kind].row * count + pos] > 1:
                kinds[pos] = kind
                lengths[pos] = min(reach[TILE_RULES[kind].row * count + pos], TILE_RULES[kind].longest)
        bits += TILE_RULES[kinds[pos]].bits
        pos += lengths[pos]
    return bits, kinds, lengths


def _write_tiles(writer: Writer, cells: Ints, kinds: Bytes, lengths: Ints) -> None:
    pos = 0
    with cython.nogil:
        while pos < len(kinds):
            command = kinds[pos]
            writer.bits(command << 10 | cells[pos] & TILE_MASK, 12)
            if command != SINGLE:
                writer.bits(lengths[pos], 6 if command == EQUAL else 4)
            pos += lengths[pos]
        writer.bits(EQUAL << 16, 18)  # a run of no equal tiles ends the stream
