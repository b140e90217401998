"""The compact dialect is frozen. The golden files must decode for ever, and are never made again."""

import random
from itertools import pairwise
from math import inf

import pytest
from cases import patterned
from support import ROOT

import retropack

GOLDEN = ROOT / "tests/golden"


def pack(raw, previous=None):
    return retropack.compress(raw, "zx-delta", dialect="compact", previous=previous, frame_size=len(raw))


def read(packed, previous, offset=0):
    return retropack.read(packed, "zx-delta", offset, dialect="compact", previous=previous, frame_size=len(previous))


@pytest.mark.parametrize(
    ("stream", "changes"),
    [
        ("ff", {}),
        ("00 41 7f 42 ff", {0: b"A", 128: b"B"}),
        ("80 4142 bf 4344 ff", {0: b"AB", 65: b"CD"}),
        ("c0 414243 cf 444546 ff", {0: b"ABC", 18: b"DEF"}),
        ("d0 41424344 df" + "45" * 19 + "ff", {0: b"ABCD" + b"E" * 19}),
        ("02 41 e0 00 42 ef ff", {2: b"AA" + b"B" * 17}),
        ("f0 00 41 fb 00 42 ff", {64: b"A", 833: b"B"}),
        ("fc 00 41 fc ff" + "42" * 256 + "ff", {0: b"A" + b"B" * 256}),
        ("00 41 fd 00 00 42 fd ff ff", {0: b"AA" + b"B" * 257}),
        ("fe 0000 fe e703 00 41 ff", {999: b"A"}),
        ("f0 e2 ff", {64: bytes([63] * 3)}),  # a repeat may take its byte from the frame before
        ("fe e803 ff", {}),
    ],
)
def test_each_opcode_at_both_ends_of_its_range(stream, changes):
    previous = bytes(k & 63 for k in range(1000))
    wanted = bytearray(previous)
    for at, data in changes.items():
        wanted[at : at + len(data)] = data
    assert read(bytes.fromhex(stream) + b"more", previous)[:2] == (wanted, len(bytes.fromhex(stream)))


@pytest.mark.parametrize(
    ("stream", "message"),
    [
        ("e0 ff", "no byte before"),
        ("0a 41 ff", "leaves"),
        ("89 4142 ff", "leaves"),
        ("00 41 e9 ff", "leaves"),
        ("f0 ff", "leaves"),
        ("fe 0b00 ff", "leaves"),
        ("00 41", "input ends"),
    ],
)
def test_bad_streams(stream, message):
    with pytest.raises(retropack.DataError, match=message):
        read(bytes.fromhex(stream), bytes(10))


def golden_frames():
    raw = (GOLDEN / "compact-v1.frames").read_bytes()
    return [raw[at : at + 6912] for at in range(0, len(raw), 6912)]


def test_golden_stream_decodes():
    packed = (GOLDEN / "compact-v1.zxd").read_bytes()
    at = 0
    for previous, frame in pairwise([bytes(6912), *golden_frames()]):
        stream = read(packed, previous, at)
        assert stream.data == frame
        at += stream.packed_size
    assert at == len(packed)


def test_the_encoder_still_writes_the_golden_stream():
    deltas = [pack(frame, previous) for previous, frame in pairwise([bytes(6912), *golden_frames()])]
    assert b"".join(deltas) == (GOLDEN / "compact-v1.zxd").read_bytes()


def least_size(raw, previous):
    """Every opcode at every position."""
    size = len(raw)
    rest = [0] * (size + 1)
    for pos in range(size, -1, -1):
        same = next((k for k in range(size - pos) if raw[pos + k] != previous[pos + k]), size - pos)
        if pos + same == size:
            rest[pos] = 1
            continue
        repeats = next((k for k in range(size - pos) if raw[pos + k] != raw[pos - 1]), size - pos) if pos else 0
        moves = [(skip + n, 1 + n) for n, most in ((1, 127), (2, 63), (3, 15)) for skip in range(min(same, most) + 1)]
        moves += [(n, n + (1 if 4 <= n <= 19 else 2)) for n in range(1, 257)]
        moves += [(n, 1 if n <= 16 else 2) for n in range(1, min(repeats, 256) + 1)]
        moves += [(n, 1 if n % 64 == 0 and n <= 768 else 3) for n in range(1, same + 1)]
        rest[pos] = min((cost + rest[pos + step] for step, cost in moves if pos + step <= size), default=inf)
    return rest[0]


def test_minimal_against_brute_force():
    rng = random.Random(11)
    for size in [*range(1, 30), *rng.choices(range(30, 400), k=25), 1200, 2000]:
        previous = rng.choice([bytes(size), patterned(rng, size)])
        raw = bytearray(previous)
        for _ in range(rng.randint(0, 6)):
            at, length = rng.randrange(size), rng.choice([1, 1, 2, 3, 5, 20, 300])
            raw[at : at + length] = patterned(rng, len(raw[at : at + length]))
        packed = pack(raw, previous)
        assert (len(packed), read(packed, previous).data) == (least_size(raw, previous), raw)


def test_the_largest_frame():
    raw = random.Random(12).randbytes(65535)
    assert read(pack(raw), bytes(65535)).data == raw
    assert len(pack(bytes(65534) + b"A")) == 6
