"""First guesses, which know only literals, each with the states that the stream would have at some of a lead's."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple, TypeVar

from retropack.core.streams import Flags
from retropack.identifying.leads import BYTES, REVERSED, Lead, Run
from retropack.identifying.shapes import BITS, LITERAL, NO_FLAGS, RUN, WORDS, Guess, Shape
from retropack.identifying.walking import Material, State

T = TypeVar("T")

MOST_SEEDS = 48
WORD_FLAGS = [
    Flags(width, low, big, early)
    for width, early, low, big in product((1, 2, 4, 3), (False, True), (False, True), (False, True))
    if width > 1 or not big
]
PREFIXES = ((1, 0), (1, 1), (2, 0), (2, 1), (2, 2), (2, 3))  # of a literal: how many flags, and their value


class Root(NamedTuple):
    guess: Guess
    seeds: list[State]


def sure_roots(material: Material, lead: Lead) -> list[Root]:
    """Those whose seeds are known exactly, the likeliest first."""
    if lead.view == BYTES:
        runs = [widened(material, run, 256) for run in spread(lead.runs, 400)]
        roots = [*_word_roots(material, runs), *_run_roots(runs)]
    else:
        roots = list(_bit_roots(material.image, lead))
    merits = [_merit(material, root) - root.guess.cost for root in roots]
    best = max([1, *merits])
    ranked = sorted(zip(merits, roots, strict=True), reverse=True)
    # Merits are a poor guide between different kinds of format, so the best of each kind stays.
    kinds = {(root.guess.style, root.guess.unit): root for merit, root in reversed(ranked) if merit >= best / 6}
    likely = [root for merit, root in ranked if merit >= best / 2][:8]
    return likely + [root for root in kinds.values() if root not in likely]


def doubtful_roots(material: Material, lead: Lead) -> Iterator[Root]:
    """For a stream in which no flag word lies amid literals: every word that could have led to some of them."""
    longest = sorted(lead.runs, key=lambda run: -run.length)[:4]
    for flags, value in product(WORD_FLAGS, (0, 1)):
        seeds = {seed for run in {*longest, *lead.runs[:2]} for seed in _states(material.image, run, flags, value)}
        if seeds:
            yield Root(word_guess(flags, 1, 1, value), sorted(seeds, key=lambda seed: seed.pos))


def word_guess(flags: Flags, unit: int, count: int, value: int) -> Guess:
    literal = Shape(count, unit, 0, (1 << count) - 1 << 8 * unit, value << 8 * unit, LITERAL)
    return Guess(WORDS, flags, unit, (literal,), flags.early + flags.size / 4 + unit + 2 * count)


def bit_guess(flags: Flags, count: int, value: int) -> Guess:
    return Guess(BITS, flags, 1, (Shape(count + 8, 0, 0, (1 << count) - 1 << 8, value << 8, LITERAL),))


def _merit(material: Material, root: Root) -> int:
    """The evidence of the literals at the seeds. A guess that expects a literal where there is none loses some."""
    walker = material.using(root.guess)
    merit = 0
    for count, seed in enumerate(root.seeds):
        walker.go(*seed)
        walker.walk(32)
        merit += -16 if walker.went_wrong else min(64, walker.evidence)
        if count > 8 and merit < -8 * count:
            break
    return merit


def spread(items: list[T], count: int) -> list[T]:
    """The first few, and others from all over."""
    first = count // 4
    return items[:first] + items[first :: -(-len(items) // (count - first)) or 1]


def _word(image: bytes, at: int, flags: Flags) -> int:
    """A flag word with its first bit highest."""
    word = image[at : at + flags.size].translate(REVERSED if flags.low_first else None)
    return int.from_bytes(word, "big" if flags.big_endian != flags.low_first else "little")


def widened(material: Material, run: Run, most: int) -> Run:
    """A run of bytes, with up to `most` more on each side on which the image and the dump agree."""
    image, dump = material.image, material.dump
    at, pos, length = run.bit // 8, run.pos, run.length
    while at and pos and run.pos - pos < most and image[at - 1] == dump[pos - 1]:
        at, pos, length = at - 1, pos - 1, length + 1
    stop = min(length + most, len(dump) - pos, len(image) - at)
    while length < stop and image[at + length] == dump[pos + length]:
        length += 1
    return Run(8 * at, pos, length)


def _word_roots(material: Material, runs: list[Run]) -> Iterator[Root]:
    """A few bytes that interrupt literals, where the dump goes straight on, are a flag word."""
    image, dump = material.image, material.dump
    words: dict[int, set[tuple[int, int]]] = {width: set() for width in range(1, 5)}
    for (bit, pos, length), width in product(runs, words):
        at = bit // 8
        if dump[pos + length : pos + length + 1] == image[at + length + width : at + length + width + 1]:
            words[width].add((pos + length, at + length))
        if pos and at > width and dump[pos - 1] == image[at - width - 1]:
            words[width].add((pos, at - width))
    for flags, unit in product(WORD_FLAGS, (1, 2)):
        seeds = [State(at, 0, 0, pos) for pos, at in spread(sorted(words[flags.size]), MOST_SEEDS)]
        if flags.early:  # the word comes before the literal whose flag was the last one
            bits = 8 * flags.size
            seeds = [
                State(at + flags.size + unit, _word(image, at, flags), bits, pos + unit) for at, _, _, pos in seeds
            ]
        for prefix in PREFIXES if seeds else ():
            yield Root(word_guess(flags, unit, *prefix), seeds)


def _run_roots(runs: list[Run]) -> Iterator[Root]:
    """Without flags, the byte before some literals says how many they are."""
    seeds = [State(run.bit // 8 - 1, 0, 0, run.pos) for run in spread(runs, MOST_SEEDS)]
    fields = [
        (0, width, value << width)
        for width in (7, 6, 5, 4)
        for value in {0, 1, 2, 255 >> width}
        if value << width < 256
    ]
    for shift, width, wanted in [*fields, (1, 7, 0), (1, 7, 1), (2, 6, 0)]:
        for sign, base in ((1, 0), (1, 1), (-1, 1 << width), (-1, (1 << width) + 1)):
            shape = Shape(0, 1, 0, 255 ^ (1 << width) - 1 << shift, wanted, RUN, shift, width, sign, base)
            yield Root(Guess(NO_FLAGS, Flags(), 1, (shape,), 8 + width / 8), seeds)


def _bit_roots(image: bytes, lead: Lead) -> Iterator[Root]:
    flags, count = lead.view.flags, lead.view.spacing - 8
    seeds = []
    for run in spread(lead.runs, MOST_SEEDS):
        words, used = divmod(run.bit, 8 * flags.size)
        at, left = lead.view.phase + words * flags.size, 8 * flags.size - used
        held = _word(image, at, flags) & (1 << left) - 1
        seeds.append(State(at + flags.size, held, left, run.pos) if used else State(at, 0, 0, run.pos))
    for value in range(1 << count):
        yield Root(bit_guess(flags, count, value), seeds)


def _states(image: bytes, run: Run, flags: Flags, value: int) -> Iterator[State]:
    """The flag words that account for the bytes between them and a run, if all copies take one byte or two."""
    bits, first, known = 8 * flags.size, run.bit // 8, min(3, run.length)
    for at in range(max(0, first - flags.size - 2 * bits), first - flags.size + 1):
        word = _word(image, at, flags)
        copies = word ^ (1 << bits) - 1 if value else word
        between = first - at - flags.size
        for used in range(max(0, (between - 2) // 2), min(between, bits - known) + 1):
            left = bits - used
            if not copies >> left - known & (1 << known) - 1:
                spare = between - used - flags.early
                if spare == 0 or 0 <= spare - (copies >> left).bit_count() <= flags.early:
                    fetched = used or flags.early
                    yield State(first, word & (1 << left) - 1, left, run.pos) if fetched else State(at, 0, 0, run.pos)
