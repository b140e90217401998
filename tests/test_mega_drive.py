"""Kosinski, Nemesis and Enigma, beyond the shared suite."""

import random
import struct
from array import array
from itertools import product

import art
import brute_mega_drive as brute
import pytest
from cases import SAMPLES, patterned
from support import shared_files

import retropack
from retropack.codecs import named
from retropack.codecs.codec import EVIDENT, NO, TIDY
from retropack.codecs.enigma.search import Search

NAMES = ("kosinski", "nemesis", "enigma")
MODULED = {"moduled": True}


def as_bytes(words):
    return struct.pack(f">{len(words)}H", *words)


def random_map(rng, size):
    """Runs and single words, with a rising series that is taken up again and again."""
    base = rng.choice([0, 0, 5, 0x7FC, 0xFFFC])
    others = [rng.randrange(rng.choice([4, 16, 2048])) | rng.choice([0, 0, 0x800, 0x8000]) for _ in range(4)]
    words = []
    while len(words) < size:
        length = rng.choice([1, 1, 1, 1, 2, 3, 17])
        kind = rng.randrange(5)
        if kind == 0:
            words += [(base + k) & 0xFFFF for k in range(length)]
            base += length - rng.choice([0, 0, 0, 1])
        elif kind == 1:
            words += rng.choices(others, k=length)
        else:
            first, step = rng.choice(others), rng.choice([0, 0, 1, -1])
            words += [(first + step * k) & 0xFFFF for k in range(length)]
    return tuple(words[:size])


def sample(name):
    return as_bytes(random_map(random.Random(1), 400)) if name == "enigma" else art.gba_tiles(24)


@pytest.mark.parametrize(
    ("name", "stream", "raw"),
    [
        ("kosinski", "1B 05 41 42 FE F8 09 43 FD 00 F0 00", b"ABABABABABABCABC"),
        ("nemesis", "00 01 81 71 00 FF 01 FB 1F D9 00", b"\x11" * 30 + b"\x22" * 2),
        ("enigma", "03 01 00 01 00 00 09 28 1B FC", as_bytes([1, 2, 3, 0, 0, 0, 0x805])),
    ],
)
def test_worked_examples(name, stream, raw):
    assert retropack.read(bytes.fromhex(stream), name) == (raw, len(stream.split()), name, ())


@pytest.mark.parametrize(
    "path", shared_files(*(f"vectors/{name}/*.bin" for name in NAMES), "vectors/kosinski/mod*/*.bin")
)
def test_other_encoders(path):
    options = MODULED if path.parent.name == "moduled" else {}
    name = "kosinski" if options else path.parent.name
    stem, encoder, _ = path.name.split(".")
    raw, theirs = path.with_name(f"{stem}.raw").read_bytes(), path.read_bytes()
    stream = retropack.read(theirs, name, **options)
    assert stream.data == raw
    assert len(retropack.compress(raw, name, **options)) <= stream.packed_size
    assert named(name).probe.judge(theirs, 0, **options) >= TIDY
    if encoder == "accurate":
        assert retropack.compress(raw, name, "original", **options) == theirs


def test_kosinski_fetches_flags_before_the_end_mark_s_bytes():
    packed = retropack.compress(bytes(range(14)), "kosinski")
    assert packed == b"\xff\xbf" + bytes(range(14)) + b"\0\0" + b"\0\xf0\0"


@pytest.mark.parametrize("distance", [256, 257, 8192, 8193])
def test_kosinski_reaches_exactly_as_far_as_the_format(distance):
    raw = b"\xfe\xff\xfe" + bytes(distance - 3) + b"\xfe\xff\xfe"
    packed = retropack.compress(raw, "kosinski")
    tokens = retropack.info(packed, "kosinski", tokens=True)["tokens"]
    assert retropack.decompress(packed, "kosinski") == raw
    assert tokens[-2].get("distance") == (distance if distance <= 8192 else None)


