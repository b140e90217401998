"""How many bits it would take to write values down, for a writer who expects them to behave in a certain way.

Nothing is really written. The count only says how well the expectation fits, with a fair price on all that must be
learnt from the values, so that counts for different readings of the same bytes can be compared.
"""

import math
from collections.abc import Sequence

import numpy as np

from retropack.graphics.colours import Values


def earlier(values: Values, distance: int) -> Values:
    """For each value, the one so many places before it, or 0."""
    return np.concatenate([np.zeros(min(distance, len(values)), np.int64), values[:-distance]])


def predicted(values: Values, predictions: Sequence[Values], place: Values | int = 0) -> tuple[float, Values]:
    """The bits that say which prediction each value equals, if any; and the indices of the values that equal none.

    The odds depend on which of the predictions agree, on `place`, and on whether the last value was predicted.
    """
    choice = np.full(len(values), len(predictions))
    for number in reversed(range(len(predictions))):
        choice[values == predictions[number]] = number
    missed = choice == len(predictions)
    context = 2 * place + earlier(missed, 1)
    for other in predictions[1:]:
        context = 2 * context + (predictions[0] == other)
    ways = len(predictions) + 1
    counts = np.bincount(context * ways + choice)
    totals = np.bincount(context)
    return _entropy(counts) - _entropy(totals) + _learning(counts), np.flatnonzero(missed)


def recurring(values: Values, bits: float) -> float:
    """For values that tend to come again. Each takes `bits` the first time."""
    counts = np.unique(values, return_counts=True)[1]
    # Each value's first time is paid for by `bits`, so only the later times count here.
    new = np.array([len(counts), *(counts[counts > 1] - 1)])
    return min(bits * len(values), bits * len(counts) + _entropy(new) + _learning(new))


def small(steps: Values, bits: int) -> float:
    """For differences of `bits` bits that tend to be near zero: each is its count of digits, and then those."""
    digits = np.frexp(np.abs((steps + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)))[1]
    counts = np.bincount(digits.reshape(-1))
    return min(bits * steps.size, _entropy(counts) + _learning(counts) + float(digits.sum()))


def _entropy(counts: Values) -> float:
    counts = counts[counts > 0]
    total = int(counts.sum())
    return total * math.log2(total or 1) - float(counts @ np.log2(counts))


def _learning(counts: Values) -> float:
    """The price of finding out how common each thing is."""
    return float((1 + np.log2(counts[counts > 0]) / 2).sum())
