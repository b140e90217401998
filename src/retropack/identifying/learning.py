"""Improves guesses a shape at a time. Where a walk stops, shapes are proposed for the tokens that may be to blame."""

from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import combinations
from typing import NamedTuple

from retropack.identifying.operands import sources
from retropack.identifying.seeds import Root
from retropack.identifying.shapes import (
    COPY,
    NO_FLAGS,
    Catalogue,
    Guess,
    exceptions,
    new_shapes,
    other_lengths,
    usual_copies,
)
from retropack.identifying.walking import ALL, Material, State, Step, states

STRETCH = 150  # the tokens that are walked from each seed
MOST_SHAPES = 24
BEAM = 4
HEAD_START = 1.05  # for a whole format, since scores vary that much with where the stretches happen to end
MOST_ROOTS = 4  # with which whole formats are tried
SHAPE_COST = 10  # about what a shape adds to the cost of a guess


class Rated(NamedTuple):
    """`worth` is a guess's evidence less its cost."""

    worth: float
    guess: Guess
    seeds: list[State]


def learn(material: Material, roots: list[Root], wide: bool, others: Iterable[Rated] = ()) -> list[Rated]:
    """The guesses that do best from all their seeds together, `others` included. `wide` adds the rarer shapes."""
    rated = [Rated(-guess.cost, guess, seeds) for guess, seeds in roots]
    beam = rated
    for _ in range(MOST_SHAPES):
        children: dict[object, Rated] = {}
        for worth, guess, seeds in beam:
            for steps in _stops(material, guess, seeds, wide):
                for score, child in _proposals(material, guess, steps, seeds, STRETCH, 4, wide):
                    if score - child.cost > worth:
                        key = child.flags, child.unit, frozenset(child.shapes)
                        children[key] = Rated(score - child.cost, child, seeds)
        if not children:
            break
        beam = nlargest(BEAM, children.values(), key=lambda child: child.worth)
        rated += beam
    return nlargest(BEAM, [*others, *rated], key=lambda child: child.worth)


def whole_formats(material: Material, roots: list[Root]) -> list[Rated]:
    """The best of the commonest formats, each tried as a whole. Neither of two copy tokens may get far on its own."""
    plain = [root for root in roots if root.guess.style != NO_FLAGS and root.guess.shapes[0].mask.bit_count() == 1]
    rated = []
    for guess, seeds in plain[:MOST_ROOTS]:
        literal, places = guess.shapes[0], states(seeds)
        for copies, cost in usual_copies(guess.style, not literal.wanted):
            child = Guess(guess.style, guess.flags, guess.unit, (literal, *copies), guess.cost + cost)
            score = material.using(child).score(places, STRETCH)
            rated.append(Rated(score * HEAD_START - child.cost, child, seeds))
    return nlargest(2, rated, key=lambda child: child.worth)


def extend(material: Material, guess: Guess, origin: State) -> list[Guess]:
    """Improve a guess for as long as that takes its one walk from `origin` clearly further.

    The result comes first. Others follow that add a shape for the last few tokens, where little is left to prove it.
    """
    guess = _simplified(material, guess, origin)
    steps = material.steps(guess, origin)
    solved = 0  # how many tokens the sources were worked out from
    while len(guess.shapes) < MOST_SHAPES and not (steps[-1].pos == len(material.dump) and _is_sound(steps)):
        if len(steps) > 2 * solved:
            solved = len(steps)
            guess = guess._replace(sources=sources(material.dump, guess, steps[:-1]) or guess.sources)
            steps = material.steps(guess, origin)
        walks = []
        for _, child in _proposals(material, guess, steps, None, 2000, 0, True):
            walker = material.walked(child, origin)
            if walker.pos > steps[-1].pos or walker.pos == len(material.dump):
                is_exact = walker.pos == len(material.dump) and not walker.cut
                walks.append((walker.evidence - child.cost + 8 * is_exact, walker.evidence, child))
        walks.sort(reverse=True)
        if not walks or walks[0][1] - steps[-1].evidence < walks[0][2].cost - guess.cost + 12:
            return [guess, *(child for _, _, child in walks[:BEAM])]
        guess = _simplified(material, walks[0][2], origin)
        steps = material.steps(guess, origin)
    return [guess]


def _simplified(material: Material, guess: Guess, origin: State) -> Guess:
    """Fewer shapes that get as far. A length that was first taken too narrow has gathered exceptions since."""
    walker = material.walked(guess, origin)
    pos, evidence = walker.pos, walker.evidence
    for simpler in _mergers(material, guess, origin):
        walker = material.walked(simpler, origin)
        if walker.pos >= pos and walker.evidence >= evidence - 4 and not walker.cut:
            return _simplified(material, simpler._replace(cost=max(0, guess.cost - SHAPE_COST)), origin)
    return guess


