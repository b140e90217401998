"""The hot loops of packing a described format: how far each kind of token reaches, and writing the chosen ones."""

from retropack.codecs.described import tokens
from retropack.core import words
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.streams import Writer

RUN, DISTANCE = tokens.RUN, tokens.DISTANCE


class Speller:
    """Writes one spelling. `spans` has the four numbers of each `spelling.Span` of its operands."""

    def __init__(self, kind: int, row: int, ring: int, each: int, spans: Ints) -> None:
        self.kind = kind
        self.row = row
        self.ring = ring
        self.each = each
        self.spans = spans

    def set_fields(self, bits: int, base: int, sign: int, length_pieces: Ints, operand_pieces: Ints) -> None:
        """The field of a length is base + sign * length. Pieces are a shift and a width, the lowest first."""
        self.bits = bits
        self.base = base
        self.sign = sign
        self.length_pieces = length_pieces
        self.operand_pieces = operand_pieces

    def set_steps(self, steps: Ints, head: int, low_first: bool) -> None:
        """A step is a writer, whether it is flags, a shift and a count. Those from `head` on are a run's literal."""
        self.steps = steps
        self.head = head
        self.low_first = low_first

    def field_of(self, operand: int) -> int:
        """The field that spells a value, distance or position, or -1."""
        low, high = 0, len(self.spans) >> 2
        while low < high:
            middle = low + high >> 1
            if operand < self.spans[4 * middle]:
                high = middle
            elif operand > self.spans[4 * middle + 1]:
                low = middle + 1
            else:
                return self.spans[4 * middle + 2] + self.spans[4 * middle + 3] * (operand - self.spans[4 * middle])
        return -1

    def turned(self, pos: int, operand: int) -> int:
        """The operand for a distance, which is also the distance for an operand, or 0 for the whole ring."""
        return pos - operand & self.ring - 1 if self.ring else operand

    def write(self, writers: list[Writer], length: int, operand: int) -> int:
        code = _spread(self.length_pieces, self.base + self.sign * length)
        return self.put(writers, self.bits | code | _spread(self.operand_pieces, self.field_of(operand)), 0)

    def put(self, writers: list[Writer], code: int, first: int) -> int:
        for step in range(4 * first, len(self.steps), 4):
            writer = writers[self.steps[step]]
            value = code >> self.steps[step + 2] & 0xFFFF
            count = self.steps[step + 3]
            if not self.steps[step + 1]:
                writer.byte(value)
            elif self.low_first:  # even so, a field starts with its highest bit
                for k in range(count):
                    writer.bits(value >> count - 1 - k, 1)
            else:
                writer.bits(value, count)
        return 0


def _spread(pieces: Ints, field: int) -> int:
    code = 0
    for k in range(0, len(pieces), 2):
        code |= words.shift_left(field & words.shift_left(1, pieces[k + 1]) - 1, pieces[k])
        field >>= pieces[k + 1]
    return code


