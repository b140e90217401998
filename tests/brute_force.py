"""The least possible sizes, by trying every token at every place. Shares nothing with the encoders."""

import struct
from functools import cache
from math import inf


def match_length(raw, pos, distance, limit):
    length = 0
    while length < limit and pos + length < len(raw) and raw[pos + length] == raw[pos + length - distance]:
        length += 1
    return length


def _micro_machines_opcodes(raw, pos, long_counts):
    """(length, bytes) of every opcode but the literal runs that is right at `pos`."""
    for distance in range(1, pos + 1):
        for length in range(2, match_length(raw, pos, distance, 272) + 1):
            if distance == 1:
                yield length, 1 if length <= 16 else 2
            if length <= 5 and length <= distance <= length + 31 and (length, distance) != (5, 36):
                yield length, 1
            if 3 <= length <= 18 and 2 <= distance <= 769:
                yield length, 2
            if 4 <= length <= 259:
                yield length, 3 if distance <= 3840 else 4
        backwards = raw[: pos - distance + 1][::-1][:18] if distance <= 256 else b""
        for length in range(3, len(backwards) + 1):
            if raw[pos : pos + length] == backwards[:length]:
                yield length, 2
    for length in range(1, 257 if long_counts else 17):
        if not pos or pos + length > len(raw) or raw[pos + length - 1] != (raw[pos - 1] + length) & 255:
            break
        yield length, 1 if 2 <= length <= 16 else 2 if long_counts else inf


def micro_machines(raw, long_counts=False):
    """In whole bytes, with the flags left in the control byte, and chaining, as part of the state."""
    flagged = {}  # (pos, flags left) -> bytes to the end when a flag comes next
    opcode = {}  # the same when an opcode comes next
    for pos in range(len(raw), -1, -1):
        opcodes = set(_micro_machines_opcodes(raw, pos, long_counts))
        runs = [(n, 1 if 8 <= n <= 22 else 2 if 30 <= n <= 284 else 4) for n in range(8, len(raw) - pos + 1)]
        for left in range(8):
            opcode[pos, left] = min(
                [1 if pos == len(raw) else inf]
                + [cost + flagged[pos + length, left] for length, cost in opcodes]
                + [cost + length + opcode[pos + length, left] for length, cost in runs]
            )
        for left in range(8):
            after = (left - 1) % 8
            literal = 1 + flagged[pos + 1, after] if pos < len(raw) else inf
            flagged[pos, left] = (left == 0) + min(literal, opcode[pos, after])
    return flagged[0, 0]


def _dkc3_field(values, single, commands):
    cost = [0] * (len(values) + 1)
    for pos in range(len(values) - 1, -1, -1):
        if any(values[pos:]):
            cost[pos] = single + cost[pos + 1]
            for step, longest, bits in commands:
                for n in range(1, min(longest, len(values) - pos) + 1):
                    if values[pos + n - 1] != values[pos] + step * (n - 1):
                        break
                    cost[pos] = min(cost[pos], bits + cost[pos + n])
    return cost[0]


def dkc3_tilemap(raw):
    cells = struct.unpack(f"<{len(raw) // 2}H", raw)
    bits = 0
    for shift in (13, 14, 15):
        values = [cell >> shift & 1 for cell in cells]
        if len(set(values)) > 1:
            bits += 8 + _dkc3_field(values, 2, [(0, 63, 8)])
    bits += 8 + _dkc3_field([cell >> 10 & 7 for cell in cells], 4, [(0, 15, 8)])
    bits += 18 + _dkc3_field([cell & 1023 for cell in cells], 12, [(0, 63, 18), (1, 15, 16), (-1, 15, 16)])
    return 3 + (bits + 7) // 8


def zx_printed(raw, previous=None):
    """Byte by byte. A state is (closing run placed, inside a run, that run began at 0 without a skip)."""
    previous = previous or bytes(len(raw))
    last_change = max((pos + 1 for pos in range(len(raw)) if raw[pos] != previous[pos]), default=0)
    states = {(False, False, False): 1, (False, True, True): 4}
    for pos in range(len(raw) + 1):
        closing = 6144 <= pos < 6400
        for (closed, inside, first), cost in list(states.items()):
            if inside and pos and not (closing and (closed or (first and pos < last_change))):
                after = (closed or closing, False, False)
                states[after] = min(states.get(after, inf), cost)
        if pos == len(raw):
            # A closing run may also go over a byte that another run has written.
            return min(states.get((True, False, False), inf), states.get((False, False, False), inf) + 6)
        following = {}
        for (closed, inside, first), cost in states.items():
            after = (closed, True, first)
            following[after] = min(following.get(after, inf), cost + (1 if inside else 6))
            if not inside and raw[pos] == previous[pos]:
                following[closed, False, False] = cost
        states = following


def zx_prose(raw, dialect, frame_size):
    @cache
    def rest(pos, skipping):
        if pos == len(raw):
            return 0
        ends = range(pos + 1, len(raw) + 1)
        if skipping:
            return min([2 + rest(pos, False)] + [2 + rest(end, False) for end in ends if not any(raw[pos:end])])
        return min(2 + end - pos + rest(end, True) for end in ends)

    for pos in range(len(raw), -1, -1):  # from the end, so that the recursion stays shallow
        rest(pos, True)
    return 1 + min(rest(0, True), rest(0, False))


def _nintendo_lz(raw, nearest, forms):
    """In whole bytes, with the tokens left under the flag byte as part of the state."""
    cost = [[0] * 8 for _ in range(len(raw) + 1)]
    for pos in range(len(raw) - 1, -1, -1):
        reach = max((match_length(raw, pos, d, 65808) for d in range(nearest, min(pos, 4096) + 1)), default=0)
        tokens = [(1, 1)] + [(n, size) for low, high, size in forms for n in range(low, min(high, reach) + 1)]
        for left in range(8):
            cost[pos][left] = (left == 0) + min(size + cost[pos + n][(left - 1) % 8] for n, size in tokens)
    return 4 + cost[0][0]


def lz10(raw, vram_safe=True):
    return _nintendo_lz(raw, 2 if vram_safe else 1, [(3, 18, 2)])


def lz11(raw):
    return _nintendo_lz(raw, 1, [(3, 16, 2), (17, 272, 3), (273, 65808, 4)])


def rle(raw):
    cost = [0] * (len(raw) + 1)
    for pos in range(len(raw) - 1, -1, -1):
        rest = len(raw) - pos
        literals = [1 + n + cost[pos + n] for n in range(1, min(128, rest) + 1)]
        runs = [2 + cost[pos + n] for n in range(3, min(130, rest) + 1) if len(set(raw[pos : pos + n])) == 1]
        cost[pos] = min(literals + runs)
    return 4 + cost[0]
