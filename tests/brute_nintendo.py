"""The least sizes of Yaz0, Yay0, MIO0 and BLZ, and the choices of Codemasters, by trying every token everywhere."""

from itertools import takewhile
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


def _codemasters_candidates(raw, pos):
    """(kind, length, distance, bytes), in the order in which ties are settled."""
    length = match_length(raw, pos, 1, 272)
    yield "repeat", length, None, 1 if length <= 16 else 2
    length = 0
    while length < min(256, len(raw) - pos) and raw[pos + length] == (raw[pos - 1] + length + 1) & 255:
        length += 1
    yield "counting run", length, None, 1 if length <= 16 else 2
    reach = {distance: match_length(raw, pos, distance, 259) for distance in range(1, pos + 1)}
    for length in (5, 4, 3, 2):
        for distance in range(length, min(length + 31, 35) + 1):
            if reach.get(distance, 0) >= length:
                yield "short copy", length, distance, 1
    for distance in range(min(pos, 769), 1, -1):
        yield "copy", min(reach[distance], 18), distance, 2
    distance = max(reach, key=reach.get)
    yield "copy", reach[distance], distance, 3 if distance <= 3840 else 4
    for distance in range(min(pos, 256), 0, -1):
        pairs = zip(raw[pos : pos + 18], raw[pos - distance :: -1], strict=False)
        yield "reversed copy", len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))), distance, 2


def codemasters(raw):
    """(position, kind, length, distance) of each token but the literals, by the rules of the original packer."""
    pos = 1
    while pos < len(raw):
        kind, length, distance, size = max(_codemasters_candidates(raw, pos), key=lambda token: token[1] - token[3])
        if length > size:
            yield pos, kind, length, distance
        pos += length if length > size else 1
