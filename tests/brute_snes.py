"""The least possible sizes of lc-lz2, lc-lz3, hal and RNC method 2, by trying every token at every place."""

from brute_force import match_length


def _mirror(byte):
    return sum((byte >> bit & 1) << 7 - bit for bit in range(8))


def _agreeing(raw, pos, expected):
    """Every length for which the bytes at `pos` are the expected ones."""
    for length, (byte, wanted) in enumerate(zip(raw[pos:], expected, strict=False), 1):
        if byte != wanted:
            return
        yield length


def _tokens(member, raw, pos):
    """(length, count, bytes of operands) of every token that is right at `pos`."""
    rest = range(len(raw) - pos)
    patterns = [(raw[pos:], None), ([raw[pos]] * len(rest), 1)]
    patterns.append(([0] * len(rest), 0) if member == "lc-lz3" else ([(raw[pos] + k) & 255 for k in rest], 1))
    for source in range(pos):
        operands = 1 if member == "lc-lz3" and pos - source <= 128 else 2
        patterns.append((raw[source:], operands))
        if member != "lc-lz2":
            patterns += [(map(_mirror, raw[source:]), operands), (raw[source::-1], operands)]
    for expected, operands in patterns:
        for length in _agreeing(raw, pos, expected):
            yield length, length, length if operands is None else operands
    for length in _agreeing(raw, pos, raw[pos : pos + 2] * len(rest)):
        if member != "hal":
            yield length, length, 2
        elif length % 2 == 0:
            yield length, length // 2, 2


def snes_lz(member, raw, little_endian=False):
    """For inputs below 32 KiB, where every source is in reach."""
    cost = {len(raw): 1}
    for pos in reversed(range(len(raw))):
        cost[pos] = min(
            (1 if count <= 32 else 2) + operands + cost[pos + length]
            for length, count, operands in _tokens(member, raw, pos)
            if count <= 1024
        )
    return cost[0]


def rnc2(raw, method=2, key=0):
    cost = {len(raw): 13}
    for pos in reversed(range(len(raw))):
        tokens = [(1, 9), *((length, 9 + 8 * length) for length in range(12, min(72, len(raw) - pos) + 1, 4))]
        for distance in range(1, min(pos, 4096) + 1):
            high = (1, 3, 4, 4, 5, 5, 5, 5, *[6] * 8)[(distance - 1) // 256]
            for length in range(2, match_length(raw, pos, distance, 255) + 1):
                if length > 2:
                    tokens.append((length, (4 if length <= 5 else 5 if length <= 8 else 12) + high + 8))
                elif distance <= 256:
                    tokens.append((2, 11))
        cost[pos] = min(bits + cost[pos + length] for length, bits in tokens)
    return 18 + (2 + cost[0] + 7) // 8
