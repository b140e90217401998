"""The one optimal parser: a format gives its kinds of token with their costs, and gets the cheapest path.

Every length of every kind is considered. Each rule remembers where it does best to land, and looks at its
whole range again only when that place falls out of reach, which keeps the work near constant a position.
"""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from retropack.core import cython
from retropack.core.buffers import Ints, ints


class Rule(NamedTuple):
    """A kind of token: `shortest` to `longest` units, for `bits` plus `bits_each` a unit.

    `row` is the row of the reach table that says how long it can be at each position; -1 for any length.
    """

    shortest: int
    longest: int
    bits: int
    row: int = -1
    bits_each: int = 0


@cython.boundscheck(False)  # lengths are clipped to the end, and the rows are checked first
def cheapest_path(size: int, rules: Sequence[Rule], reach: Ints) -> tuple[int, bytearray, Ints]:
    """Return (bits, kinds, lengths): at position p, take rule kinds[p] for lengths[p] units.

    `reach` holds rows of `size` entries. Some rule must cover one unit anywhere. Ties go to the earlier rule.
    """
    if size * (max([rule.row for rule in rules]) + 1) > len(reach):
        raise IndexError("a rule names a row that the table lacks")
    # Each rule's five fields are followed by its memory: the best landing, its cost and the last one seen.
    table = array("i", [field for rule in rules for field in (*rule, 0, 0, -1)])
    kinds_out = bytearray(size)
    lengths_out = ints(size)
    kinds = kinds_out
    lengths = lengths_out
    cost = ints(size + 1)
    with cython.nogil:
        for pos in range(size - 1, -1, -1):
            best = 0x7FFFFFFF
            best_rule = best_landing = 0
            for rule_at in range(0, len(table), 8):
                first = pos + table[rule_at]
                last = min(size, pos + table[rule_at + 1])
                if table[rule_at + 3] >= 0:
                    last = min(last, pos + reach[table[rule_at + 3] * size + pos])
                seen = table[rule_at + 7]
                table[rule_at + 7] = last if last >= first else -1
                if last < first:
                    continue
                each = table[rule_at + 4]
                landing = first
                low = cost[first] + each * first
                if table[rule_at + 5] <= last <= seen:
                    landing = table[rule_at + 5] if table[rule_at + 6] < low else first
                    low = min(low, table[rule_at + 6])
                else:
                    for other in range(first + 1, last + 1):
                        price = cost[other] + each * other
                        landing = other if price < low else landing
                        low = min(low, price)
                table[rule_at + 5] = landing
                table[rule_at + 6] = low
                price = low - each * pos + table[rule_at + 2]
                best_rule = rule_at if price < best else best_rule
                best_landing = landing if price < best else best_landing
                best = min(best, price)
            cost[pos] = best
            kinds[pos] = best_rule >> 3
            lengths[pos] = best_landing - pos
    return cost[0], kinds_out, lengths_out
