import random
import struct
import subprocess

import brute_snes
import pytest
from cases import SAMPLES, patterned
from support import judge, judge_program, shared_files

import retropack
from retropack.codecs import named
from retropack.codecs.codec import EVIDENT, NO, TIDY
from retropack.codecs.rnc.checksum import crc

pytestmark = pytest.mark.filterwarnings("ignore::retropack.HardwareWarning")
CODEC = named("rnc")
TEXT = b"ABABABABABABC"
every_method = pytest.mark.parametrize("method", [1, 2])
every_goal = pytest.mark.parametrize("goal", CODEC.format.goals)
INPUTS = {name: raw for name, raw in SAMPLES.items() if raw} | {
    "many chunks": patterned(random.Random(1), 9000) * 3 + random.Random(2).randbytes(40000) + bytes(70000),
    "no matches": b"".join(bytes([a, b]) for a in range(128) for b in range(128, 256)) + b"\0\0\1\1",
}


def stream(method, body, raw):
    crcs = crc(raw, 0, len(raw)), crc(body, 0, len(body))
    return struct.pack(">3sBIIHHBB", b"RNC", method, len(raw), len(body), *crcs, 0, 1) + body


def low_bits(*fields):
    """A method 1 body without literals, from (value, width) pairs."""
    bits = "".join(f"{value:0{width}b}"[::-1] for value, width in [(0, 2), *fields])
    return int(bits[::-1], 2).to_bytes(len(bits) // 16 * 2 + 2, "little")


def test_the_crc():
    assert crc(b"123456789", 0, 9) == 0xBB3D


@pytest.mark.parametrize(("method", "body"), [(1, "0C881010050020040002414200 0043"), (2, "0F4142023C014300")])
def test_a_known_stream(method, body):
    packed = stream(method, bytes.fromhex(body), TEXT)
    assert retropack.read(packed + b"more")[:3] == (TEXT, len(packed), "rnc")
    assert retropack.compress(TEXT, "rnc", "original", method=method)[18:] == packed[18:]


@pytest.mark.parametrize(
    ("packed", "message"),
    [
        (stream(1, low_bits((17, 5)), TEXT), "17 codes"),
        (stream(1, low_bits((3, 5), (0x111, 12)), TEXT), "more codes than"),
        (stream(1, low_bits((1, 5), (1, 4), (0, 10), (1, 16), (1, 1)), TEXT), "not in its chunk's table"),
        (stream(1, low_bits((0, 15), (0, 16)), TEXT), "no literal runs"),
        (stream(1, low_bits(*[(1, 5), (1, 4)] * 3, (2, 16), (0, 3)), TEXT), "reaches 1 back"),
        (stream(2, bytes.fromhex("0F4142023C014300"), TEXT + b"!"), "ends after 13"),
        (stream(2, bytes.fromhex("0F4142023C014300"), TEXT[:-1]), "limit of 12"),
        (stream(2, bytes.fromhex("0F4142023C0143"), TEXT), "end with only 13"),
        (stream(2, bytes.fromhex("0F4142023C014300"), TEXT.lower()), "raw bytes fail"),
        (b"RNC\1" + struct.pack(">II", 100, 40) + bytes(range(40)), "ancient"),
        (b"RNC\1" + struct.pack(">II", 100, 40) + bytes(range(80)), "ancient"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(packed, message):
    with pytest.raises(retropack.Error, match=message):
        retropack.decompress(packed)


@every_method
def test_damage_behind_a_good_crc_is_refused(method):
    raw = SAMPLES["patterned"]
    body = retropack.compress(raw, "rnc", method=method)[18:]
    rng = random.Random(3)
    for size in range(len(body)):
        with pytest.raises(retropack.DataError):
            retropack.decompress(stream(method, body[:size], raw))
        damaged = body[:size] + rng.randbytes(1) + body[size + 1 :]
        try:
            assert retropack.decompress(stream(method, damaged, raw)) == raw
        except retropack.Error as error:
            assert "0x" in str(error)


def test_empty_input_is_refused():
    with pytest.raises(retropack.DataError, match="empty"):
        retropack.compress(b"", "rnc")


@every_method
def test_keys(method):
    keyed = retropack.compress(TEXT, "rnc", method=method, key=0x1234)
    plain = retropack.compress(TEXT, "rnc", method=method)
    with pytest.raises(retropack.DataError, match="has a key"):
        retropack.decompress(keyed)
    with pytest.raises(retropack.DataError, match="0x4321 is not"):
        retropack.decompress(keyed, key=0x4321)
    assert retropack.decompress(plain, key=0x1234) == TEXT
    assert retropack.info(keyed, key=0x1234)["keyed"]
    assert CODEC.successor(keyed, 0, "smallest") == {"method": method}
    assert CODEC.successor(b"pad" + plain, 3, "smallest") == {"method": method, "key": 0}


@pytest.mark.parametrize("path", shared_files("vectors/rnc/**/*.*.bin"))
def test_other_encoders_streams(path):
    name, variant, _ = path.name.split(".")
    packed, raw = path.read_bytes(), path.with_name(f"{name}.raw").read_bytes()
    options = {"method": int(variant[-1]), "key": 0x1234 if path.parent.name == "key" else 0}
    assert retropack.decompress(packed, key=options["key"]) == raw
    assert len(retropack.compress(raw, "rnc", **options)) <= len(packed)
    if variant.startswith("propack"):
        assert retropack.compress(raw, "rnc", "original", **options) == packed


@every_method
@every_goal
@pytest.mark.parametrize("name", INPUTS)
def test_ancient_reads_ours(method, goal, name, tmp_path):
    (tmp_path / "packed").write_bytes(retropack.compress(INPUTS[name], "rnc", goal, method=method))
    subprocess.run([judge_program("ancient"), "decompress", tmp_path / "packed", tmp_path / "raw"], check=True)
    assert (tmp_path / "raw").read_bytes() == INPUTS[name]


@every_method
@every_goal
@pytest.mark.parametrize("key", [0, 0x9A35])
def test_propack_reads_ours(method, goal, key):
    for raw in INPUTS.values():
        assert judge("propack").unpack(retropack.compress(raw, "rnc", goal, method=method, key=key), key) == raw


def test_method_2_is_minimal_at_every_distance():
    rng = random.Random(4)
    raw = rng.randbytes(200)
    while len(raw) < 2400:
        raw += raw[rng.randrange(len(raw)) :][: rng.randint(2, 12)] + rng.randbytes(rng.choice([0, 1, 14, 80]))
    assert len(retropack.compress(raw, "rnc", method=2)) == brute_snes.rnc2(raw)


def test_method_2_copies_at_most_255_bytes():
    tokens = retropack.info(retropack.compress(bytes(2000), "rnc", method=2), tokens=True)["tokens"]
    assert max(token["length"] for token in tokens) == 255


@every_method
def test_the_leeway_keeps_the_output_behind_the_input(method):
    raw = SAMPLES["tiles"] + random.Random(5).randbytes(3000)
    packed = retropack.compress(raw, "rnc", method=method)
    facts = retropack.info(packed, tokens=True)
    start = len(raw) + facts["leeway"] - len(packed)  # where the routine moves the stream to
    assert 0 < facts["leeway"] < 255
    for token, following in zip(facts["tokens"][1:], facts["tokens"][2:], strict=False):
        assert token["position"] + token["length"] <= start + following["offset"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("raw", "message"), [(random.Random(6).randbytes(30000), "in place"), (bytes(65537), "SNES")], ids=["noise", "long"]
)
def test_cautions(raw, message):
    with pytest.warns(retropack.HardwareWarning, match=message):
        retropack.compress(raw, "rnc", method=2)


def test_the_header_counts_every_chunk():
    assert retropack.info(retropack.compress(SAMPLES["noise"] * 40, "rnc", "original"))["chunks"] > 2
    assert retropack.info(retropack.compress(bytes(100000), "rnc"))["chunks"] == 1
    with pytest.raises(retropack.LimitError, match="only 255"):
        retropack.compress(bytes(256 * 12288), "rnc", "original")


def test_the_sift_agrees_with_the_judge():
    rng = random.Random(7)
    image, places = b"", []
    for size in range(1, 40):
        packed = retropack.compress(patterned(rng, 9 * size), "rnc", method=size % 2 + 1, key=size % 3)
        decoy = b"RNC\1" + struct.pack(">II", 50, rng.randint(1, 900)) + rng.randbytes(6)  # overlaps what follows
        image += rng.randbytes(size) + packed[:-1] + bytes([packed[-1] ^ 1]) + b"RNRNC" + decoy
        places.append(len(image))
        image += packed
    assert CODEC.probe.sift(image, 1, TIDY) == [(place, EVIDENT) for place in places]
    assert CODEC.probe.sift(memoryview(image), 4, TIDY) == [(place, EVIDENT) for place in places if place % 4 == 0]
    assert [offset for offset in range(len(image) + 1) if CODEC.probe.judge(image, offset) != NO] == places
