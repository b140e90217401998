"""The `code` dialect: a delta as Z80 code that stores the changed bytes at their addresses.

A delta is a 16-bit length, then that many bytes of code ending in RET. Neighbouring bytes are stored two at a
time from HL and the rest from A, grouped by value so that each value is loaded once.
"""

from collections import defaultdict
from collections.abc import Callable

from retropack.codecs.zx_delta.runs import changed_runs
from retropack.core.buffers import Bytes
from retropack.core.errors import cut_short, damaged, too_large

LD_A, LD_H, LD_L, LD_HL, STORE_A, STORE_HL, XOR_A, RET = 0x3E, 0x26, 0x2E, 0x21, 0x32, 0x22, 0xAF, 0xC9
# Opcode: the bytes of its operand, and its T-states.
SHAPES = {LD_A: (1, 7), LD_H: (1, 7), LD_L: (1, 7), LD_HL: (2, 10), STORE_A: (2, 13), STORE_HL: (2, 16)}
# One byte and 4 T-states each, where LD A takes two and 7.
STEPS: dict[int, Callable[[int], int]] = {
    0x3C: lambda a: a + 1 & 255,  # INC A
    0x3D: lambda a: a - 1 & 255,  # DEC A
    0x07: lambda a: a << 1 & 255 | a >> 7,  # RLCA
    0x0F: lambda a: a << 7 & 255 | a >> 1,  # RRCA
    0x87: lambda a: a << 1 & 255,  # ADD A,A
    0x2F: lambda a: a ^ 255,  # CPL
}
NEIGHBOURS = [[(step(a), opcode) for opcode, step in STEPS.items()] for a in range(256)]
PLAYER_T_STATES = 86  # players/code.asm


def encode(raw: bytes, previous: bytes, screen: int) -> bytes:
    singles = defaultdict(list)
    pairs = defaultdict(list)
    edges = changed_runs(raw, previous, 0)
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for pos in range(start, end - 1, 2):
            pairs[raw[pos], raw[pos + 1]].append(screen + pos)
        if end - start & 1:
            singles[raw[end - 1]].append(screen + end - 1)
    code = _store_pairs(pairs) + _store_singles(singles) + bytes((RET,))
    if len(code) > 0xFFFF:
        raise too_large("a frame's code", len(code), 0xFFFF, "use another dialect")
    return len(code).to_bytes(2, "little") + code


def _stores(opcode: int, addresses: list[int]) -> bytes:
    return b"".join(bytes((opcode, address & 255, address >> 8)) for address in addresses)


def _store_pairs(pairs: dict[tuple[int, int], list[int]]) -> bytes:
    """Where it can, the next pair shares a byte with the last, so that only one register is loaded."""
    highs: dict[int, dict[int, None]] = defaultdict(dict)
    lows: dict[int, dict[int, None]] = defaultdict(dict)
    for low, high in pairs:
        highs[low][high] = lows[high][low] = None
    code = bytearray()
    low = high = -1
    while pairs:
        if highs[low]:
            high = next(iter(highs[low]))
            code += bytes((LD_H, high))
        elif lows[high]:
            low = next(iter(lows[high]))
            code += bytes((LD_L, low))
        else:
            low, high = next(iter(pairs))
            code += bytes((LD_HL, low, high))
        del highs[low][high], lows[high][low]
        code += _stores(STORE_HL, pairs.pop((low, high)))
    return bytes(code)


def _store_singles(singles: dict[int, list[int]]) -> bytes:
    """Where it can, the next value is one step from the last."""
    code = bytearray()
    steps: list[tuple[int, int]] = []
    while singles:
        for value, opcode in (*steps, (0, XOR_A)):
            if value in singles:
                code.append(opcode)
                break
        else:
            value = min(singles)
            code += bytes((LD_A, value))
        code += _stores(STORE_A, singles.pop(value))
        steps = NEIGHBOURS[value]
    return bytes(code)


def play(src: Bytes, offset: int, frame: bytearray, screen: int) -> tuple[int, int]:
    """Run one delta on `frame`, which lies at address `screen`. Returns the offset after it and its T-states."""
    end = offset + 2 + int.from_bytes(src[offset : offset + 2], "little")
    if end > len(src):
        raise cut_short(len(src), "a frame's code")
    if end == offset + 2 or src[end - 1] != RET:
        raise damaged(offset, "a frame's code does not end in RET")
    a = low = high = 0
    time = PLAYER_T_STATES + 10
    at = offset + 2
    while at < end - 1:
        opcode = src[at]
        size, t_states = SHAPES.get(opcode, (0, 4))
        if at + 1 + size >= end:
            raise damaged(at, "an instruction runs past the end of its frame")
        operand = int.from_bytes(src[at + 1 : at + 1 + size], "little")
        if opcode in (STORE_A, STORE_HL):
            values = (a,) if opcode == STORE_A else (low, high)
            if not 0 <= operand - screen <= len(frame) - len(values):
                raise damaged(at, f"a store to 0x{operand:04X} is outside the screen at 0x{screen:04X}")
            frame[operand - screen : operand - screen + len(values)] = values
        elif opcode == LD_HL:
            high, low = divmod(operand, 256)
        elif opcode == LD_H:
            high = operand
        elif opcode == LD_L:
            low = operand
        elif opcode in (LD_A, XOR_A):
            a = operand
        elif opcode in STEPS:
            a = STEPS[opcode](a)
        else:
            raise damaged(at, f"opcode {opcode:02X} is none that the code dialect uses")
        time += t_states
        at += 1 + size
    return end, time
