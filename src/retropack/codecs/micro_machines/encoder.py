"""Packs Micro Machines streams, exactly minimal or as Codemasters did.

The size in bytes rises with the size in bits, so the shortest path in bits is the smallest stream.
"""

from array import array

import cython

from retropack.codecs.micro_machines.finders import find_copies, find_reversed, find_short, find_steps
from retropack.codecs.micro_machines.original import Chooser
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.matches import Window
from retropack.core.parser import Rule, cheapest_path
from retropack.core.streams import Writer

# The rows of the reach table. The first three come from the match finder.
NEAR, MIDDLE, FAR, REVERSED, REPEAT, COUNTING, SHORT_2, SHORT_3, SHORT_4, SHORT_5 = range(10)
WINDOWS = (Window(2, 769, 18), Window(1, 3840, 259), Window(1, 65536, 259))

LITERAL = 0x100  # no opcode
FLAG = 1
END_BITS = FLAG + 8
# Each kind of token: its lowest opcode, and its rule. A literal run has no flag of its own to pay for, since
# the opcode after it goes without one.
TOKENS = (
    (LITERAL, Rule(1, 1, FLAG + 8)),
    (0x80, Rule(2, 2, FLAG + 8, SHORT_2)),
    (0xA0, Rule(3, 3, FLAG + 8, SHORT_3)),
    (0xC0, Rule(4, 4, FLAG + 8, SHORT_4)),
    (0xE0, Rule(5, 5, FLAG + 8, SHORT_5)),
    (0x10, Rule(2, 16, FLAG + 8, REPEAT)),
    (0x1F, Rule(17, 272, FLAG + 16, REPEAT)),
    (0x20, Rule(3, 18, FLAG + 16, NEAR)),
    (0x50, Rule(4, 259, FLAG + 24, MIDDLE)),
    (0x5F, Rule(4, 259, FLAG + 32, FAR)),
    (0x60, Rule(3, 18, FLAG + 16, REVERSED)),
    (0x00, Rule(8, 22, 8, bits_each=8)),
    (0x0F, Rule(30, 284, 16, bits_each=8)),
    (0x0F, Rule(285, 65535, 32, bits_each=8)),
    (0x70, Rule(2, 16, FLAG + 8, COUNTING)),
    (0x7F, Rule(17, 256, FLAG + 16, COUNTING)),  # last, so that it can be left out
)
OPCODES = array("i", [opcode for opcode, _ in TOKENS])
RULES = [rule for _, rule in TOKENS]
BITS = array("i", [rule.bits for rule in RULES])
KIND_OF_OPCODE = array("i", [OPCODES.index(opcode) if opcode in OPCODES else 0 for opcode in range(256)])
ROWS = array("i", [rule.row for rule in RULES])


def encode(raw: Bytes, goal: str, long_counts: bool) -> bytes:
    if goal == "original":
        return _encode_original(raw)
    size = len(raw)
    reach, distances = find_copies(raw, WINDOWS, spare_rows=7)
    find_reversed(raw, REVERSED * size, reach, distances)
    find_steps(raw, 0, REPEAT * size, reach)
    find_steps(raw, 1, COUNTING * size, reach)
    find_short(raw, SHORT_2 * size, reach, distances)
    bits, kinds, lengths = cheapest_path(size, RULES if long_counts else RULES[: len(RULES) - 1], reach)
    writer = Writer(bits + END_BITS)
    _write(writer, raw, kinds, lengths, distances, OPCODES, ROWS)
    return writer.finish()


def _encode_original(raw: Bytes) -> bytes:
    size = len(raw)
    tables = [ints(size) for _ in range(3)]
    opcodes, lengths, distances = tables
    Chooser(raw).choose_all(*tables)
    kinds = bytearray(size)
    kind_of, costs = KIND_OF_OPCODE, BITS
    bits = END_BITS
    pos = 0
    with cython.nogil:
        while pos < size:
            if lengths[pos]:
                kinds[pos] = kind_of[opcodes[pos]]
                bits += costs[kinds[pos]]
                pos += lengths[pos]
                continue
            end = pos
            while end < size and not lengths[end]:
                end += 1
            # A stretch of literals is one run, after as many single ones as it takes to give a length that a run has.
            run = min(end - pos, 65535)
            run = 0 if run < 8 else 22 if 22 < run < 30 else run
            for at in range(pos, end - run):
                lengths[at] = 1
            bits += 9 * (end - pos - run)
            if run:
                kinds[end - run] = kind_of[0x00]
                lengths[end - run] = run
                bits += 8 * run + (8 if run <= 22 else 16 if run <= 284 else 32)
            pos = end
    writer = Writer(bits)
    _write(writer, raw, kinds, lengths, distances, OPCODES, ints(len(RULES)))
    return writer.finish()


def _write(writer: Writer, raw: Bytes, kinds: Bytes, lengths: Ints, distances: Ints, opcodes: Ints, rows: Ints) -> None:
    size = len(raw)
    pos = 0
    with cython.nogil:
        while True:
            start = pos
            singles = 0
            while pos < size and (opcodes[kinds[pos]] < 0x10 or opcodes[kinds[pos]] > 0xFF):
                singles += lengths[pos] == 1
                pos += lengths[pos]
            # A single literal cannot follow a run, so in each stretch of literals the singles go first.
            for at in range(start, start + singles):
                writer.bits(0, 1)
                writer.byte(raw[at])
            writer.bits(1, 1)
            at = start + singles
            while start < pos:
                if lengths[start] > 1:
                    _write_run(writer, raw, at, lengths[start])
                    at += lengths[start]
                start += lengths[start]
            if pos == size:
                break
            kind = kinds[pos]
            _write_opcode(writer, opcodes[kind], lengths[pos], distances[rows[kind] * size + pos])
            pos += lengths[pos]
        writer.byte(0xFF)


def _write_run(writer: Writer, raw: Bytes, at: int, length: int) -> int:
    if length <= 22:
        writer.byte(length - 8)
    elif length <= 284:
        writer.word(0x0F | (length - 30) << 8)
    else:
        writer.word(0xFF0F)
        writer.word(length)
    return writer.block(raw, at, length)


def _write_opcode(writer: Writer, opcode: int, length: int, distance: int) -> int:
    if opcode >= 0x80:
        writer.byte(opcode + distance - length)
    elif opcode == 0x10 or opcode == 0x70:
        writer.byte(opcode + length - 2)
    elif opcode == 0x1F or opcode == 0x7F:
        writer.byte(opcode)
        writer.byte(length - 17)
    elif opcode == 0x20:
        writer.byte(opcode + ((distance - 2) >> 8 << 4) + length - 3)
        writer.byte(distance - 2)
    elif opcode == 0x60:
        writer.byte(opcode + length - 3)
        writer.byte(distance - 1)
    else:
        if opcode == 0x5F:
            writer.byte(opcode)
            opcode = 0
        writer.byte(opcode + ((distance - 1) >> 8))
        writer.byte(distance - 1)
        writer.byte(length - 4)
    return 0
