"""Packs DKC3 tilemaps: minimal among streams whose runs do not carry between fields, or by Rare's rules.

Fields share no state, so each is minimised alone. All may stop after their last non-zero value.
"""

from array import array

import cython

from retropack.codecs.dkc3_tilemap.decoder import MAX_BITS
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.errors import DataError, LimitError
from retropack.core.parser import Rule, cheapest_path
from retropack.core.streams import Writer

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
    flags = [shift for shift in (13, 14, 15) if (anywhere ^ everywhere) >> shift & 1]
    fields = [
        (shift, width, len(cells) if original else _used(cells, ((1 << width) - 1) << shift))
        for shift, width in [(flag, 1) for flag in flags] + [(10, 3)]
    ]
    tile_count = len(cells) if original else _used(cells, 1023)
    reach = _tile_runs(cells, tile_count)
    bits, kinds, lengths = _greedy_path(tile_count, reach) if original else cheapest_path(tile_count, TILE_RULES, reach)
    bits += TILE_END_BITS
    for shift, width, count in fields:
        bits += _field(None, cells, shift, width, count)
    if bits > MAX_BITS:
        excess = (bits - MAX_BITS + 7) // 8
        raise LimitError(
            f"the map packs to {bits:,} bits, {bits - MAX_BITS:,} bits ({excess:,} bytes) over the {MAX_BITS:,} "
            "that the game's bit reader can count; split the map, or pack it as dkc-graphics",
            excess,
        )

    writer = Writer(24 + bits)
    writer.byte(everywhere >> 8 & 0xE0 | (anywhere ^ everywhere) >> 13)
    writer.word(len(cells))
    for shift, width, count in fields:
        _field(writer, cells, shift, width, count)
    _write_tiles(writer, cells, kinds, lengths)
    # Rare's tool flushed a byte even when it had no bit to put in it.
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
    count = len(cells)
    while count and not cells[count - 1] & mask:
        count -= 1
    return count


def _field(writer: Writer | None, cells: Ints, shift: int, width: int, count: int) -> int:
    """Count the bits of a flag or palette field, and write them if there is a writer. Greedy is exact here."""
    mask = (1 << width) - 1
    bits = pos = 0
    with cython.nogil:
        while pos < count:
            value = cells[pos] >> shift & mask
            limit = min(127 >> width, count - pos)
            length = 1
            while length < limit and cells[pos + length] >> shift & mask == value:
                length += 1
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
            writer.bits(128, 8)
    return bits + 8


def _tile_runs(cells: Ints, count: int) -> Ints:
    table = ints(3 * count)
    reach = table
    equal = rising = falling = 0
    following = -2
    with cython.nogil:
        for pos in range(count - 1, -1, -1):
            step = following - (cells[pos] & 1023)
            following = cells[pos] & 1023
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
        for kind in range(1, 4):
            if reach[(kind - 1) * count + pos] > 1:
                kinds[pos] = kind
                lengths[pos] = min(reach[(kind - 1) * count + pos], TILE_RULES[kind].longest)
        bits += TILE_RULES[kinds[pos]].bits
        pos += lengths[pos]
    return bits, kinds, lengths


def _write_tiles(writer: Writer, cells: Ints, kinds: Bytes, lengths: Ints) -> None:
    pos = 0
    with cython.nogil:
        while pos < len(kinds):
            command = kinds[pos]
            writer.bits(command << 10 | cells[pos] & 1023, 12)
            if command:
                writer.bits(lengths[pos], 6 if command == 1 else 4)
            pos += lengths[pos]
        writer.bits(1 << 16, 18)
