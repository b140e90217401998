"""Formats that a TOML file describes."""

import csv
import json
import random
import subprocess
import sys
from pathlib import Path

import art
import pytest
from cases import SAMPLES, patterned
from described_support import Damaged, Plain
from support import SHARED, judge, or_skip, run

import retropack
from retropack.codecs import CODECS, named
from retropack.codecs.codec import EVIDENT, POSSIBLE, TIDY
from retropack.codecs.described import parse, shipped

GOLDEN = Path(__file__).parent / "golden/described-1"
VECTORS = SHARED / "vectors/described"
ROWS = (
    list(csv.DictReader((VECTORS / "sizes.tsv").read_text().splitlines(), delimiter="\t")) if VECTORS.is_dir() else []
)
SHIPPED = ("okumura", "szdd", "saxman", "comper", "prs", "lzf", "heatshrink")
LITERAL = '{ bits = "0 [vvvvvvvv]" }'

# Built-in formats, said again as descriptions.
TWINS = {
    "lz10": """header = "10 size:le3"
        tokens = [{ bits = "0 [vvvvvvvv]" }, { bits = "1 [llllDDDD] [dddddddd]", length = "l + 3", distance = "d + 1" }]
    """,
    "yaz0": """header = "59 61 7A 30 size:be4 ???????????????? "
        tokens = [
          { bits = "1 [vvvvvvvv]" },
          { bits = "0 [0000DDDD] [dddddddd] [llllllll]", length = "l + 0x12", distance = "d + 1" },
          { bits = "0 [llllDDDD] [dddddddd]", length = "l + 2", distance = "d + 1" },
        ]
    """,
    "kosinski": """flags = { refill = "early", first = "low", bytes = 2 }
        tokens = [
          { bits = "1 [vvvvvvvv]" },
          { bits = "01 [xxxxxxxx] [xxxxx000] [00000000]", end = true },
          { bits = "01 [xxxxxxxx] [xxxxx000] [00000001]", length = 0 },
          { bits = "01 [dddddddd] [DDDDD000] [llllllll]", length = "l + 1", distance = "0x2000 - d" },
          { bits = "01 [dddddddd] [DDDDDlll]", length = "l + 2", distance = "0x2000 - d" },
          { bits = "00 ll [dddddddd]", length = "l + 2", distance = "0x100 - d" },
        ]
    """,
}


@pytest.fixture
def describe(tmp_path):
    def write(text, name="game.toml"):
        (tmp_path / name).write_text("version = 1\n" + text)
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize("row", or_skip([pytest.param(row, id=row["name"]) for row in ROWS]))
def test_vectors_decode_and_pack_to_their_exact_sizes(row):
    path = VECTORS / f"{row['name']}.toml"
    raw = path.with_suffix(".raw").read_bytes()
    options = json.loads(path.with_suffix(".json").read_text()) if path.with_suffix(".json").exists() else {}
    for format in [path, *({row["name"]} & set(SHIPPED))]:
        stream = retropack.read(path.with_suffix(".bin").read_bytes(), format, **options)
        assert (stream.data, stream.packed_size, stream.warnings) == (raw, int(row["peer_size"]), ())
        packed = retropack.compress(raw, format)
        assert len(packed) == int(row["exact"])
        assert Plain(path.read_text()).decode(packed, **options) == raw


@pytest.mark.parametrize("name", ["ring", "placed", "bits", "open"])
def test_version_1_stays_readable(name):
    path = GOLDEN / f"{name}.toml"
    packed, raw = path.with_suffix(".bin").read_bytes(), (GOLDEN / "all.raw").read_bytes()
    assert retropack.read(packed, path) == (raw, len(packed), str(path), ())
    assert Plain(path.read_text()).decode(packed) == raw
    assert len(retropack.compress(raw, path)) <= len(packed)


@pytest.mark.parametrize("name", ["ring", "bits", "open"])
def test_minimal_against_an_exhaustive_search(name):
    path = GOLDEN / f"{name}.toml"
    plain, rng = Plain(path.read_text()), random.Random(name)
    for size in [*range(1, 20), 70, 90]:
        raw = bytes(rng.choice([byte, 255, 0]) if rng.random() < 0.3 else byte for byte in patterned(rng, size))
        packed = retropack.compress(raw, path)
        assert plain.decode(packed) == raw
        assert len(packed) == plain.least(raw), raw.hex()


