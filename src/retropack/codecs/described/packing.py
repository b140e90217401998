"""Packs data in a described format: the spellings become the shared parser's rules, and its path is written."""

from array import array
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from retropack.codecs.described.description import Description
from retropack.codecs.described.encoder import Speller, Units, tally, write_path
from retropack.codecs.described.spelling import Spelling, spellings
from retropack.codecs.described.tokens import DISTANCE, FLAGS, POSITION, RUN, pieces
from retropack.core.buffers import Bytes, Ints, ints
from retropack.core.errors import DataError, OptionError
from retropack.core.matches import Window, find_matches
from retropack.core.parser import Rule, cheapest_path
from retropack.core.streams import BYTE_FLAGS, Writer
from retropack.core.word_parser import Whole, smallest_path


class Row(NamedTuple):
    """A row of the parser's reach table, which the spellings with the same operands share."""

    speller: Speller
    window: Window | None  # for copies: all their distances, and any holes between them
    has_holes: bool
    never_last: bool


class Plan:
    """All that packing needs and that does not depend on the data. Rows of copies come first."""

    def __init__(self, description: Description) -> None:
        self.description = description
        self.spellings, end = spellings(description)
        if description.has_end and end is None:
            raise OptionError("tokens: the end mark cannot be written, since an earlier token takes its bits")
        self.end = end
        groups: dict[object, list[Spelling]] = {}
        for spelling in sorted(self.spellings, key=lambda spelling: spelling.token.kind < DISTANCE):
            if not self._fits_anywhere(spelling):
                groups.setdefault(self._row_key(spelling), []).append(spelling)
        self.rows = [self._row(group) for group in groups.values()]
        numbers = {key: row for row, key in enumerate(groups)}
        self.rules, self.whole, self.spellers = [], [], []
        for spelling in self.spellings:
            token = spelling.token
            row = -1 if self._fits_anywhere(spelling) else numbers[self._row_key(spelling)]
            self.rules.append(Rule(spelling.lengths.low, spelling.lengths.high, token.head, row, token.each))
            flags = token.sources[: token.head].count(FLAGS)
            self.whole.append(Whole((token.head - flags) // 8, 0 if token.sources[-1] == FLAGS else token.each // 8))
            self.spellers.append(self.speller(spelling, row))

    def speller(self, spelling: Spelling, row: int) -> Speller:
        token = spelling.token
        speller = Speller(token.kind, row, token.ring, token.each, array("q", chain(*spelling.operands)))
        low, _, field, sign = spelling.lengths
        fields = (
            array("q", chain(*pieces(at, len(token.bits))[::-1])) for at in (token.length_bits, token.operand_bits)
        )
        speller.set_fields(int(spelling.bits, 2), field - sign * low, sign, *fields)
        steps = [
            (
                self.description.cursors[token.sources[start]],
                token.sources[start] == FLAGS,
                len(token.bits) - stop,
                stop - start,
            )
            for start, stop in token.steps(token.head, len(token.bits))
        ]
        head = len(token.steps(token.head, token.head))
        speller.set_steps(array("q", chain(*steps)), head, self.description.flags.low_first)
        return speller

    def _never_last(self, spelling: Spelling) -> bool:
        """A stream that ends with its input must end with a token that takes a byte of it."""
        by_input = not self.description.counted and not self.description.needs_size
        return by_input and set(spelling.token.sources) == {FLAGS}

    def _fits_anywhere(self, spelling: Spelling) -> bool:
        token = spelling.token
        any_value = token.kind < DISTANCE and spelling.operands[0][:2] == (0, 256**self.description.unit - 1)
        return any_value and (token.kind == RUN or spelling.lengths.high == 1) and not self._never_last(spelling)

    def _row_key(self, spelling: Spelling) -> object:
        token = spelling.token
        return (
            token.kind,
            token.ring,
            token.each,
            tuple(span[:2] for span in spelling.operands),
            self._never_last(spelling),
        )

    def _row(self, group: list[Spelling]) -> Row:
        token, _, _, operands = group[0]
        longest = max(spelling.lengths.high for spelling in group)
        has_holes = any(before.high + 1 < after.low for before, after in pairwise(operands))
        window = Window(operands[0].low, operands[-1].high, longest) if token.kind == DISTANCE else None
        if token.kind == POSITION:
            window = Window(1, token.ring, longest)
            has_holes = has_holes or operands[-1].high - operands[0].low + 1 < token.ring
        return Row(self.speller(group[0], -1), window, has_holes, self._never_last(group[0]))


plan_of = lru_cache(maxsize=64)(Plan)


def encode(description: Description, raw: Bytes, goal: str) -> bytes:
    plan = plan_of(description)
    size = len(raw)
    if spare := size % description.unit:
        if description.has_end or "size" not in description.header.numbers:
            raise DataError(
                f"the input is {size:,} bytes, and the format holds units of {description.unit}", size - spare
            )
        raw = bytes(raw) + bytes(description.unit - spare)  # the size in the header cuts these off
    units = Units(raw, description.unit, description.fill, description.fill_size, description.fill_whole)
    reach, distances = _reach(plan, raw, units)
    if not any(rule.row < 0 and rule.shortest == 1 for rule in plan.rules):
        stuck = description.unit * units.first_stuck(array("q", chain(*plan.rules)), reach)
        if stuck < size:
            raise DataError(f"no token can spell the byte 0x{raw[stuck]:02X} at 0x{stuck:X}", stuck)
    if not size:
        kinds, lengths = bytearray(), ints(0)
    elif goal == "fast" or description.all_flags:
        _, kinds, lengths = cheapest_path(units.size, plan.rules, reach)
    else:
        fixed = plan.end.token.sources.count(FLAGS) if plan.end else 0
        _, kinds, lengths = smallest_path(units.size, plan.rules, reach, plan.whole, description.flags, fixed)
    return _stream(plan, units, size, kinds, lengths, distances)


def _reach(plan: Plan, raw: Bytes, units: Units) -> tuple[Ints, Ints]:
    """How long each row's tokens can be at each position, and for copies, from how far back."""
    windows = [row.window for row in plan.rows if row.window]
    spare = len(plan.rows) - len(windows)
    if not windows or not units.size:
        reach, distances = ints(units.size * spare), ints(0)
    elif plan.description.unit == 1:
        reach, distances = find_matches(raw, windows, spare)
    else:
        stride = plan.description.unit + 1
        wide = [Window(*(stride * min(number, units.size) for number in window)) for window in windows]
        reach, distances = (units.narrowed(table, spare) for table in find_matches(units.marked(), wide))
    for number, (speller, window, has_holes, never_last) in enumerate(plan.rows):
        start = number * units.size
        if window:
            units.reach_fill(*window, start, reach, distances)
            if has_holes:
                units.avoid_holes(speller, start, reach, distances)
        else:
            units.reach_values(speller, start, reach)
        if never_last:
            units.stop_short(start, reach)
    return reach, distances


def _stream(plan: Plan, units: Units, size: int, kinds: bytearray, lengths: Ints, distances: Ints) -> bytes:
    description = plan.description
    cursors = description.cursors
    used = list(zip(plan.spellings, *tally(kinds, lengths, len(plan.rules)), strict=True))
    if plan.end:
        used.append((plan.end, 1, 0))
    bits = [0] * 4
    for (token, *_), count, covered in used:
        for source, cursor in cursors.items():
            bits[cursor] += count * token.sources[: token.head].count(source)
        bits[cursors[token.sources[-1]]] += covered * token.each
    writers = [Writer(count, description.flags if k == cursors[FLAGS] else BYTE_FLAGS) for k, count in enumerate(bits)]
    write_path(units, plan.spellers, kinds, lengths, distances, writers)
    if plan.end:
        plan.speller(plan.end, -1).write(writers, 0, 0)
    parts = [writer.finish() for writer in writers]
    values = {source: description.header.size + sum(map(len, parts[:k])) for source, k in cursors.items()}
    values |= {"size": size, "packed": description.header.size + sum(map(len, parts))}
    return b"".join([description.header.write(values), *parts])