def test_sega_s_kosinski_pauses_and_pads():
    raw = patterned(random.Random(1), 3000) * 30
    packed = retropack.compress(raw, "kosinski", "original")
    tokens = retropack.info(packed, "kosinski", tokens=True)["tokens"]
    assert [token["position"] // 0xA000 for token in tokens if token["kind"] == "nothing"] == [1, 2]
    assert (len(packed) % 16, retropack.decompress(packed, "kosinski")) == (0, raw)


@pytest.mark.parametrize(("size", "cause"), [(0, "even size"), (7, "even size"), (0xA000, "32,768"), (65536, "2 over")])
def test_sizes_that_the_module_queue_gets_wrong_are_refused(size, cause):
    with pytest.raises(retropack.Error, match=cause):
        retropack.compress(bytes(size), "kosinski", **MODULED)


def test_modules_are_read_as_the_game_reads_them():
    raw = patterned(random.Random(1), 0x8000)
    body = retropack.compress(raw, "kosinski", **MODULED)[2:]
    assert retropack.decompress(b"\xa0\0" + body, "kosinski", **MODULED) == raw
    stream = retropack.read(b"\x7f\xf0" + body, "kosinski", **MODULED)
    assert stream.data == raw[:-16]
    assert "16 bytes too many" in stream.warnings[0]
    with pytest.raises(retropack.DataError, match="2 bytes short"):
        retropack.read(b"\0\x0a" + retropack.compress(bytes(8), "kosinski"), "kosinski", **MODULED)


def test_a_module_cannot_copy_from_the_one_before():
    first = retropack.compress(bytes(4096), "kosinski")
    packed = b"\x10\x02" + first + bytes(-len(first) % 16) + b"\x20\0\xff\0\xf0\0" + bytes(40)
    with pytest.raises(retropack.DataError, match="reaches 1 back with only 0"):
        retropack.read(packed, "kosinski", **MODULED)


@pytest.mark.parametrize("options", [{}, MODULED])
def test_a_successor_is_moduled_if_the_old_stream_is(options):
    packed = retropack.compress(patterned(random.Random(1), 9000), "kosinski", **options)
    assert named("kosinski").successor(b"ab" + packed, 2, "smallest") == options


@pytest.mark.parametrize(("name", "size"), [("nemesis", 0), ("nemesis", 33), ("enigma", 3)])
def test_partial_tiles_and_words_are_refused(name, size):
    with pytest.raises(retropack.DataError, match=f"is {size} bytes"):
        retropack.compress(bytes(size), name)


def test_more_tiles_than_video_memory_holds():
    with pytest.warns(retropack.HardwareWarning, match="2,049 tiles"):
        retropack.compress(bytes(32 * 2049), "nemesis")


def test_nemesis_tables_are_read_as_the_game_reads_them():
    """The first byte is a colour without its top bit, the later code wins, and the escape wins over both."""
    packed = bytes.fromhex("0001 03 7100 84 7100 7101 FF") + int("1111111110101" + "0" * 11, 2).to_bytes(3, "big")
    assert retropack.decompress(packed, "nemesis") == b"\x55" * 4 + b"\x44" * 28


def test_nemesis_with_overlapping_codes():
    """Codes cover every byte here, so any body is valid. Listing tokens reads it one code at a time."""
    rng = random.Random(1)
    for _ in range(50):
        codes = [(1, 0), (1, 1), *((width, rng.randrange(1 << width)) for width in rng.choices(range(2, 9), k=3))]
        table = b"".join(
            bytes([0x80 | k, rng.randrange(3) << 4 | width, code]) for k, (width, code) in enumerate(codes)
        )
        packed = b"\0\x08" + table + b"\xff" + rng.randbytes(900)
        tokens = retropack.info(packed, "nemesis", tokens=True)["tokens"][1:]
        lows = [token["value"] for token in tokens for _ in range(token["length"])]
        assert [byte & 15 for byte in retropack.decompress(packed, "nemesis")] == lows


def test_nemesis_is_no_larger_than_sega_s_and_keeps_the_escape_free():
    rng = random.Random(1)
    for _ in range(40):
        raw = patterned(rng, 32 * rng.randint(1, 200))
        packed = retropack.compress(raw, "nemesis")
        assert len(packed) <= retropack.read(retropack.compress(raw, "nemesis", "original"), "nemesis").packed_size
        assert named("nemesis").probe.judge(packed, 0) >= TIDY


def test_enigma_is_minimal():
    rng = random.Random(1)
    narrowed = 0
    for size in [*range(16), *rng.choices(range(8, 30), k=24)]:
        words = random_map(rng, size)
        packed = retropack.compress(as_bytes(words), "enigma")
        assert retropack.decompress(packed, "enigma") == as_bytes(words)
        assert len(packed) == brute.enigma(as_bytes(words)), words
        assert 1 <= packed[0] <= 11
        narrowed += any(word & ~(packed[1] << 11 | (1 << packed[0]) - 1) for word in words)
    assert narrowed


def test_enigma_s_search_is_exact_on_long_maps():
    rng = random.Random(2)
    for _ in range(12):
        words = random_map(rng, 300)
        search = Search(array("H", words), 1 << 30)
        for (width, mask), common in product([(11, 31), (11, 17), (4, 17)], rng.sample(words, 2)):
            bits = search.shortest(mask << 11 | (1 << width) - 1, width + mask.bit_count(), [common])
            assert (bits if bits < 1 << 20 else None) == brute.enigma_bits(words, width, mask, common)


def test_enigma_is_no_larger_than_sega_s_when_its_steps_run_out(monkeypatch):
    monkeypatch.setattr("retropack.codecs.enigma.encoder.STEPS", 0)
    rng = random.Random(1)
    for raw in [rng.randbytes(40000), *(patterned(rng, 8000) for _ in range(40))]:
        packed = retropack.compress(raw, "enigma")
        assert retropack.decompress(packed, "enigma") == raw
        assert len(packed) <= len(retropack.compress(raw, "enigma", "original"))


@pytest.mark.parametrize(("header", "warned"), [("0000", True), ("1001", True), ("1000", False), ("0B1F", False)])
def test_enigma_warns_of_values_that_the_game_misreads(header, warned):
    width, mask = bytes.fromhex(header)
    bits = "1000000" + "0" * (width + mask.bit_count()) + "1111111"
    packed = bytes.fromhex(header) + bytes(4) + int(bits.ljust(32, "0"), 2).to_bytes(4, "big")
    stream = retropack.read(packed, "enigma")
    assert (stream.data, bool(stream.warnings)) == (b"\0\0", warned)


def test_enigma_output_is_limited():
    with pytest.raises(retropack.LimitError, match="65,536"):
        retropack.read(b"\1" + bytes(30000), "enigma")


@pytest.mark.parametrize("name", NAMES)
def test_probes_find_streams_among_noise(name):
    codec, rng = named(name), random.Random(1)
    image, wanted = bytearray(), {}
    for goal, options in product(("original", "smallest"), codec.variants):
        image += rng.randbytes(5000 + len(image) % 2)
        wanted[len(image)] = EVIDENT if goal == "original" else TIDY
        image += retropack.compress(sample(name), name, goal, **options)
    found = dict(codec.probe.sift(image, 2, TIDY))
    assert all(found[offset] >= least for offset, least in wanted.items())
    for offset, verdict in found.items():
        assert verdict == max(codec.probe.judge(image, offset, **reading) for reading in codec.probe.readings)


@pytest.mark.parametrize("name", NAMES)
def test_probes_see_nothing_evident_in_noise_or_padding(name):
    probe = named(name).probe
    data = random.Random(1).randbytes(200000) + b"\xff" * 200000 + bytes(200000) + SAMPLES["tiles"]
    assert probe.sift(data, 2, EVIDENT) == []
    assert [probe.judge(data, offset) for offset in (-1, len(data) - 1, len(data), len(data) + 9)] == [NO] * 4


@pytest.mark.parametrize(
    ("name", "endless"),
    [("kosinski", b"\xff" * 9 + b"\xfe" + b"\xff" * 7 + b"\xfe"), ("enigma", b"\x0b\x1f\x3c\xf3\xcf")],
)
def test_a_sift_goes_on_after_endless_would_be_streams(name, endless):
    data = endless * 40000 + bytes(200000)
    packed = retropack.compress(sample(name), name, "original")
    assert (len(data), EVIDENT) in named(name).probe.sift(data + packed, 2, EVIDENT)
