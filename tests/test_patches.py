import random

import pytest
from support import apply_patch

import retropack

SOURCE = random.Random(1).randbytes(0x470000)
EOF = 0x454F46


def edited(*edits):
    target = bytearray(SOURCE)
    for at, data in edits:
        target[at : at + len(data)] = data
    return bytes(target)


def inverted(start, end):
    return start, bytes(byte ^ 255 for byte in SOURCE[start:end])


TARGETS = {
    "same": lambda: SOURCE,
    "ends": lambda: edited(inverted(0, 1), inverted(len(SOURCE) - 1, len(SOURCE))),
    "near and far": lambda: edited(inverted(10, 12), inverted(14, 20), inverted(16380, 16390)),
    "fills": lambda: edited((100, b"ab" + bytes(70000) + b"c" + b"\n" * 20), (200000, b"\xff" * 14)),
    "at EOF": lambda: edited(inverted(EOF, EOF + 1)),
    "fill at EOF": lambda: edited((EOF, bytes(100))),
    "split at EOF": lambda: edited(inverted(EOF - 0xFFFF, EOF + 50)),
    "longer": lambda: SOURCE + b"x" + bytes(50),
    "shorter": lambda: edited(inverted(5, 9))[:1000],
}


@pytest.mark.parametrize("format", ["bps", "ips"])
@pytest.mark.parametrize("name", TARGETS)
def test_other_patchers_apply_ours(format, name):
    target = TARGETS[name]()
    patch = retropack.make_patch(SOURCE, target, format)
    assert apply_patch(patch, SOURCE) == target
    assert len(patch) < (66000 if name == "split at EOF" else 100)


def test_ips_stops_at_16_mib():
    source = bytes(1 << 24)
    assert retropack.make_patch(source, source[:-1] + b"x", "ips") == b"PATCH\xff\xff\xff\0\1xEOF"
    with pytest.raises(retropack.LimitError, match="use BPS"):
        retropack.make_patch(source, source + b"x", "ips")
