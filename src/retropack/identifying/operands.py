"""Works out where each kind of copy reads from, once the place and the length of every token are known."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, groupby, product, takewhile
from typing import NamedTuple

from retropack.codecs.described.tokens import DISTANCE, POSITION, VALUE
from retropack.identifying.seeds import spread
from retropack.identifying.shapes import COPY, Guess, Shape, Source
from retropack.identifying.walking import Step

SAMPLES = 32
MOST_SOURCES = 24
MATCH = 8  # what a sample that agrees is worth, against an operand's cost


class Operand(NamedTuple):
    """base + sign * field, as a distance, a repeated value, or a place in a ring that starts with the dump.

    `bits` are the numbers of the field's bits in the code, its highest first.
    """

    kind: int
    bits: tuple[int, ...]
    sign: int
    base: int
    cost: float = 0

    @property
    def formula(self) -> tuple[int, int, int, int]:
        return self.kind, len(self.bits), self.sign, self.base

    def distance(self, step: Step, unit: int) -> int:
        """In bytes."""
        value = self.base + self.sign * field(step.code, self.bits)
        if self.kind == POSITION:
            value = (step.pos // unit - value - 1) % (1 << len(self.bits)) + 1
        return value * unit

    def agrees(self, dump: bytes, step: Step, unit: int) -> bool:
        piece = dump[step.pos : step.pos + step.length]
        if self.kind == VALUE:
            return piece.count(self.base + field(step.code, self.bits)) == len(piece)
        source = step.pos - self.distance(step, unit)
        return 0 <= source < step.pos and dump.startswith(piece, source)


def field(code: int, bits: tuple[int, ...]) -> int:
    value = 0
    for shift, width in _pieces(bits):
        value = value << width | code >> shift & (1 << width) - 1
    return value


@lru_cache(maxsize=1024)
def _pieces(bits: tuple[int, ...]) -> list[tuple[int, int]]:
    runs = ([bit for _, bit in run] for _, run in groupby(enumerate(bits), sum))
    return [(run[-1], len(run)) for run in runs]


def solve(dump: bytes, guess: Guess, steps: Sequence[Step]) -> dict[int, Operand]:
    """The operand that suits the most tokens of each shape of copy. Rarer shapes lean towards the commoner ones."""
    uses: dict[int, list[Step]] = {}
    # A walk may go on past the stream's end while the dump repeats one byte, so those tokens are a last resort.
    walked = dump[: steps[-1].pos + steps[-1].length] if steps else b""
    doubted = len(walked.rstrip(walked[-1:]))
    for step in steps:
        if guess.shapes[step.shape].kind == COPY and (step.pos <= doubted or len(uses.get(step.shape, ())) < 8):
            uses.setdefault(step.shape, []).append(step)
    solved: dict[int, Operand] = {}
    first = steps[0].pos if steps else 0
    for number in sorted(uses, key=lambda number: -len(uses[number])):
        shape = guess.shapes[number]
        samples = _samples(shape, uses[number])
        candidates = _candidates(dump, shape, guess.unit, samples, list(solved.values()))
        solved[number] = _best(dump, first, guess.unit, samples, sorted(candidates, key=lambda operand: operand.cost))
    return solved


def sources(dump: bytes, guess: Guess, steps: Sequence[Step]) -> tuple[Source, ...]:
    """The operands that enough copies bear out, in the form that a walker takes."""
    found = []
    for number, operand in solve(dump, guess, steps).items():
        uses = spread([step for step in steps if step.shape == number], SAMPLES)
        right = {step.code for step in uses if operand.agrees(dump, step, guess.unit)}
        pieces = _pieces(operand.bits)
        if operand.kind != VALUE and len(pieces) <= 3 and len(right) >= max(3, len({each.code for each in uses}) // 2):
            ring = (operand.kind == POSITION) << len(operand.bits)
            found.append(Source(guess.shapes[number].size, ring, operand.sign, operand.base, *chain(*pieces)))
    return tuple(found)


def _samples(shape: Shape, steps: list[Step]) -> list[Step]:
    """Some from all over, and for each bit of the operand the first and the last that differ from those."""
    samples = spread(steps, SAMPLES)
    for bit in _bits(shape.operand_mask):
        values = {step.code >> bit & 1 for step in samples}
        if len(values) == 1:
            others = [step for step in steps if step.code >> bit & 1 not in values]
            samples += others[:1] + others[1:][-1:]
    return samples[::-1]  # the first ones may read from a fill


def _best(dump: bytes, first: int, unit: int, samples: list[Step], candidates: list[Operand]) -> Operand:
    best, least = candidates[0], float("inf")
    for operand in candidates:
        loss = operand.cost
        for step in samples:
            if loss >= least:
                break
            if not operand.agrees(dump, step, unit):
                loss += MATCH * (0.6 if _may_be_fill(dump, step, operand, unit, first) else 1)
            elif operand.kind != VALUE and operand.distance(step, unit) > step.pos - first:
                loss += 2  # it needs a fill, though the dump has the same bytes before the data
        if loss < least:
            best, least = operand, loss
    return best


def _may_be_fill(dump: bytes, step: Step, operand: Operand, unit: int, first: int) -> bool:
    if operand.kind == VALUE:
        return False
    reach = operand.distance(step, unit) - (step.pos - first)
    outside = dump[step.pos : step.pos + min(step.length, reach)]
    return reach > 0 and outside.count(outside[:1]) == len(outside)


def _candidates(dump: bytes, shape: Shape, unit: int, samples: list[Step], others: list[Operand]) -> Iterator[Operand]:
    anchors = _anchors(dump, unit, samples)
    formulas = {other.formula for other in others}
    orders = {_order(other.bits) for other in others}
    if unit == 1:
        yield Operand(VALUE, (), 1, dump[samples[0].pos], 7)
    for bits, cost in _layouts(shape, samples):
        count = 1 << len(bits)
        cost -= _order(bits) in orders
        if len(bits) == 8 and unit == 1:
            yield Operand(VALUE, bits, 1, 0, cost + 2)
        usual = {(1, 1): 0, (1, 0): 0.5, (-1, count): 1, (-1, count - 1): 2, (-1, count + 1): 2, (1, 2): 3}
        found = {(DISTANCE, *formula) for formula in usual} | {(POSITION, 1, 0)}
        found |= {(other.kind, other.sign, other.base) for other in others if other.kind != VALUE}
        for step, distances in anchors:
            value = field(step.code, bits)
            for distance in distances:
                found |= {(DISTANCE, 1, distance - value), (DISTANCE, -1, distance + value)}
                found.add((POSITION, 1, (step.pos // unit - distance - value) % count))
        for kind, sign, base in sorted(found):
            if kind == POSITION and not bits:
                continue
            rarity = usual.get((sign, base), 9 + abs(base) / 4096) if kind == DISTANCE else 5 + bool(base)
            if formulas:
                rarity = -1 if (kind, len(bits), sign, base) in formulas else rarity + 2
            yield Operand(kind, bits, sign, base, cost + rarity)


def _order(bits: tuple[int, ...]) -> tuple[int, ...]:
    """How a field's bits lie to one another, wherever in a code they are."""
    return tuple(bit - bits[0] for bit in bits)


