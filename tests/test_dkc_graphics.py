import pytest
from cases import SAMPLES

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
