"""The optimal parser for formats whose flag words are wider than a byte.

Such a stream is its data bytes plus whole flag words, so the path with the fewest bits is not always the smallest.
But among paths whose data bytes leave the same remainder when divided by the size of a flag word, fewer bits are
never more bytes. So this parser works as `core.parser` does, and keeps the cheapest path for each remainder.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cython

from retropack.core.buffers import Ints, ints
from retropack.core.parser import MOST_RULES, Rule, cheapest_path
from retropack.core.streams import Flags

NO_PATH = 0x7FFFFFFF


class Whole(NamedTuple):
    """How many whole bytes, outside the flag words, a rule's `bits` and its `bits_each` include."""

    fixed: int
    each: int = 0


# A rule as the loop needs it. It sorts its landings into groups: the landings of one group give the same remainder
# to a token that starts anywhere. For each group it remembers the cheapest landing from the position before.
_State = cython.struct(
    shortest=cython.int,
    longest=cython.int,
    bits=cython.int,
    bits_each=cython.int,
    whole=cython.int,  # this and the next are remainders
    whole_each=cython.int,
    row_start=cython.Py_ssize_t,  # where its row starts in the reach table; negative without a row
    furthest=cython.int,  # the furthest landing that it has compared; -1 for none
)


def smallest_path(
    size: int, rules: Sequence[Rule], reach: Ints, whole: Sequence[Whole], flags: Flags, fixed_flags: int = 0
) -> tuple[int, bytearray, Ints]:
    """Return (bits, kinds, lengths) as `cheapest_path` does, for the path whose stream has the fewest bytes.

    `whole` has an entry for each rule. `fixed_flags` is how many bits the flag words hold before the first token and
    after the last, such as those of an end mark; `bits` leaves them out. Fixed whole bytes cannot change the choice.
    Only the positions on the path have a kind and a length. It is a ValueError if the rules cannot cover the input.
    """
    if len(whole) != len(rules) or not 1 <= flags.size <= 4 or min([rule.shortest for rule in rules]) < 1:
        raise IndexError("each rule needs its whole bytes and a length from 1 up, and a flag word has 1 to 4 bytes")
    if flags.size == 1:
        return cheapest_path(size, rules, reach)
    if len(rules) > MOST_RULES or size * (max([rule.row for rule in rules]) + 1) > len(reach):
        raise IndexError("there are too many rules, or one names a row that the table lacks")
    width = flags.size
    cost = ints((size + 1) * width)
    kinds = bytearray(size * width)
    lengths = ints(size * width)
    _search(size, rules, reach, whole, width, cost, kinds, lengths)
    choices = []
    for left in range(width):
        if cost[left] < NO_PATH:
            flag_words = -(-(cost[left] - 8 * left + fixed_flags + flags.early) // (8 * width))
            choices.append((left + width * flag_words, cost[left], left))
    if not choices:
        raise ValueError("the rules cannot cover the input")
    _, bits, remainder = min(choices)
    return bits, *_follow(size, whole, width, remainder, kinds, lengths)


@cython.boundscheck(False)  # lengths are clipped to the end, the rows have been checked, and remainders are below 4
def _search(
    size: int,
    rules: Sequence[Rule],
    reach: Ints,
    whole: Sequence[Whole],
    width: int,
    cost: Ints,
    kinds: bytearray,
    lengths: Ints,
) -> None:
    """Fill in the cheapest way to the end, at `width` * position + the remainder of its whole bytes."""
    count = len(rules)
    table = cython.declare(_State[256])
    for kind in range(count):
        shortest, longest, bits, row, bits_each = rules[kind]
        fixed, each = whole[kind]
        table[kind] = _State(shortest, longest, bits, bits_each, fixed % width, each % width, row * size, -1)
    landings = ints(4 * count)
    landing_costs = ints(4 * count)  # without `bits_each`
    for at in range(len(cost)):
        cost[at] = NO_PATH
    cost[size * width] = 0
    with cython.nogil:
        for pos in range(size - 1, -1, -1):
            for kind in range(count):
                first = pos + table[kind].shortest
                last = min(size, pos + table[kind].longest)
                if table[kind].row_start >= 0:
                    last = min(last, pos + reach[table[kind].row_start + pos])
                compared = table[kind].furthest
                table[kind].furthest = last if last >= first else -1
                if last < first:
                    continue
                step = table[kind].bits_each
                turn = table[kind].whole_each
                for group in range(width):
                    landing = first
                    low = cost[_cell(first, group, turn, width)] + step * first
                    known = landings[4 * kind + group]
                    if known <= last <= compared:  # only `first` is new
                        price = landing_costs[4 * kind + group] + step * known
                        landing = known if price < low else first
                        low = min(low, price)
                    else:
                        for other in range(first + 1, last + 1):
                            price = cost[_cell(other, group, turn, width)] + step * other
                            landing = other if price < low else landing
                            low = min(low, price)
                    landings[4 * kind + group] = landing
                    landing_costs[4 * kind + group] = low - step * landing
                    price = low - step * pos + table[kind].bits
                    at = _cell(pos, group + table[kind].whole, turn, width)
                    if price < cost[at]:
                        cost[at] = price
                        kinds[at] = kind
                        lengths[at] = landing - pos


@cython.cdivision(True)  # nothing here is negative
def _cell(pos: int, group: int, turn: int, width: int) -> int:
    """Where a group, or a number up to `width` above one, is at `pos`, for a rule with `turn` whole bytes a unit."""
    if turn:
        return pos * width + (group + (width - turn) * pos) % width
    return pos * width + (group - width if group >= width else group)


def _follow(
    size: int, whole: Sequence[Whole], width: int, remainder: int, kinds: bytearray, lengths: Ints
) -> tuple[bytearray, Ints]:
    """Pick out the path that starts with `remainder`."""
    fixed = ints(len(whole))
    each = ints(len(whole))
    for kind in range(len(whole)):
        fixed[kind], each[kind] = whole[kind]
    kinds_out = bytearray(size)
    lengths_out = ints(size)
    path_kinds = kinds_out
    path_lengths = lengths_out
    pos = 0
    while pos < size:
        kind = path_kinds[pos] = kinds[pos * width + remainder]
        length = path_lengths[pos] = lengths[pos * width + remainder]
        remainder = (remainder - fixed[kind] - each[kind] * length) % width
        pos += length
    return kinds_out, lengths_out