def _anchors(dump: bytes, unit: int, samples: list[Step]) -> list[tuple[Step, list[int]]]:
    """The few samples that have the fewest places to come from, each with those distances."""
    anchors = []
    for step in samples:
        piece = dump[step.pos : step.pos + step.length]
        distances: list[int] = []
        source = step.pos
        while len(distances) < MOST_SOURCES:
            source = dump.rfind(piece, max(0, step.pos - (1 << 17)), source + len(piece) - 1)
            if source < 0:
                break
            distances.append(step.pos - source)
        if distances:
            # A run of one byte may have come from a fill, which is not in the dump.
            doubt = len(distances) + MOST_SOURCES * (piece.count(piece[:1]) == len(piece))
            anchors.append((doubt, step, [distance // unit for distance in distances if not distance % unit]))
    return [anchor[1:] for anchor in sorted(anchors)[:3]]


def _bits(mask: int) -> tuple[int, ...]:
    return tuple(bit for bit in reversed(range(mask.bit_length())) if mask >> bit & 1)


def _layouts(shape: Shape, samples: list[Step]) -> Iterator[tuple[tuple[int, ...], float]]:
    """The orders that a description can give the operand's bits, with their costs.

    Bits that never changed may belong to something else: those above the length, or at either end of a part.
    """
    changed = 0
    for step in samples:
        changed |= step.code ^ samples[0].code
    masks = [shape.operand_mask]
    bit = 1 << shape.length_bits[0] + 1 if shape.width else 0
    while bit & masks[-1] & ~changed and len(masks) < 8:
        masks.append(masks[-1] ^ bit)
        bit <<= 1
    if len({step.code for step in samples}) >= 8:  # with fewer, too many bits are constant by chance
        for part in _parts(shape, shape.operand_mask):
            for end in (part, part[::-1]):
                constant = takewhile(lambda bit: not changed >> bit & 1, end)
                masks += [shape.operand_mask ^ ones for ones in accumulate(1 << bit for bit in constant)]
    layouts: dict[tuple[int, ...], float] = {(): 4} if not changed & shape.operand_mask else {}
    for spare, mask in enumerate(dict.fromkeys(masks)):
        parts = _parts(shape, mask)
        for uppers in product((False, True), repeat=len(parts)):
            upper = [bit for part, is_upper in zip(parts, uppers, strict=True) if is_upper for bit in part]
            bits = (*upper, *(bit for bit in _bits(mask) if bit not in upper))
            cost = spare / 8 + len(_pieces(bits)) / 4
            for cut in range(min(5, len(bits)) + 1):
                if len(bits) - cut <= 24:
                    layouts.setdefault(bits[cut:], cost + bool(cut) + cut / 8)
                if cut == len(bits) or changed >> bits[cut] & 1:
                    break
    yield from layouts.items()


def _parts(shape: Shape, mask: int) -> list[tuple[int, ...]]:
    """The runs of a mask's bits, cut where a byte ends. In a stream of bits, that may be after the first eight."""

    def part(bit: int) -> tuple[int, int]:
        byte = min(shape.bytes, (bit - shape.after) // 8) if shape.bytes else mask.bit_length() - bit > 8
        return byte, (~mask >> bit & (1 << shape.size - bit) - 1).bit_count()

    return [tuple(bits) for _, bits in groupby(_bits(mask), part)]
