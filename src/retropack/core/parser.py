"""The one optimal parser: a format gives its kinds of token with their costs, and gets the cheapest path.

It works from the end of the input to the start, and considers every length of every kind of token. The position at
which a token ends is called its landing. Each rule remembers its cheapest landing, and looks at its whole range
again only when that one falls out of reach, which keeps the work for each position nearly constant.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cython

from retropack.core.buffers import Ints, ints

MOST_RULES = 256  # a rule's number is stored in a byte


class Rule(NamedTuple):
    """A kind of token: `shortest` to `longest` units, for `bits` plus `bits_each` a unit.

    `row` is the row of the reach table that says how long it can be at each position; -1 for any length.
    """

    shortest: int
    longest: int
    bits: int
    row: int = -1
    bits_each: int = 0


# A rule as the loop needs it, with what it remembers from the position before.
_State = cython.struct(
    shortest=cython.int,
    longest=cython.int,
    bits=cython.int,
    bits_each=cython.int,
    row_start=cython.Py_ssize_t,  # where its row starts in the reach table; negative without a row
    landing=cython.int,  # its cheapest landing
    landing_cost=cython.int,
    furthest=cython.int,  # the furthest landing that it has compared; -1 for none
)


@cython.boundscheck(False)  # lengths are clipped to the end, and the rows are checked first
def cheapest_path(size: int, rules: Sequence[Rule], reach: Ints) -> tuple[int, bytearray, Ints]:
    """Return (bits, kinds, lengths): at position p, take rule kinds[p] for lengths[p] units.

    `reach` holds rows of `size` entries. Some rule must cover one unit anywhere. Ties go to the earlier rule.
    """
    count = len(rules)
    if count > MOST_RULES or size * (max([rule.row for rule in rules]) + 1) > len(reach):
        raise IndexError("there are too many rules, or one names a row that the table lacks")
    table = cython.declare(_State[256])
    for kind in range(count):
        rule = rules[kind]
        table[kind] = _State(rule.shortest, rule.longest, rule.bits, rule.bits_each, rule.row * size, 0, 0, -1)
    kinds_out = bytearray(size)
    lengths_out = ints(size)
    kinds = kinds_out
    lengths = lengths_out
    cost = ints(size + 1)
    with cython.nogil:
        for pos in range(size - 1, -1, -1):
            best = 0x7FFFFFFF
            best_kind = best_landing = 0
            for kind in range(count):
                row_start = table[kind].row_start
                most = size if row_start < 0 else reach[row_start + pos]
                if most < table[kind].shortest:
                    table[kind].furthest = -1
                    continue
                first = pos + table[kind].shortest
                last = min(size, pos + min(most, table[kind].longest))
                compared = table[kind].furthest
                table[kind].furthest = last if last >= first else -1
                if last < first:
                    continue
                each = table[kind].bits_each
                landing = first
                low = cost[first] + each * first
                if table[kind].landing <= last <= compared:  # only `first` is new
                    landing = table[kind].landing if table[kind].landing_cost < low else first
                    low = min(low, table[kind].landing_cost)
                else:
                    for other in range(first + 1, last + 1):
                        price = cost[other] + each * other
                        landing = other if price < low else landing
                        low = min(low, price)
                table[kind].landing = landing
                table[kind].landing_cost = low
                price = low - each * pos + table[kind].bits
                best_kind = kind if price < best else best_kind
                best_landing = landing if price < best else best_landing
                best = min(best, price)
            cost[pos] = best
            kinds[pos] = best_kind
            lengths[pos] = best_landing - pos
    return cost[0], kinds_out, lengths_out
