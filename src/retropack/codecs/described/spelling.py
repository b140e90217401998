"""Works out what each token can spell, given that an earlier token takes any bits that agree with it.

The bits that an earlier token would take are called its claim. Claims leave holes in a token's lengths, and in its
distances or values, and these may depend on each other. So a token comes apart into spellings: a range of lengths,
with the operands that go with all of them.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from retropack.codecs.described.description import Description
from retropack.codecs.described.tokens import DISTANCE, END, FLAGS, Formula, Token
from retropack.core.parser import MOST_RULES

MOST_PIECES = 1 << 14  # a field that claims cut into more pieces than this is used only that far

# The bits that a claim needs, by their place in the token.
Claim = dict[int, str]


class Span(NamedTuple):
    """The values `low` to `high`. The field is `field` for the first, and changes by `sign` for each further one."""

    low: int
    high: int
    field: int
    sign: int


class Spelling(NamedTuple):
    """`bits` is the token's pattern with the ignored bits chosen, and zeros for its fields."""

    token: Token
    bits: str
    lengths: Span
    operands: tuple[Span, ...]


def spellings(description: Description) -> tuple[list[Spelling], Spelling | None]:
    """Those that give output, and the cheapest of the end mark."""
    found: list[Spelling] = []
    ends = []
    for count, token in enumerate(description.tokens):
        claims = [_claim(earlier, token, description) for earlier in description.tokens[:count]]
        bits, live = _escape(token, [claim for claim in claims if claim is not None])
        if token.kind != END:
            found += islice(_spell(token, bits, live), MOST_RULES)
        elif not live:
            ends.append(Spelling(token, bits, Span(0, 0, 0, 0), (Span(0, 0, 0, 0),)))
    if len(found) > MOST_RULES:
        found.sort(key=lambda spelling: (spelling.lengths.low > 1, len(spelling.bits)))
    return found[:MOST_RULES], min(ends, key=lambda end: len(end.bits), default=None)


def _claim(earlier: Token, token: Token, description: Description) -> Claim | None:
    """None if their fixed bits differ. Bits that the token does not write itself might be anything, so they agree."""
    claim = {}
    for cursor in set(description.cursors.values()):
        theirs, ours = (
            [at for at, source in enumerate(each.sources) if description.cursors[source] == cursor]
            for each in (earlier, token)
        )
        for their, our in zip(theirs, ours, strict=False):
            if (earlier.sources[their] == FLAGS) != (token.sources[our] == FLAGS):
                break
            wanted = earlier.bits[their]
            if wanted in "01" and token.bits[our] not in "01":
                claim[our] = wanted
            elif wanted in "01" and wanted != token.bits[our]:
                return None
    return claim


def _escape(token: Token, claims: list[Claim]) -> tuple[str, list[Claim]]:
    """Choose the ignored bits so that they avoid claims. Return the pattern, and the claims that are left."""
    fields = {*token.length_bits, *token.operand_bits}
    chosen: Claim = {}
    live = []
    for claim in sorted(claims, key=len):
        if any(chosen.get(at, bit) != bit for at, bit in claim.items()):
            continue
        if free := [at for at in claim if at not in fields and at not in chosen]:
            at = max(free, key=lambda at: (claim[at], at))  # a zero is written where that will do
            chosen[at] = "0" if claim[at] == "1" else "1"
        else:
            live.append(claim)
    return "".join(chosen.get(at, "1" if bit == "1" else "0") for at, bit in enumerate(token.bits)), live


def _spell(token: Token, bits: str, claims: list[Claim]) -> Iterator[Spelling]:
    known: dict[tuple[int, ...], tuple[Span, ...]] = {}
    for first, last, live in _pieces(token.length_bits, claims):
        if live not in known:
            free = [piece[:2] for piece in _pieces(token.operand_bits, [claims[k] for k in live]) if not piece[2]]
            known[live] = _spans(token.operand, free, int(token.kind == DISTANCE), token.ring)
        if known[live]:
            for lengths in _spans(token.length, [(first, last)], 1):
                yield Spelling(token, bits, lengths, known[live])


def _pieces(field: Sequence[int], claims: list[Claim]) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """Cut a field's values into ranges (first, last, live), where `live` numbers the claims that agree with them."""

    def halves(first: int, rest: Sequence[int], live: tuple[int, ...]) -> Iterator[tuple[int, int, tuple[int, ...]]]:
        if not any(at in claims[k] for k in live for at in rest):
            yield first, first + (1 << len(rest)) - 1, live
            return
        for bit in "01":
            agreeing = tuple(k for k in live if claims[k].get(rest[0], bit) == bit)
            yield from halves(first + (int(bit) << len(rest) - 1), rest[1:], agreeing)

    for live, group in groupby(islice(halves(0, field, tuple(range(len(claims)))), MOST_PIECES), lambda half: half[2]):
        joined = list(group)
        yield joined[0][0], joined[-1][1], live


def _spans(formula: Formula, fields: Iterable[tuple[int, int]], least: int, ring: int = 0) -> tuple[Span, ...]:
    """The values from `least` up that some ranges of a field give, in order. In a ring they wrap round."""
    if formula.table:
        values = {formula(field): field for first, last in fields for field in range(first, last + 1)}
        spans = [Span(value, value, field, 1) for value, field in values.items()]
    else:
        ends = [(last, first) if formula.sign < 0 else (first, last) for first, last in fields]
        spans = [Span(formula(low), formula(high), low, formula.sign) for low, high in ends]
    if ring:
        turned = [span._replace(low=span.low % ring, high=span.low % ring + span.high - span.low) for span in spans]
        spans = [span._replace(high=min(span.high, ring - 1)) for span in turned]
        spans += [span._replace(low=span.low - ring, high=span.high - ring) for span in turned]
    joined: list[Span] = []
    for low, high, field, sign in sorted(spans):
        if high >= least:
            span = Span(max(low, least), high, field + sign * max(0, least - low), sign)
            least = high + 1
            last = joined[-1] if joined else None
            if last and last.high + 1 == span.low and last.field + sign * (span.low - last.low) == span.field:
                span = joined.pop()._replace(high=high)
            joined.append(span)
    return tuple(joined)
