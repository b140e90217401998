import random

import brute_snes
import pytest
from cases import SAMPLES, patterned
from support import shared_files

import retropack
from retropack.codecs import named
from retropack.codecs.codec import NO, POSSIBLE, TIDY
from retropack.codecs.snes_lz import MIRROR
from retropack.core.changed_matches import Reach, find_sources

MEMBERS = ("lc-lz2", "lc-lz3", "hal")
READINGS = [(name, reading) for name in MEMBERS for reading in named(name).probe.readings]
every_member = pytest.mark.parametrize("name", MEMBERS)
every_reading = pytest.mark.parametrize(("name", "reading"), READINGS)


@pytest.mark.parametrize(
    ("name", "packed", "raw"),
    [
        ("lc-lz2", "014142 2243 424445 6210 830001 FF", "4142 434343 444544 101112 42434343"),
        ("lc-lz3", "010102 61 A183 C20002 FF", "0102 0000 8040 000201"),
        ("hal", "410102 A10000 C20004 FF", "01020102 8040 800201"),
        ("lc-lz2", "FF", ""),
        ("lc-lz2", "404142 62FE FF", "41 FEFF00"),
        ("lc-lz2", "010102 A00000 C10000 FC000001 FF", "0102 01 0102 02"),
        ("hal", "0001 A30000 FC010001 FF", "01 80018001 8001"),
        ("lc-lz3", "EC20 FF", "00" * 33),
    ],
)
def test_each_command(name, packed, raw):
    stream = bytes.fromhex(packed)
    assert retropack.read(stream + b"more", name)[:2] == (bytes.fromhex(raw), len(stream))


def test_the_wrong_byte_order_is_named():
    packed = retropack.compress(SAMPLES["tiles"], "lc-lz2", little_endian=True)
    with pytest.raises(retropack.DataError, match="byte order"):
        retropack.decompress(packed, "lc-lz2")


@pytest.mark.parametrize("path", shared_files(*(f"vectors/{name}/**/*.*.bin" for name in MEMBERS)))
def test_other_encoders_streams(path):
    options = {"little_endian": True} if path.parent.name == "little_endian" else {}
    name = path.parents[len(options)].name
    packed, raw = path.read_bytes(), path.with_name(path.name.split(".")[0] + ".raw").read_bytes()
    assert retropack.decompress(packed, name, **options) == raw
    ours = len(retropack.compress(raw, name, **options))
    assert ours == len(packed) if "sfc-comp" in path.name else ours <= len(packed)
    # A stream of a single token is too little to judge by.
    assert named(name).probe.judge(packed, 0, **options) == (TIDY if len(packed) > 4 else POSSIBLE)


@every_member
def test_minimal_with_mirrored_and_backward_copies(name):
    rng = random.Random(5)
    for _ in range(60):
        raw = bytes(rng.choices(rng.choice([b"\0\1", b"\1\x80", b"\0\1\x80\x42"]), k=rng.randint(1, 12)))
        while len(raw) < 160 and rng.random() < 0.9:
            part = raw[rng.randrange(len(raw)) :][:40]
            raw += rng.choice([part, part.translate(MIRROR), raw[:30][::-1], part[:2] * 18, rng.randbytes(20)])
        packed = retropack.compress(raw, name)
        assert (retropack.decompress(packed, name), len(packed)) == (raw, brute_snes.snes_lz(name, raw)), raw.hex()


@every_member
def test_the_longest_run_of_pairs(name):
    assert len(retropack.compress(b"\1\7" * (1024 if name == "hal" else 512), name)) == 5


def test_sources_against_a_plain_search():
    rng = random.Random(6)
    for _ in range(150):
        data = patterned(rng, rng.randint(0, 70))
        reach, longest = Reach(rng.randint(1, 80), rng.randint(1, 80)), rng.choice([4, 9, 100])
        (found,) = find_sources(data, MIRROR, [reach], longest)
        for pos in range(len(data)):
            wanted = data[pos : pos + longest]
            lengths = {
                (source, way): max(k for k in range(len(wanted) + 1) if read[:k] == wanted[:k])
                for source in range(max(0, pos - reach.farthest), min(pos, reach.below))
                for way, read in enumerate([data[source:], data[source:].translate(MIRROR), data[source::-1]])
            }
            assert found.lengths[pos] == max(lengths.values(), default=0)
            assert not found.lengths[pos] or lengths[found.sources[pos], found.ways[pos]] == found.lengths[pos]


@every_member
def test_copies_in_the_upper_half(name):
    """lc-lz3's two-byte sources stop at index 32767."""
    noise = random.Random(7).randbytes(40000)
    raw = noise + noise[32767:33767] + noise[35000:36000]
    packed = retropack.compress(raw, name)
    assert retropack.decompress(packed, name) == raw
    assert (len(packed) - 40000) // 500 == (2 if name == "lc-lz3" else 0)


@every_reading
def test_the_probe_knows_a_stream_from_other_data(name, reading):
    judge = named(name).probe.judge
    packed = retropack.compress(SAMPLES["tiles"], name, **reading)
    assert judge(b"pad" + packed + b"more", 3, **reading) == TIDY
    assert judge(packed[:-1], 0, **reading) == judge(packed, len(packed), **reading) == NO
    other = random.Random(8).randbytes(50000) + bytes(5000) + b"\xff" * 100 + b"".join(SAMPLES.values())
    verdicts = [judge(other, offset, **reading) for offset in range(len(other))]
    assert verdicts.count(TIDY) <= len(other) // 10000
    for offset, verdict in enumerate(verdicts):
        assert verdict == NO or retropack.decompress(other, name, offset, **reading)