def small_description(rng):
    """Tokens that claim each other's bits at random, with fields small enough to search."""
    unit = rng.choice([1, 1, 2])
    value = "[" + "v" * 8 * unit + "]"
    tokens = [f'bits = "1 1 {"".join(rng.choices("01", k=6))}", end = true'] * rng.randrange(2)
    for _ in range(rng.randint(1, 3)):
        bits = "".join(rng.sample(["l", "L", "d", "d", "D", *rng.choices("01ld", k=1)], 6))
        operand = rng.choice(
            ['distance = "d"', 'distance = "d + 2"', 'distance = "12 - d"', 'position = "d + 3"', 'position = "5 - d"']
        )
        tokens.append(f'bits = "1 1 {bits}", {operand}, length = "{rng.choice(["l", "l + 2", "9 - l"])}"')
    tokens.append(rng.choice([f'bits = "1 0 ll {value}*", length = "l + 2"', f'bits = "1 0 ll {value}", length = "l"']))
    tokens.append(f'bits = "0 {value}"')
    fill = rng.choice(["", "fill = 0", "fill = 1\nfill_size = 3", "fill = 0\nfill_whole = true\nfill_size = 6"])
    first, refill = rng.choice(["low", "high"]), rng.choice(["early", "late"])
    flags = f'bytes = {rng.randint(1, 4)}, first = "{first}", refill = "{refill}"'
    listed = ", ".join(f"{{ {token} }}" for token in tokens)
    return f'header = "size:le2"\nunit = {unit}\n{fill}\nflags = {{ {flags} }}\ntokens = [{listed}]\n'


@pytest.mark.parametrize("seed", range(60))
def test_random_descriptions_agree_with_the_plain_rules(describe, seed):
    rng = random.Random(seed)
    text = small_description(rng)
    path, plain = describe(text), Plain(text)
    for size in (2, 14, 44):
        raw = bytes(rng.choices(b"\0\0\1", k=size)) if rng.randrange(2) else patterned(rng, size)
        packed = retropack.compress(raw, path)
        assert plain.decode(packed) == retropack.decompress(packed, path) == raw
        assert len(packed) == plain.least(raw), raw.hex()
    for _ in range(30):
        damaged = bytearray(packed)
        damaged[rng.randrange(2, len(packed))] ^= 1 << rng.randrange(8)
        try:
            expected = plain.decode(damaged)
        except Damaged:
            with pytest.raises(retropack.DataError):
                retropack.decompress(damaged, path)
        else:
            assert retropack.decompress(damaged, path) == expected


