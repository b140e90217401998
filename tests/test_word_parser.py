"""The parser for wide flag words, against a search that keeps every count of flag bits."""

import random
from array import array

import pytest

from retropack.core.parser import Rule, cheapest_path
from retropack.core.streams import Flags
from retropack.core.word_parser import Whole, smallest_path


def random_format(rng):
    rules, whole = [], []
    for kind in range(rng.randint(1, 5)):
        share = Whole(rng.randint(0, 3), rng.choice([0, 0, 1, 2]))
        shortest = rng.randint(1, 4) if kind else 1
        bits, bits_each = 8 * share.fixed + rng.randint(1, 7), 8 * share.each + rng.choice([0, 0, 0, 3])
        rules.append(Rule(shortest, shortest + rng.randint(0, 9), bits, rng.randint(-1, 1) if kind else -1, bits_each))
        whole.append(share)
    return rules, whole


def token(rule, share, length):
    """(whole bytes, flag bits)"""
    data = share.fixed + share.each * length
    return data, rule.bits + rule.bits_each * length - 8 * data


def allowed(rule, pos, size, reach):
    return range(
        rule.shortest, min(rule.longest, size - pos, size if rule.row < 0 else reach[rule.row * size + pos]) + 1
    )


def written_size(data, flag_bits, flags):
    word = 8 * flags.size
    return data + flags.size * (flag_bits // word + 1 if flags.early else -(-flag_bits // word))


def fewest_bytes(size, rules, reach, whole, flags, fixed):
    ways = [{fixed: 0}] + [{} for _ in range(size)]  # flag bits -> the fewest whole bytes
    for pos in range(size):
        for rule, share in zip(rules, whole, strict=True):
            for length in allowed(rule, pos, size, reach):
                data, bits = token(rule, share, length)
                there = ways[pos + length]
                for so_far, data_so_far in ways[pos].items():
                    there[so_far + bits] = min(there.get(so_far + bits, 1 << 30), data_so_far + data)
    return min(written_size(data, bits, flags) for bits, data in ways[size].items())


def walk(path, size, rules, reach, whole):
    bits, kinds, lengths = path
    pos = data = flag_bits = 0
    while pos < size:
        assert lengths[pos] in allowed(rules[kinds[pos]], pos, size, reach)
        more_data, more_bits = token(rules[kinds[pos]], whole[kinds[pos]], lengths[pos])
        pos, data, flag_bits = pos + lengths[pos], data + more_data, flag_bits + more_bits
    assert bits == 8 * data + flag_bits
    return data, flag_bits


@pytest.mark.parametrize("early", [False, True])
@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_the_path_is_the_smallest(width, early):
    rng = random.Random(width)
    flags = Flags(width, early=early)
    gains = 0
    for _ in range(250):
        rules, whole = random_format(rng)
        size, fixed = rng.randint(0, 24), rng.randint(0, 20)
        reach = array("i", [rng.choice([0, 3, 12, rng.randint(0, 12)]) for _ in range(2 * size)])
        data, bits = walk(smallest_path(size, rules, reach, whole, flags, fixed), size, rules, reach, whole)
        found = written_size(data, bits + fixed, flags)
        assert found == fewest_bytes(size, rules, reach, whole, flags, fixed)
        data, bits = walk(cheapest_path(size, rules, reach), size, rules, reach, whole)
        gains += found < written_size(data, bits + fixed, flags)
    assert bool(gains) == (width > 1)


def test_rules_that_cannot_cover_the_input_are_refused():
    with pytest.raises(ValueError, match="cannot cover"):
        smallest_path(3, [Rule(2, 2, 9)], array("i"), [Whole(1)], Flags(2))


def test_a_missing_row_is_refused():
    with pytest.raises(IndexError):
        smallest_path(3, [Rule(1, 1, 9, 0)], array("i"), [Whole(1)], Flags(2))
