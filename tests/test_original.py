"""The goal "original" writes what the original tools wrote, and `matching` finds its options."""

import hashlib
import json
import random

import art
import brute_nintendo
import pytest
from cases import CASES, SAMPLES, patterned
from support import SHARED, or_skip, run, targets

import retropack
from retropack.codecs.codec import EVIDENT
from retropack.codecs.micro_machines import probe

pytestmark = pytest.mark.filterwarnings("ignore::retropack.HardwareWarning")
ROWS = [
    pytest.param(row, id=f"{row['format']}-{row['file'].split('/')[-1]}-{row['options']}")
    for row in targets("original.tsv")
]


@pytest.mark.parametrize("row", or_skip(ROWS))
def test_the_hashes_of_other_tools(row):
    raw = (SHARED / row["file"]).read_bytes()
    packed = retropack.compress(raw, row["format"], "original", **json.loads(row["options"]))
    assert (len(packed), hashlib.sha256(packed).hexdigest()) == (int(row["size"]), row["sha256"])
    assert retropack.decompress(packed, row["format"]) == raw
    options = retropack.matching(packed, row["format"])
    assert retropack.compress(raw, row["format"], "original", **options) == packed


TILES = art.gba_tiles(64)


@pytest.mark.parametrize("case", [case for case in CASES if case.goal == "original"], ids=lambda case: case.id)
@pytest.mark.parametrize("sample", ["patterned", "tiles", "empty"])
def test_matching_finds_options_for_every_format(case, sample):
    raw, writing, reading = case.prepare(SAMPLES[sample])
    packed = retropack.compress(raw, case.format, "original", **writing)
    options = retropack.matching(b"head" + packed, case.format, 4, **reading)
    assert retropack.compress(raw, case.format, "original", **options) == packed
    assert retropack.info(packed, case.format, **reading)["original"] == "matches"


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("lz10", {}),
        ("lz10", {"prefer": "far"}),
        ("lz10", {"vram_safe": False}),
        ("lz10", {"overflow": 12}),
        ("lz11", {"prefer": "near"}),
        ("gba-huffman", {"bits": 4, "heavy_first": True}),
        ("yaz0", {"alignment": 128}),
    ],
)
def test_matching_names_only_the_options_that_are_needed(format, options):
    packed = retropack.compress(TILES + bytes(5), format, "original", **options)
    assert retropack.matching(packed + b"\xee" * 8) == options


def test_matching_sees_past_a_prefix_and_minds_the_padding():
    packed = retropack.compress(b"abcdef", "gba-rle", "original")
    assert retropack.matching(b"LZ77" + packed) == {}
    assert retropack.matching(packed[:-1]) == retropack.matching(packed[:-1] + b"\1") == {"pad": False}


def test_matching_says_when_nothing_matches():
    for format in ("lz10", "lz11", "yaz0", "blz", "micro-machines", "zx0"):
        assert retropack.matching(retropack.compress(TILES, format), format) is None
    assert "original" not in retropack.info(retropack.compress(TILES, "zx0"), "zx0")
    with pytest.raises(retropack.DataError):
        retropack.matching(retropack.compress(TILES, "lz10")[:50])


def test_info_says_which_flags_reproduce_a_stream(here):
    (here / "far").write_bytes(retropack.compress(TILES, "lz10", "original", prefer="far", vram_safe=False))
    assert "--goal original --no-vram-safe --prefer far\n" in run("info", "far").out
    assert json.loads(run("info", "far", "--json").out)["original_options"] == {"vram_safe": False, "prefer": "far"}
    (here / "ours").write_bytes(retropack.compress(TILES, "lz10"))
    assert "no options give these bytes" in run("info", "ours").out
    (here / "large").write_bytes(retropack.compress(bytes(2 << 20), "yaz0", "original"))
    assert "not tried" in run("info", "large").out
    assert "the same bytes with --goal original\n" in run("info", "large", "--original").out


def test_huffman_has_no_original_shared_table():
    with pytest.raises(retropack.OptionError, match="leave out shared_table"):
        retropack.compress(TILES, "gba-huffman", "original", shared_table=True)


@pytest.mark.parametrize(
    ("raw", "packed"),
    [
        (b"AAAA", "60 41 11 FF"),  # a repeat comes before a copy
        (b"A" + bytes(range(66, 90)), "60 41 7F 07 FF"),
        (b"qzj-jzq", "0C 71 7A 6A 2D 60 01 FF"),
        (bytes(range(0, 50, 2)), "10 00 02 04 0E" + bytes(range(6, 50, 2)).hex() + "FF"),  # three singles, a run of 22
    ],
)
def test_codemasters_choices(raw, packed):
    assert retropack.compress(raw, "micro-machines", "original") == bytes.fromhex(packed)


def test_codemasters_tokens_against_a_plain_search():
    rng = random.Random(8)
    for size in (40, 300, 300, 1200, 2000):
        raw = patterned(rng, size)
        tokens = retropack.info(retropack.compress(raw, "micro-machines", "original"), "micro-machines", tokens=True)
        ours = [(t["position"], t["kind"], t["length"], t.get("distance")) for t in tokens["tokens"]]
        assert [token for token in ours if "literal" not in token[1]][:-1] == list(brute_nintendo.codemasters(raw))


def test_the_probe_is_sure_of_what_codemasters_would_write():
    packed = retropack.compress(TILES, "micro-machines", "original")
    assert (100, EVIDENT) in probe.sift(bytes(100) + packed + bytes(100), 1, EVIDENT)