def _mergers(material: Material, guess: Guess, origin: State) -> Iterator[Guess]:
    """A guess without one of its shapes, which is left to a later one; or with one shape in the place of two."""
    shapes = guess.shapes
    for (k, one), (slot, other) in combinations(enumerate(shapes), 2):
        if one.kind == other.kind == COPY and one[:3] == other[:3]:
            mask = one.mask & other.mask & ~(one.wanted ^ other.wanted)
            merged = other._replace(mask=mask, wanted=other.wanted & mask)
            before, after = (*shapes[:k], *shapes[k + 1 : slot]), shapes[slot + 1 :]
            yield guess._replace(shapes=(*before, merged, *after))
            step = next((step for step in material.steps(guess, origin, 2000)[:-1] if step.shape in (k, slot)), None)
            if step:
                catalogue = other_lengths(merged)
                walker = material.using(guess._replace(shapes=(*before, merged, *after)))
                walker.go(*step.state)
                found = walker.propose(catalogue.table, catalogue.costs, slot - 1, 0, states([origin]), ALL)
                for entry, wanted, base, _ in nlargest(4, found, key=lambda it: it[3] - catalogue.cost(it[0], it[2])):
                    shape = catalogue.chosen(entry, wanted, base)
                    if not shape.width or 1 << shape.shift & ~(one.operand_mask & other.operand_mask):
                        yield guess._replace(shapes=(*before, shape, *after))


def _is_sound(steps: list[Step]) -> bool:
    """Whether a walk that reached the end of the dump did so exactly."""
    return len(steps) < 2 or steps[-2].pos + steps[-2].length == steps[-1].pos


def _stops(material: Material, guess: Guess, seeds: list[State], sure: bool) -> Iterator[list[Step]]:
    """Walks that stop short. If the seeds are sure, a few of each kind will do."""
    counts: dict[object, int] = {}
    walker = material.using(guess)
    stopped = []
    for seed in seeds:
        walker.go(*seed)
        if walker.walk(STRETCH) < STRETCH and walker.pos < len(material.dump):
            stopped.append((walker.proved, walker.pos, seed))
    if not sure and len(guess.shapes) > 1:
        stopped = nlargest(3, stopped)
    for seed in {pos if sure else seed: seed for _, pos, seed in stopped}.values():
        steps = material.steps(guess, seed, STRETCH)
        kind = steps[-1].shape < 0
        counts[kind] = counts.get(kind, 0) + 1
        if not sure or counts[kind] <= (10 if kind else 6):
            yield steps


def _proposals(
    material: Material, guess: Guess, steps: list[Step], seeds: list[State] | None, most: int, gain: int, wide: bool
) -> Iterator[tuple[int, Guess]]:
    """The best of each catalogue that may mend a walk, scored from the seeds, or else from the token that it mends."""
    for step, catalogue, slot, replaces in _suspects(material, guess, steps, wide):
        if step.pos >= len(material.dump):
            continue
        before, after = guess.shapes[:slot], guess.shapes[slot + replaces :]
        walker = material.using(guess._replace(shapes=(*before, guess.shapes[0], *after)))
        walker.go(*step.state)
        least = steps[-1].evidence - step.evidence + gain
        found = walker.propose(catalogue.table, catalogue.costs, slot, least, states(seeds or [step.state]), most)
        for entry, wanted, base, score in nlargest(
            2 * BEAM, found, key=lambda it: it[3] - catalogue.cost(it[0], it[2])
        ):
            shapes = (*before, catalogue.chosen(entry, wanted, base), *after)
            yield score, guess._replace(shapes=shapes, cost=guess.cost + catalogue.cost(entry, base))


def _suspects(
    material: Material, guess: Guess, steps: list[Step], wide: bool
) -> Iterator[tuple[Step, Catalogue, int, bool]]:
    """A token, shapes for it, the place for such a shape among the others, and whether it replaces the one there."""
    last = steps[-1]
    if last.shape < 0:
        yield last, new_shapes(guess.style, material.prefix(guess, last), wide), len(guess.shapes), False
    # A wrong length or size shows only at the next literal. A value that worked before is above suspicion.
    firsts: dict[tuple[int, int, int], Step] = {}
    for step in steps:
        if step.shape >= 0 and guess.shapes[step.shape].kind == COPY:
            shape = guess.shapes[step.shape]
            for mask in (shape.length_mask, shape.operand_mask):
                if mask == shape.length_mask or not step.code & mask:
                    firsts.setdefault((step.shape, mask, step.code & mask), step)
    doubted = [(key, step) for key, step in firsts.items() if last.evidence - step.evidence < 16]
    for k, ((slot, mask, value), step) in enumerate(doubted):
        shape = guess.shapes[slot]
        extreme = value in (0, mask)
        if extreme or k >= len(doubted) - 3:
            yield step, other_lengths(shape), slot, True
            if mask and (extreme or wide):
                yield step, exceptions(guess.style, shape, mask, extreme), slot, False