@pytest.mark.filterwarnings("ignore::retropack.HardwareWarning")
@pytest.mark.parametrize("name", [name for name in TWINS if name in CODECS])
def test_descriptions_agree_with_the_built_in_formats(describe, name):
    path, rng = describe(TWINS[name]), random.Random(name)
    options = {"vram_safe": False} if name == "lz10" else {}
    for size in [1, 2, *rng.choices(range(3, 600), k=60), 5000, 20000]:
        raw = patterned(rng, size)
        ours, theirs = retropack.compress(raw, path), retropack.compress(raw, name, **options)
        assert retropack.decompress(ours, name) == retropack.decompress(theirs, path) == raw
        assert len(ours) == retropack.read(theirs, name).packed_size
        damaged = bytearray(theirs)
        damaged[rng.randrange(len(theirs) * 3 // 4, len(theirs))] ^= 1 << rng.randrange(8)
        assert outcome(damaged, path) == outcome(damaged, name)


def outcome(packed, format):
    try:
        stream = retropack.read(packed, format)
    except retropack.Error:
        return None
    return None if stream.warnings else stream[:2]  # the built-in Yaz0 refuses what a description cuts


def test_a_peer_reads_a_described_format(describe):
    packed = retropack.compress(art.gba_tiles(), describe(TWINS["yaz0"]))
    assert bytes(judge("crunch64").yaz0.decompress(packed)) == art.gba_tiles()


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_formats_declare_what_their_descriptions_say(name):
    description, codec = parse(shipped.path_of(name).read_bytes()), named(name)
    assert b"".join(codec.magic) == description.header.magic
    assert (codec.probe is not None) == (codec.extent(1, 1) == {}) == description.knows_its_end


def test_listing_the_formats_reads_no_description():
    script = "import retropack, sys; retropack.formats(); assert 'tomllib' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


FAULTS = {
    "": "tokens must be a list",
    "token = []": "there is no key 'token'",
    "tokens = [": "not valid TOML",
    'header = "1"': "header: '1' is not pairs",
    'header = "length:le2"': "header: there is no number 'length'",
    'header = "size:le5"': "header: 'size:le5'",
    'header = "size:le2 size:le2"': "header: size is there twice",
    "flags = { bytes = 5 }": "flags: bytes must be a whole number from 1 to 4, not 5",
    'flags = { first = "msb" }': 'flags: first must be "high" or "low"',
    "unit = true": "unit must be a whole number",
    "fill = 256": "fill must be",
    "fill_size = 3": "fill_size needs the key fill",
    '{ bits = "1 [ddddddd]", distance = "d" }': r"token 2 .*bits: \[ddddddd\] has 7 bits",
    '{ bits = "1 [dddddddd", distance = "d" }': r"token 2 .*bits: a \[ has no partner",
    '{ bits = "1 dqd", distance = "d" }': "token 2 .*bits: 'q' is none of",
    '{ bits = "", value = 1 }': "token 2 .*takes no bits",
    '{ bits = "1 dd" }': "token 2 .*gives nothing",
    '{ bits = "1 dd", distance = "d * 2" }': r"token 2 .*distance: 'd \* 2' is not one of",
    '{ bits = "1 dd", distance = "__import__(1)" }': "token 2 .*distance: .* is not one of",
    '{ bits = "1 dd", distance = "l + 1" }': "token 2 .*distance: 'l \\+ 1' is not one of",
    '{ bits = "1 dd", distance = "d", length = "l" }': "token 2 .*length: 'l' needs the field l",
    '{ bits = "1 dd", distance = [1, 2, 3] }': "token 2 .*distance: the list has 3 entries",
    '{ bits = "1 dd", distance = "d", position = "d" }': "token 2 .*both distance and position",
    '{ bits = "1 dd", distnace = "d" }': "token 2 .*no key 'distnace'",
    '{ bits = "1 vvvvvvvvv" }': "token 2 .*the field v has 9 bits",
    '{ bits = "1 [vvvvllll]*" }': r"token 2 .*\* must follow",
    '{ bits = "1", value = 256 }': "token 2 .*value must be",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(describe, fault):
    path = describe(f"tokens = [{LITERAL}, {fault}]" if fault.startswith("{") else fault)
    with pytest.raises(retropack.OptionError, match=f"game.toml: .*{FAULTS[fault]}"):
        retropack.compress(b"abc", path)


def test_files_as_people_save_them(tmp_path):
    path = tmp_path / "My Game.TOML"
    text = "version = 1\n" + TWINS["lz10"]
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert retropack.decompress(retropack.compress(b"abcabcabc", path), "lz10") == b"abcabcabc"
    for content, message in [
        (text.encode("utf-16"), "not UTF-8"),
        (TWINS["lz10"].encode(), "version is missing"),
        (b"version = 2\nnew = 1", "reads version 1"),
    ]:
        path.write_bytes(content)
        with pytest.raises(retropack.OptionError, match=message):
            named(path)
    with pytest.raises(retropack.OptionError, match=r"other\.toml cannot be read"):
        named(tmp_path / "other.toml")


def test_an_edit_is_seen_and_nothing_is_parsed_twice(describe):
    path = describe(TWINS["lz10"])
    first = named(path)
    assert named(path) is first is named(Path(path))
    describe(TWINS["lz10"].replace('"10 ', '"11 '))
    assert retropack.compress(b"a", path)[0] == 0x11


def test_what_cannot_be_spelled_is_named(describe):
    path = describe('header = "size:le1"\ntokens = [{ bits = "0 vvvvvvv" }, { bits = "1 dddd", distance = "d" }]')
    assert retropack.decompress(retropack.compress(b"text", path), path) == b"text"
    with pytest.raises(retropack.DataError, match="the byte 0xE9 at 0x3") as caught:
        retropack.compress(b"caf\xe9s", path)
    assert caught.value.offset == 3
    with pytest.raises(retropack.LimitError, match="1 over the limit of 255"):
        retropack.compress(bytes(256), path)
    with pytest.raises(retropack.DataError, match="units of 2"):
        retropack.compress(b"odd", "comper")
    with pytest.raises(retropack.LimitError, match="header would give packed as"):
        retropack.compress(random.Random(1).randbytes(60000), "saxman")


def test_where_a_stream_ends(describe):
    packed = retropack.compress(b"12345678", "okumura")
    assert retropack.read(packed + b"\0", "okumura")[:2] == (b"12345678", 10)  # an unused flag word
    with pytest.raises(retropack.OptionError, match="give size"):
        retropack.decompress(retropack.compress(b"abc", "heatshrink"), "heatshrink")
    cut = retropack.read(retropack.compress(b"a" * 12, "okumura"), "okumura", size=9)
    assert cut.data == b"a" * 9 and "3 bytes past" in cut.warnings[0]
    for size, message in [(2, "no end mark after 2"), (4, "after 3 of 4")]:
        with pytest.raises(retropack.DataError, match=message):
            retropack.decompress(retropack.compress(b"abc", "prs"), "prs", size=size)
    path = describe(f'tokens = [{LITERAL}, {{ bits = "1", distance = 1 }}]')  # a copy takes no byte of the input
    assert retropack.decompress(retropack.compress(b"aaaa", path), path) == b"aaaa"


def test_output_is_limited(describe):
    path = describe('tokens = [{ bits = "[vvvvvvvv]", length = 9000000 }]')
    with pytest.raises(retropack.LimitError, match="16,777,216"):
        retropack.decompress(b"ab", path)


@pytest.mark.parametrize("name", ["szdd", "prs", "lz10", "yaz0", "kosinski"])
def test_the_probe_finds_a_stream_among_other_data(describe, name):
    format = describe(TWINS[name]) if name in TWINS else name
    before = random.Random(1).randbytes(30000) + art.gba_tiles() + art.tilemap() + bytes(999) + b"\xff" * 999
    image = before + retropack.compress(Path(art.__file__).read_bytes(), format) + before
    probe = named(format).probe
    assert probe.sift(image, 1, EVIDENT) == [(len(before), EVIDENT)]
    for offset, verdict in probe.sift(image, 1, POSSIBLE)[:200]:
        assert probe.judge(image, offset) >= verdict
        assert retropack.decompress(image, format, offset)


def test_the_probe_is_never_sure_where_any_bytes_would_decode():
    image = art.tilemap() + art.gba_tiles() + retropack.compress(art.gba_tiles(), "saxman")
    assert max(verdict for _, verdict in named("saxman").probe.sift(image, 1, POSSIBLE)) == TIDY


def test_the_command_line_takes_a_path(describe, tmp_path):
    path = describe(TWINS["lz10"], "MyGame.Toml")
    (tmp_path / "a").write_bytes(SAMPLES["tiles"])
    run("compress", tmp_path / "a", "-f", path)
    assert run("decompress", tmp_path / "a.lz", "-f", path, "-o", "-").stdout == SAMPLES["tiles"]
    listing = run("info", tmp_path / "a.lz", "-f", path, "--tokens").out
    assert "copy from" in listing and "MyGame.Toml" in listing
    rows = json.loads(run("compare", tmp_path / "a", "-f", path, "-f", "prs", "--json").out)[0]["results"]
    sizes = {row["format"]: row["packed_size"] for row in rows}
    assert sizes[str(path)] == (tmp_path / "a.lz").stat().st_size and "prs" in sizes
    assert "cannot be read" in run("compress", tmp_path / "a", "-f", "none.toml", status=2).err
