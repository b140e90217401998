import random

import pytest
from brute_force import match_length
from cases import SAMPLES, patterned

import retropack

FORMAT = "dkc-graphics"
HEADER = b"\0ABCDWw" + bytes(range(0x80, 0xA0))
START = "0 4 61626364"


def stream(nibbles):
    digits = nibbles.replace(" ", "") + "00"
    return HEADER + bytes.fromhex(digits + "0" * (len(digits) & 1))


@pytest.mark.parametrize(
    ("nibbles", "raw"),
    [
        ("1 7A", b"z"),
        ("2 797A", b"yz"),
        ("3 1 7A", b"zzzz"),
        ("4 0 5 2", b"AAABBBBB"),
        ("6 7 8", b"WwCD"),
        ("9 1", b"bc"),
        ("A 0 01", b"abc"),
        ("3 F 2E" * 15 + "B 1 00F", b"." * 270 + b"abcd"),
        ("C 2 0002", b"cdcdc"),
        ("D E", b"ddd"),
        ("F 0 F F", b"\x80\x81\x9e\x9f"),
    ],
)
def test_each_command(nibbles, raw):
    packed = stream(START + nibbles)
    assert retropack.read(packed + b"more", FORMAT)[:2] == (b"abcd" + raw, len(packed))


@pytest.mark.parametrize(
    ("nibbles", "message"),
    [
        ("D", "reaches 1 back"),
        (START + "C 0 0000", "distance 0"),
        (START + "C 0 0005", "reaches 5"),
        ("4F" * 3641, "65,536"),
    ],
    ids=["first", "zero", "far", "long"],
)
def test_refusals(nibbles, message):
    with pytest.raises(retropack.Error, match=message):
        retropack.decompress(stream(nibbles), FORMAT)


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_longer_search_never_loses(sample):
    assert len(retropack.compress(SAMPLES[sample], FORMAT)) <= len(retropack.compress(SAMPLES[sample], FORMAT, "fast"))


def least_nibbles(raw, header):
    """The shortest body for a header, by trying every token at every place."""
    pairs = [header[at : at + 2] for at in range(7, 39, 2)]
    cost = {len(raw): 2}
    for pos in reversed(range(len(raw))):
        byte, pair = raw[pos], raw[pos : pos + 2]
        tokens = [(1, 1 if byte in header[3:5] else 3), (2, 1 if pair == header[5:7] else 2 if pair in pairs else 5)]
        tokens += [(length, 2 + 2 * length) for length in range(3, 16)]
        runs = [length for length in range(3, 19) if raw[pos : pos + length] == bytes([byte]) * length]
        tokens += [(length, 2 if byte in header[1:3] else 4) for length in runs]
        for distance in range(1, pos + 1):
            for length in range(1, match_length(raw, pos, distance, 18) + 1):
                if length >= 3:
                    tokens.append((length, 4 if 0 <= distance - length <= 255 else 5 if 259 <= distance <= 4354 else 6))
                elif length == distance:
                    tokens.append((length, 1))
                elif length == 2 and 2 <= distance <= 17:
                    tokens.append((2, 2))
        cost[pos] = min(nibbles + cost[pos + length] for length, nibbles in tokens if pos + length <= len(raw))
    return cost[0]


def test_the_body_is_the_shortest_for_its_header():
    rng = random.Random(1)
    inputs = [patterned(rng, size) for size in [*range(40), *rng.choices(range(40, 400), k=15)]]
    for _ in range(10):  # copies from around 258 back, where the reach of command A depends on the length
        raw = rng.randbytes(280)
        for _ in range(12):
            raw += raw[-rng.randint(255, 276) :][: rng.randint(3, 18)]
        inputs.append(raw)
    for raw in inputs:
        packed = retropack.compress(raw, FORMAT)
        assert retropack.decompress(packed, FORMAT) == raw
        assert len(packed) == 39 + (least_nibbles(raw, packed[:39]) + 1) // 2
