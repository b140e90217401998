"""The least possible sizes of Yaz0, Yay0, MIO0 and BLZ, by trying every token at every place."""

from math import inf

from brute_force import match_length

YAZ0_FORMS = [(3, 17, 2), (18, 273, 3)]  # shortest, longest, bytes
PLAIN_FORMS = [(3, 18, 2)]


def _least_bytes(raw, nearest, forms, flag_bytes):
    """For each k, the fewest bytes that make raw[:k]. The flags used of the last word are part of the state."""
    cost = [[inf] * (8 * flag_bytes) for _ in range(len(raw) + 1)]
    cost[0][0] = 0
    for pos in range(len(raw)):
        reach = max((match_length(raw, pos, d, 273) for d in range(nearest, pos + 1)), default=0)
        tokens = [(1, 1)] + [(n, size) for low, high, size in forms for n in range(low, min(high, reach) + 1)]
        for used, before in enumerate(cost[pos]):
            after = (used + 1) % (8 * flag_bytes)
            for n, size in tokens:
                cost[pos + n][after] = min(cost[pos + n][after], before + size + (0 if used else flag_bytes))
    return [min(row) for row in cost]


def yaz0(raw, alignment=0):
    return 16 + _least_bytes(raw, 1, YAZ0_FORMS, 1)[-1]


def yay0(raw):
    return 16 + _least_bytes(raw, 1, YAZ0_FORMS, 4)[-1]


def mio0(raw):
    return 16 + _least_bytes(raw, 1, PLAIN_FORMS, 4)[-1]


def blz(raw, prefix=0):
    """Over every cut, whether it is safe or not."""
    bodies = _least_bytes(raw[prefix:][::-1], 3, PLAIN_FORMS, 1)
    size = min((len(raw) - k + body + 3) // 4 * 4 + 8 for k, body in enumerate(bodies))
    return size if size < len(raw) else len(raw) + 4
