"""retropack's own dialect, version 1. It is frozen: see docs/formats/zx-compact.md.

00-7F  skip v, write 1 byte          E0-EF  repeat the byte before the cursor (v&15)+1 times
80-BF  skip v&63, write 2 bytes      F0-FB  skip 64*((v&15)+1)
C0-CF  skip v&15, write 3 bytes      FC n   write n+1 bytes        FE lo hi  skip
D0-DF  write (v&15)+4 bytes          FD n   repeat n+1 times       FF        end
"""

import cython

from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.errors import damaged
from retropack.core.parser import Rule, cheapest_path
from retropack.core.streams import Reader, Writer
from retropack.core.trace import Trace

# The kinds of token, in the order of their opcodes, and the T-states that players/compact.asm spends on each.
ONE, TWO, THREE, RUN, REPEAT, HOP, LONG_RUN, LONG_REPEAT, LONG_SKIP = 0, 1, 2, 3, 4, 5, 6, 7, 8
T_ONE, T_TWO, T_THREE, T_RUN, T_REPEAT, T_HOP = 63, 107, 142, 104, 158, 193
T_LONG_RUN, T_LONG_REPEAT, T_LONG_SKIP, T_END = 199, 241, 231, 166
T_EACH = 21  # a byte of a run or a repeat
T_CARRY = 21  # a short skip into the next 256-byte page
T_ENTRY = 32


def _rules(byte: int) -> tuple[Rule, ...]:
    """Costs in T-states, with `byte` for each byte of the stream.

    Rows 0-3 of the reach table hold the unchanged bytes ahead plus that many, and row 4 the bytes that repeat.
    """
    return (
        Rule(1, 128, 2 * byte + T_ONE, 1),
        Rule(2, 65, 3 * byte + T_TWO, 2),
        Rule(3, 18, 4 * byte + T_THREE, 3),
        Rule(4, 19, byte + T_RUN, bits_each=byte + T_EACH),
        Rule(1, 16, byte + T_REPEAT, 4, T_EACH),
        Rule(64, 64, byte + T_HOP, 0),
        Rule(20, 256, 2 * byte + T_LONG_RUN, bits_each=byte + T_EACH),
        Rule(17, 256, 2 * byte + T_LONG_REPEAT, 4, T_EACH),
        Rule(1, 65535, 3 * byte + T_LONG_SKIP, 0),
        *(Rule(64 * hops, 64 * hops, byte + T_HOP, 0) for hops in range(2, 13)),
    )


SMALLEST = _rules(1 << 14)  # time only breaks ties
# For animations. The smallest stream may rewrite hundreds of unchanged bytes to save one byte, which is slow to play.
BALANCED = _rules(128)


def play(reader: Reader, frame: bytearray, trace: Trace | None) -> int:
    """Draw one delta, and return the T-states that our player takes over it without contention."""
    pos = 0
    time = T_ENTRY + T_END
    with cython.nogil:
        while True:
            start = reader.at
            v = reader.byte()
            skip = count = 0
            repeating = 0xE0 <= v < 0xF0 or v == 0xFD
            if v < 0xD0:
                skip = v if v < 0x80 else v & 63 if v < 0xC0 else v & 15
                count = 1 if v < 0x80 else 2 if v < 0xC0 else 3
                time += T_ONE if v < 0x80 else T_TWO if v < 0xC0 else T_THREE
                time += T_CARRY * ((pos & 255) + skip >> 8)
            elif v < 0xF0:
                count = (v & 15) + (1 if repeating else 4)
                time += (T_REPEAT if repeating else T_RUN) + T_EACH * count
            elif v < 0xFC:
                skip = 64 * ((v & 15) + 1)
                time += T_HOP
            elif v < 0xFE:
                count = reader.byte() + 1
                time += (T_LONG_REPEAT if repeating else T_LONG_RUN) + T_EACH * count
            elif v == 0xFE:
                skip = reader.word()
                time += T_LONG_SKIP
            else:
                break
            if skip + count > len(frame) - pos:
                raise damaged(start, f"opcode {v:02X} at position {pos:,} leaves the {len(frame):,}-byte frame")
            if trace is not None and skip:
                trace.token(8 * start, "skip", pos, skip, -1)
            pos += skip
            if repeating:
                if not pos:
                    raise damaged(start, "a repeat has no byte before it")
                words.fill(frame, pos, frame[pos - 1], count)
                if trace is not None:
                    trace.token(8 * start, "repeat", pos, count, frame[pos - 1])
            elif count:
                words.copy(frame, pos, reader.src, reader.take(count), count)
                if trace is not None:
                    trace.token(8 * start, "run", pos, count, -1)
            pos += count
            reader.done += count
    if trace is not None:
        trace.token(8 * start, "end", pos, 0, -1)
    return time


def encode(raw: Bytes, previous: Bytes, goal: str) -> bytes:
    """Every goal gives the smallest stream, since there is no older encoder for `original` to follow."""
    return encode_by(raw, previous, SMALLEST)


def encode_by(raw: Bytes, previous: Bytes, rules: tuple[Rule, ...]) -> bytes:
    size = len(raw)
    while size and raw[size - 1] == previous[size - 1]:
        size -= 1
    _, kinds, lengths = cheapest_path(size, rules, _reach(raw, previous, size))
    return _write(raw, kinds, lengths)


def _reach(raw: Bytes, previous: Bytes, size: int) -> Ints:
    table = ints(5 * size)
    reach = table
    unchanged = repeated = 0
    with cython.nogil:
        for pos in range(size - 1, -1, -1):
            unchanged = unchanged + 1 if raw[pos] == previous[pos] else 0
            repeated = repeated + 1 if pos and raw[pos] == raw[pos - 1] else 0
            for row in range(4):
                reach[row * size + pos] = unchanged + row
            reach[4 * size + pos] = repeated
    return table


def _write(raw: Bytes, kinds: Bytes, lengths: Ints) -> bytes:
    total = 1
    pos = 0
    while pos < len(kinds):
        kind = kinds[pos]
        total += (3 if kind == LONG_SKIP else 2 if LONG_RUN <= kind <= LONG_REPEAT else 1) + _data(kind, lengths[pos])
        pos += lengths[pos]
    writer = Writer(8 * total)
    pos = 0
    with cython.nogil:
        while pos < len(kinds):
            kind = kinds[pos]
            length = lengths[pos]
            count = _data(kind, length)
            if kind <= THREE:
                writer.byte((0x00 if kind == ONE else 0x80 if kind == TWO else 0xC0) + length - count)
            elif kind <= REPEAT:
                writer.byte(0xD0 + length - 4 if kind == RUN else 0xE0 + length - 1)
            elif LONG_RUN <= kind <= LONG_REPEAT:
                writer.byte(0xFC + kind - LONG_RUN)
                writer.byte(length - 1)
            elif kind == LONG_SKIP:
                writer.byte(0xFE)
                writer.word(length)
            else:
                writer.byte(0xF0 + (length >> 6) - 1)
            pos += length
            writer.block(raw, pos - count, count)
    writer.byte(0xFF)
    return writer.finish()


def _data(kind: int, length: int) -> int:
    """How many bytes of the frame follow the opcode."""
    return kind + 1 if kind <= THREE else length if kind in (RUN, LONG_RUN) else 0
