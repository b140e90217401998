"""The image and the dump, with a walker that can be set to any guess."""

import math
from array import array
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from retropack.core.buffers import Ints
from retropack.core.matches import Window, find_matches
from retropack.identifying.shapes import NO_FLAGS, Guess, table
from retropack.identifying.walker import Walker

ALL = 1 << 30  # tokens


class State(NamedTuple):
    """Before a token: the offset in the image, the flag bits in hand and their count, and the place in the dump."""

    at: int
    held: int
    left: int
    pos: int


class Step(NamedTuple):
    """A token of a walk, with the state and the evidence before it. `shape` is its shape's number, or -1."""

    at: int
    held: int
    left: int
    pos: int
    evidence: int
    shape: int
    code: int
    length: int

    @property
    def state(self) -> State:
        return State(*self[:4])


class Material:
    def __init__(self, image: bytes, dump: bytes) -> None:
        self.image = image
        self.dump = dump

    @cached_property
    def matches(self) -> Ints:
        """The longest match at each place in the dump, and then the same for matches nearby."""
        return find_matches(self.dump, [Window(1, 1 << 16, 1 << 17), Window(1, 16, 4)])[0]

    @cached_property
    def _walker(self) -> Walker:
        size, matches = len(self.dump), self.matches
        costs = bytes(min(8, round(math.log2(size / max(1, self.dump.count(byte))))) for byte in range(256))
        return Walker(self.image, self.dump, matches[:size], matches[size:], costs)

    def using(self, guess: Guess) -> Walker:
        self._walker.guess(guess.flags, guess.unit, table(guess.shapes), table(guess.sources))
        return self._walker

    def walked(self, guess: Guess, state: State) -> Walker:
        """The walker, after it has gone as far as it can. Its next use overwrites what it says."""
        walker = self.using(guess)
        walker.go(*state)
        walker.walk(ALL)
        return walker

    def steps(self, guess: Guess, state: State, most: int = ALL, until: int = ALL) -> list[Step]:
        """The tokens that fit, and then the one that does not or that lies at `until` or past the dump."""
        walker = self.using(guess)
        walker.go(*state)
        return list(map(Step._make, walker.listing(most, until)))

    def start(self, guess: Guess, offset: int, pos: int) -> State:
        walker = self.using(guess)
        walker.start(offset, pos)
        return State(*walker.state())

    def prefix(self, guess: Guess, step: Step) -> int:
        """How many flags it takes to tell a token from those shapes whose flags it differs from."""
        if guess.style == NO_FLAGS:
            return 0
        walker = self.using(guess)
        count = 1
        for shape in (shape for shape in guess.shapes if shape.mask):
            walker.go(*step.state)
            rest = shape.size - shape.before
            if differing := (walker.bits(shape.before) ^ shape.wanted >> rest) & shape.mask >> rest:
                count = max(count, shape.before - differing.bit_length() + 1)
        return min(count, 8)


def states(seeds: Iterable[State]) -> Ints:
    return array("q", chain.from_iterable(seeds))
