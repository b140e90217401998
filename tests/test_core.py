"""The match finder, the parser and the file writer, each against a plain statement of what it should do."""

import random
from array import array
from pathlib import Path

import pytest
from brute_force import match_length
from cases import patterned
from support import files_in

from retropack.core.buffers import ints
from retropack.core.files import write_files
from retropack.core.matches import Window, find_matches
from retropack.core.numbers import parse_number
from retropack.core.parser import Rule, cheapest_path
from retropack.core.suffixes import sort_suffixes


def check_matches(data, windows, positions):
    lengths, distances = find_matches(data, windows)
    for row, (nearest, farthest, longest) in enumerate(windows):
        for pos in positions:
            reach = [match_length(data, pos, d, longest) for d in range(nearest, min(pos, farthest) + 1)]
            length, distance = lengths[row * len(data) + pos], distances[row * len(data) + pos]
            assert length == max(reach, default=0)
            assert not length or (distance >= nearest and reach[distance - nearest] == length)


@pytest.mark.parametrize("seed", range(60))
def test_matches_are_the_longest(seed):
    rng = random.Random(seed)
    data = patterned(rng, rng.choice([1, 2, 3, 6, 40, 300]))
    windows = [Window(n, n + rng.randrange(40), rng.choice([1, 2, 18, 500])) for n in rng.choices(range(1, 9), k=3)]
    check_matches(data, windows, range(len(data)))


@pytest.mark.parametrize("longest", [18, 300])
def test_matches_across_the_seams_of_blocks(longest):
    rng = random.Random(1)
    data = b"".join(patterned(rng, 500) for _ in range(65)) + b"abc" * 150 + patterned(rng, 300) * 2
    check_matches(data, [Window(2, 30, longest)], range(32400, len(data)))


@pytest.mark.parametrize("seed", range(60))
def test_the_path_is_the_cheapest(seed):
    rng = random.Random(seed)
    size = rng.randrange(80)
    reach = array("i", [rng.choice([0, 3, 9, 30]) for _ in range(2 * size)])
    rules = [Rule(1, 1, 9)] + [
        Rule(low, low + rng.randrange(25), rng.randrange(1, 40), rng.randrange(-1, 2), rng.choice([0, 0, 8]))
        for low in rng.choices(range(1, 6), k=4)
    ]

    def moves(pos):
        for kind, rule in enumerate(rules):
            longest = min(rule.longest, size - pos, reach[rule.row * size + pos] if rule.row >= 0 else size)
            for length in range(rule.shortest, longest + 1):
                yield (kind, length), rule.bits + rule.bits_each * length

    cost = [0] * (size + 1)
    for pos in range(size - 1, -1, -1):
        cost[pos] = min(bits + cost[pos + length] for (_, length), bits in moves(pos))
    bits, kinds, lengths = cheapest_path(size, rules, reach)
    assert bits == cost[0]
    for pos in range(size):
        assert dict(moves(pos))[kinds[pos], lengths[pos]] + cost[pos + lengths[pos]] == cost[pos]


@pytest.mark.parametrize("text", ["31", "031", "0x1F", "0X1f", "$1F", "1Fh", " 1FH ", "$00:1F"])
def test_numbers(text):
    assert parse_number(text) == 31


@pytest.mark.parametrize("text", ["", "1F", "-1", "0x", "1.5", "$"])
def test_not_numbers(text):
    with pytest.raises(ValueError):
        parse_number(text)


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize(("method", "count"), [("write_bytes", 3), ("replace", 6)])
def test_a_failure_at_any_step_leaves_everything_as_it_was(tmp_path, monkeypatch, failure, method, count):
    for name in ("a", "b", "stale"):
        (tmp_path / name).write_bytes(name.encode())
    before = files_in(tmp_path)
    real = getattr(Path, method)
    files = {tmp_path / name: b"new" for name in ("a", "deep/er/c", "b")}
    for step in range(count):
        calls = iter(range(100))

        def failing(self, argument, calls=calls, step=step):
            result = real(self, argument)
            if next(calls) == step:
                raise failure
            return result

        with monkeypatch.context() as patch:
            patch.setattr(Path, method, failing)
            with pytest.raises(type(failure)):
                write_files(files, [tmp_path / "stale"], make_folders=True)
        assert files_in(tmp_path) == before
        assert not (tmp_path / "deep").exists()
    write_files(files, [tmp_path / "stale"], make_folders=True)
    assert files_in(tmp_path) == {"a": b"new", "b": b"new", "deep/er/c": b"new"}


def test_writing_keeps_links_and_permissions(tmp_path):
    (tmp_path / "real").write_bytes(b"old")
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    write_files({tmp_path / "link": b"new"})
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_bytes() == b"new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("depth", [18, 273, 5000])
@pytest.mark.parametrize("repeated", [0, 8, 200, 900])
@pytest.mark.parametrize("values", [4, 256])
def test_suffixes_are_in_order_however_many_of_them_tie(depth, repeated, values):
    noise = bytes(random.Random(repeated).choices(range(values), k=2000))
    data = noise + noise[100 : 100 + repeated] + bytes(repeated // 4) + noise[:7]
    order, rank = ints(len(data)), ints(len(data))
    sort_suffixes(data, 0, len(data), depth, order, rank)
    heads = [(data[pos:] + data[:pos])[:depth] for pos in order]
    assert heads == sorted(heads)
    assert [rank[pos] for pos in order] == list(range(len(data)))
