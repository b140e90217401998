"""Plain searches for the smallest Mega Drive streams, which share nothing with the encoders."""

import struct
from functools import reduce
from operator import or_


def kosinski(raw, moduled=False):
    """Every token at every distance, keeping each count of flags modulo 16."""
    if moduled:
        sizes = [kosinski(raw[at : at + 4096]) for at in range(0, len(raw), 4096)]
        return 2 + sum(size + -size % 16 for size in sizes[:-1]) + sizes[-1]
    ways = [{0: 2}] + [{} for _ in raw]
    for pos in range(len(raw)):
        tokens = {(1, 1, 1)}  # length, flags, bytes
        for distance in range(1, min(pos, 8192) + 1):
            length = 0
            while length < min(256, len(raw) - pos) and raw[pos + length] == raw[pos + length - distance]:
                length += 1
                if 2 <= length <= 5 and distance <= 256:
                    tokens.add((length, 4, 1))
                if length >= 3:
                    tokens.add((length, 2, 2 if length <= 9 else 3))
        for length, flags, data in tokens:
            for used, size in ways[pos].items():
                full, left = divmod(used + flags, 16)
                there = ways[pos + length]
                there[left] = min(there.get(left, 1 << 30), size + data + 2 * full)
    return min(size + 3 + 2 * ((used + 2) // 16) for used, size in ways[-1].items())


def enigma_bits(words, width, mask, common):
    """The shortest path over positions and counters; None if there is none. An unused counter is None."""
    value_bits = width + mask.bit_count()
    misfits = ~(mask << 11 | (1 << width) - 1)
    ways = [{None: 0}] + [{} for _ in words]
    for pos, first in enumerate(words):
        for length in range(1, min(16, len(words) - pos) + 1) if ways[pos] else ():
            piece = words[pos : pos + length]
            steps = [step for step in (0, 1, -1) if piece == tuple((first + step * k) & 0xFFFF for k in range(length))]
            prices = [6] * (0 in steps and first == common) + [7 + value_bits] * bool(steps and not first & misfits)
            if length < 16 and not any(word & misfits for word in piece):
                prices.append(7 + length * value_bits)
            there = ways[pos + length]
            for counter, bits in ways[pos].items():
                if prices:
                    there[counter] = min(there.get(counter, 1 << 30), bits + min(prices))
                if 1 in steps and counter in (None, first):
                    after = (first + length) & 0xFFFF
                    there[after] = min(there.get(after, 1 << 30), bits + 6)
    return min(ways[-1].values(), default=None)


def enigma(raw):
    """Every width, every mask of bits that occur, and every word as the common one."""
    words = struct.unpack(f">{len(raw) // 2}H", raw)
    top = reduce(or_, words, 0) >> 11
    found = [
        enigma_bits(words, width, mask, common)
        for width in range(1, 12)
        for mask in range(32)
        if not mask & ~top
        for common in set(words) or {0}
    ]
    return 6 + (min(bits for bits in found if bits is not None) + 7 + 7) // 8
