"""The chains and the LZSS parsers, against plain searches and the general matcher and parser."""

import random

import pytest
from brute_force import match_length
from cases import patterned

import retropack
from retropack.codecs import named
from retropack.codecs.micro_machines import encoder, finders
from retropack.core import lzss, threads
from retropack.core.buffers import ints
from retropack.core.chains import fill_matches
from retropack.core.matches import Window, find_matches
from retropack.core.parser import Rule, cheapest_path
from retropack.core.trace import Trace

RNG = random.Random(9)
INPUTS = {
    "patterned": b"".join(patterned(RNG, 700) for _ in range(40)),
    "two symbols": bytes(RNG.choices(b"ab", k=20000)),
    "sparse": bytes(RNG.choices(b"\0\1\2", (60, 1, 1), k=30000)),
    "long runs": b"".join(bytes(RNG.randrange(3000)) + b"\1" for _ in range(30)),
    "the end repeats": b"abcdefghijklmnopq" + bytes(9) + b"abcdefghijklmnopq"[:-2],
}


@pytest.mark.parametrize("window", [Window(1, 4096, 65808), Window(2, 4096, 18), Window(3, 100, 273)], ids=str)
@pytest.mark.parametrize("name", INPUTS)
def test_chains_find_what_sorting_finds(name, window):
    data = INPUTS[name]
    matches = ints(len(data))
    fill_matches(data, window, 0, len(data) // 3, matches)
    fill_matches(data, window, len(data) // 3, len(data), matches)
    assert [match >> 13 for match in matches] == [n if n > 2 else 0 for n in find_matches(data, [window])[0]]
    for pos, match in enumerate(matches):
        length, distance = match >> 13, match & 0x1FFF
        if length:
            assert window.nearest <= distance <= min(pos, window.farthest)
            assert data[pos : pos + length] == data[pos - distance : pos - distance + length]


@pytest.mark.parametrize(("far", "overlap"), [(False, True), (True, True), (False, False)])
@pytest.mark.parametrize("name", INPUTS)
def test_greedy_breaks_ties_as_asked(name, far, overlap):
    data = INPUTS[name][:2500]
    _, count, tokens = lzss.greedy(data, lzss.Grammar(2, 200, (40,)), far=far, overlap=overlap)
    pos = 0
    for token in tokens[:count]:
        distances = range(2, min(pos, 200) + 1)[:: -1 if far else 1]
        found = [(match_length(data, pos, d, 40 if overlap else min(d, 40)), d) for d in distances]
        length, distance = max(found, key=lambda match: match[0], default=(0, 0))
        assert token == (length << 13 | distance if length > 2 else 1 << 13)
        pos += token >> 13
    assert pos == len(data)


@pytest.mark.parametrize("name", INPUTS)
def test_two_lengths_of_each_form_are_enough(name):
    data, grammar = INPUTS[name], lzss.Grammar(1, 4096, (16, 272, 65808))
    rules = [Rule(1, 1, 9), Rule(3, 16, 17, 0), Rule(17, 272, 25, 0), Rule(273, 65808, 33, 0)]
    reach = find_matches(data, [grammar.window])[0]
    assert lzss.cheapest(data, grammar).bits == cheapest_path(len(data), rules, reach)[0]


@pytest.mark.parametrize("format", ["lz11", "yay0"])
def test_threads_change_no_byte(format, monkeypatch):
    raw = b"".join(INPUTS.values()) * 10
    assert len(raw) > 2 * lzss.BLOCK
    streams = set()
    for count in (1, 3):
        monkeypatch.setattr(threads, "processors", lambda count=count: count)
        streams.add(retropack.compress(raw, format))
    assert [retropack.decompress(packed) for packed in streams] == [raw]


@pytest.mark.parametrize("name", INPUTS)
@pytest.mark.parametrize("patience", [0, 24])
def test_nested_windows_lose_no_match(name, patience, monkeypatch):
    data, size = INPUTS[name], len(INPUTS[name])
    monkeypatch.setattr(finders, "STEPS_A_BYTE", patience)
    found, distances = finders.find_copies(data, encoder.WINDOWS, 0)
    exact = find_matches(data, encoder.WINDOWS)[0]
    for pos in range(size):
        ours = theirs = 2
        for row, window in enumerate(encoder.WINDOWS):
            length, distance = found[row * size + pos], distances[row * size + pos]
            ours, theirs = max(ours, length), max(theirs, exact[row * size + pos])
            assert ours == theirs
            if length > 2:
                assert window.nearest <= distance <= min(pos, window.farthest)
                assert data[pos : pos + length] == data[pos - distance : pos - distance + length]


def outcome(format, packed, trace):
    codec = named(format)
    try:
        return codec.decode(packed, 0, trace, **codec.defaults["read"])[:2]
    except retropack.Error as error:
        return str(error)


@pytest.mark.parametrize("format", ["lz10", "lz11", "yaz0", "blz", "gba-huffman"])
def test_the_quick_loops_agree_with_the_careful_ones_on_damaged_streams(format):
    rng = random.Random(4)
    whole = retropack.compress(INPUTS["patterned"][:3000] + INPUTS["sparse"][:3000], format)
    for _ in range(300):
        packed = bytearray(whole[: rng.choice([len(whole), len(whole), rng.randrange(20, len(whole))])])
        packed[rng.randrange(16, len(packed))] = rng.randrange(256)
        assert outcome(format, packed, None) == outcome(format, packed, Trace())


def test_a_stream_whose_tables_are_mapped():
    raw = INPUTS["long runs"] * ((8 << 20) // len(INPUTS["long runs"]) + 1)
    for goal in ("smallest", "fast"):
        assert retropack.decompress(retropack.compress(raw, "lz11", goal)) == raw