class Units:
    """The raw data, in which positions and lengths count units. `start` is where a row starts in its table."""

    def __init__(self, raw: Bytes, unit: int, fill: int, fill_size: int, fill_whole: bool) -> None:
        self.raw = raw
        self.unit = unit
        self.size = len(raw) // unit
        self.fill_size = fill_size
        self.fill_whole = fill_whole
        self.fills = ints(self.size + 1 if fill_size else 0)  # how many units of fill there are from each position on
        self._count_fills(fill)

    def _count_fills(self, fill: int) -> None:
        wanted = int.from_bytes(bytes([fill]) * self.unit, "big")
        for pos in range(len(self.fills) - 2, -1, -1):
            if self.value(pos) == wanted:
                self.fills[pos] = self.fills[pos + 1] + 1

    def value(self, pos: int) -> int:
        value = 0
        for at in range(pos * self.unit, (pos + 1) * self.unit):
            value = value << 8 | self.raw[at]
        return value

    def marked(self) -> bytearray:
        """Each unit in one more byte, seven bits to each. Only the first has its top bit set, so matches align."""
        stride = self.unit + 1
        result = bytearray(self.size * stride)
        out = result
        for pos in range(self.size):
            value = self.value(pos)
            for k in range(stride):
                out[pos * stride + k] = value >> 7 * k & 127 | (0 if k else 128)
        return result

    def narrowed(self, table: Ints, spare_rows: int) -> Ints:
        """A table of the matches in `marked`, in units."""
        stride = self.unit + 1
        result = ints(len(table) // stride + spare_rows * self.size)
        out = result
        for pos in range(len(table) // stride):
            out[pos] = table[pos * stride] // stride
        return result

    def match(self, pos: int, distance: int, most: int) -> int:
        """The length of a copy, up to `most`, which does not pass the end."""
        known = 0
        if distance > pos:
            if distance > pos + self.fill_size:
                return 0
            known = self.fills[pos]
            there = self.size if self.fill_whole else distance - pos + self.fills[0]  # the fill at the source
            if known != there or known >= most:
                return min(known, there, most)
        unit = self.unit
        return (
            words.common_length(self.raw, pos * unit, self.raw, (pos - distance) * unit, known * unit, most * unit)
            // unit
        )

    def reach_fill(self, nearest: int, farthest: int, longest: int, start: int, reach: Ints, distances: Ints) -> None:
        """Add copies that start before the output. The best has the most fill, or just as much as the data has."""
        for pos in range(min(self.size, farthest) if self.fill_size else 0):
            for k in range(2):
                distance = min(farthest, pos + (self.fill_size if k else self.fills[pos] - self.fills[0]))
                if distance > pos and distance >= nearest:
                    length = self.match(pos, distance, min(longest, self.size - pos))
                    if length > reach[start + pos]:
                        reach[start + pos] = length
                        distances[start + pos] = distance

    def avoid_holes(self, speller: Speller, start: int, reach: Ints, distances: Ints) -> None:
        """Where the longest match has a distance that the token cannot spell, try each one that it can."""
        chosen = 0
        for pos in range(self.size):
            most = reach[start + pos]
            if not most or speller.field_of(speller.turned(pos, distances[start + pos])) >= 0:
                continue
            best = self.match(pos, chosen, most) if chosen and speller.field_of(speller.turned(pos, chosen)) >= 0 else 0
            for span in range(0, len(speller.spans), 4):
                operand = speller.spans[span]
                while operand <= speller.spans[span + 1] and best < most:
                    distance = speller.turned(pos, operand) or speller.ring
                    length = self.match(pos, distance, most)
                    if length > best:
                        best, chosen = length, distance
                    operand += 1
            reach[start + pos] = best
            distances[start + pos] = chosen

    def reach_values(self, speller: Speller, start: int, reach: Ints) -> None:
        """For a repeated value or a run of literals. Only a run's first literal can be claimed by another token."""
        length = 0
        after = -1
        for pos in range(self.size - 1, -1, -1):
            value = self.value(pos)
            if speller.kind == RUN:
                length = 0 if value >> speller.each else length + 1
            else:
                length = length + 1 if value == after else 1
            after = value
            reach[start + pos] = length if speller.field_of(value) >= 0 else 0

    def stop_short(self, start: int, reach: Ints) -> None:
        for pos in range(self.size):
            reach[start + pos] = min(reach[start + pos], self.size - pos - 1)

    def first_stuck(self, rules: Ints, reach: Ints) -> int:
        """The furthest position that tokens lead to. `rules` has the five numbers of each `Rule`."""
        changes = ints(self.size + 2)  # in the count of the ways to land at a position
        changes[0], changes[1] = 1, -1
        ways = furthest = 0
        for pos in range(self.size + 1):
            ways += changes[pos]
            if ways:
                furthest = pos
                for rule in range(0, len(rules) if pos < self.size else 0, 5):
                    longest = min(rules[rule + 1], self.size - pos)
                    if rules[rule + 3] >= 0:
                        longest = min(longest, reach[rules[rule + 3] * self.size + pos])
                    if longest >= rules[rule]:
                        changes[pos + rules[rule]] += 1
                        changes[pos + longest + 1] -= 1
        return furthest


def tally(kinds: bytearray, lengths: Ints, count: int) -> tuple[Ints, Ints]:
    """For each rule, how often a path uses it, and for how many units."""
    result = ints(count), ints(count)
    uses, covered = result
    pos = 0
    while pos < len(kinds):
        uses[kinds[pos]] += 1
        covered[kinds[pos]] += lengths[pos]
        pos += lengths[pos]
    return result


def write_path(
    units: Units, spellers: list[Speller], kinds: bytearray, lengths: Ints, distances: Ints, writers: list[Writer]
) -> None:
    pos = 0
    while pos < units.size:
        speller = spellers[kinds[pos]]
        length = lengths[pos]
        if speller.kind >= DISTANCE:
            speller.write(writers, length, speller.turned(pos, distances[speller.row * units.size + pos]))
        else:
            speller.write(writers, length, units.value(pos))
            for k in range(1, length if speller.kind == RUN else 0):
                speller.put(writers, units.value(pos + k), speller.head)
        pos += length
