"""`identify`, judged by the plain decoder and the greedy packer of `described_support`."""

import json
import random
import re
import shlex
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import art
import pytest
from described_support import Plain
from identify_formats import FORMATS
from identify_support import background, make_case, trial, vector_case, without_names
from support import ROOT, apply_patch, run, shared_files

import retropack

PRIVATE = """version = 1
header = "size:le2"
flags = { first = "low" }
tokens = [
  { bits = "1 [vvvvvvvv]" },
  { bits = "0 [dddddddd DDDDllll]", distance = "d + 1", length = "l + 3" },
]
"""


def prose(seed, size):
    rng = random.Random(seed)
    words = [bytes(rng.choices(range(97, 123), k=rng.randint(1, 9))) for _ in range(150)]
    lines = [b" ".join(rng.choices(words, k=rng.randint(1, 9))) + b"." * rng.choice([1, 1, 40]) for _ in range(60)]
    return b"\n".join(rng.choices(lines, k=size // 8))[:size]


FILES = [prose(1, 8000), prose(2, 8000), art.gba_tiles()]
TEXT = prose(3, 2048)
BEYOND_REACH = ("repeats", "long commands")  # on this text, one of their tokens is too rare to be worked out
NOISE = random.Random(4).randbytes(4096)


@cache
def filler():
    return background(FILES, 1 << 16)


def planted(stream):
    return filler()[:0x3FC0] + NOISE[:64] + stream + NOISE[64:128] + filler()[0x4000:]


@pytest.mark.parametrize("seed", range(10))
def test_random_formats_are_recovered(seed):
    assert trial(make_case(seed, FILES, filler(), sizes=(2000, 4000)))[0] == "recovered"


@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind not in BEYOND_REACH])
def test_other_kinds_of_format_are_recovered(kind):
    assert trial(make_case(1, FILES[:2], filler(), FORMATS[kind], (3000, 4000)))[0] == "recovered"


@pytest.mark.parametrize("path", shared_files("vectors/described/*.toml"))
def test_other_encoders_streams_are_worked_out_without_their_names(path):
    with nullcontext() if "square_at" in path.read_text() else without_names():  # parts that lie apart need a name
        assert trial(vector_case(path, filler()))[0] == "recovered"


@pytest.mark.parametrize("format", ["lz10", "lz11", "yaz0", "mio0", "kosinski", "prs", "lc-lz2", "gba-huffman", "rnc"])
def test_a_named_format_comes_first(format):
    best = retropack.identify(planted(retropack.compress(TEXT, format)), NOISE[200:300] + TEXT + bytes(50))[0]
    assert (best.offset, best.format, best.description) == (0x4000, format, None)
    assert (best.size, best.dump_offset) == (len(TEXT), 100)


@pytest.mark.parametrize("margin", [b"", NOISE[200:300]], ids=["exact", "among other bytes"])
def test_unpacked_data_is_raw(margin):
    (found,) = retropack.identify(planted(TEXT), margin + TEXT + margin)
    assert (found.offset, found.format, found.options) == (0x4000, "raw", {"size": len(TEXT)})


def test_flag_bytes_that_equal_the_literals_around_them():
    """In a map that counts up, every flag byte and every other literal is zero, and copies come only at the end."""
    raw = b"".join(bytes([k, 0]) for k in range(250)) + NOISE[1000:1400] + bytes(700)
    text = PRIVATE.replace('"1 [', '"0  [').replace('"0 [d', '"1 [d')
    best = retropack.identify(planted(Plain(text).greedy(raw)), raw)[0]
    assert Plain(text).decode(Plain(best.description).greedy(raw[::-1])) == raw[::-1]


def test_padding_before_a_stream_is_not_read_as_copies_of_a_fill():
    text = """version = 1
    flags = { first = "high" }
    tokens = [
      { bits = "0 [vvvvvvvv]" },
      { bits = "1 [00000000 00000000]", end = true },
      { bits = "1 [lllddddd dddddddd]", length = "l + 3", position = "d - 3257" },
    ]"""
    image = planted(b"\xff" * 64 + Plain(text).greedy(TEXT))
    best = retropack.identify(image, bytes(160) + TEXT)[0]
    assert (best.offset, best.dump_offset, best.size) == (0x4040, 160, len(TEXT))


def test_padding_after_a_stream_is_not_read_as_short_copies():
    raw = TEXT + bytes(40)
    image = planted(Plain(PRIVATE.replace("size:le2", "packed:le2")).greedy(raw) + bytes(32))
    assert retropack.identify(image, raw + bytes(200))[0].size == len(raw)


def test_an_edge_amid_a_run_of_one_byte_is_called_uncertain():
    raw = TEXT + bytes(40)
    image = planted(Plain(PRIVATE.replace("size:le2", "packed:le2")).greedy(raw))
    for dump, is_open in ((raw + bytes(200), True), (raw, False)):
        assert any("ends amid a run" in note for note in retropack.identify(image, dump)[0].notes) == is_open


def test_data_that_is_not_there_is_not_found():
    assert retropack.identify(filler(), TEXT) == []


@pytest.mark.parametrize("dump", [b"", bytes(500)])
def test_a_blank_dump_is_refused(dump):
    with pytest.raises(retropack.DataError, match="dump more"):
        retropack.identify(filler(), dump)


def test_the_encoder_keeps_to_what_was_seen():
    image = planted(Plain(PRIVATE).greedy(TEXT[:900]))
    far = NOISE[:3000] + NOISE[:1000]
    sizes = []
    for careful in (True, False):
        best = retropack.identify(image, TEXT[:900], careful=careful)[0]
        assert any("seen only with" in note for note in best.notes)
        packed = Plain(best.description).greedy(far)
        assert Plain(PRIVATE).decode(packed) == far
        sizes.append(len(packed))
    assert sizes[1] < len(far) < sizes[0]


@pytest.fixture
def game(here):
    Path("game.bin").write_bytes(planted(Plain(PRIVATE).greedy(TEXT)))
    Path("dump.bin").write_bytes(NOISE[200:264] + TEXT + NOISE[300:400])
    return Path("game.bin").read_bytes()


def test_the_guide(game):
    page = (ROOT / "docs/identify.md").read_text("utf-8")
    identify, decompress, replace = (shlex.split(line)[1:] for line in re.findall(r"```sh\n(.*)\n", page))
    assert run(*identify).out.startswith(re.search(r"```text\n(.*?)```", page, re.DOTALL)[1])
    run(*decompress)
    assert Path("data.bin").read_bytes() == TEXT
    edited = TEXT.replace(b"e", b"E")
    Path("data.bin").write_bytes(edited)
    run(*replace)
    assert Plain(PRIVATE).decode(apply_patch(Path("hack.bps").read_bytes(), game), 0x4000) == edited


def test_json_and_standard_output(game):
    (found,) = json.loads(run("identify", "game.bin", "dump.bin", "--json").out)
    assert (found["offset"], found["format"]) == (0x4000, None)
    assert run("identify", "game.bin", "dump.bin", "-o", "-").out == found["description"]


def test_a_name_needs_no_file(game):
    Path("game.bin").write_bytes(planted(retropack.compress(TEXT, "yaz0")))
    assert "-f yaz0" in run("identify", "game.bin", "dump.bin", "-o", "game.toml").err
    assert not Path("game.toml").exists()


def test_a_failure_says_where_the_literals_lie(game):
    rng = random.Random(5)
    pieces = [NOISE[at : at + 12] + rng.randbytes(rng.randint(1, 5)) for at in range(1000, 3000, 20)]
    Path("game.bin").write_bytes(planted(b"".join(pieces)))
    Path("dump.bin").write_bytes(NOISE[1000:3000])
    assert "in order from 0x4000" in run("identify", "game.bin", "dump.bin", "-o", "game.toml", status=1).err
    assert not Path("game.toml").exists()


def test_swapped_files_get_a_hint(game):
    assert "name the ROM first" in run("identify", "dump.bin", "game.bin", status=1).err


def test_a_stream_that_breaks_off_is_no_result(game):
    """Its last tokens are of no kind that can be described."""
    stream = bytearray(Plain(PRIVATE).greedy(TEXT))
    stream[-60:] = NOISE[500:560]
    Path("game.bin").write_bytes(planted(stream))
    Path("dump.bin").write_bytes(TEXT)
    learnt = run("identify", "game.bin", "dump.bin", status=1).err
    assert "a kind of token is missing" in learnt and 'length = "l + 3", distance = "d + 1"' in learnt


def test_a_folder_builds_with_a_found_description(game):
    Path("mod").mkdir()
    run("extract", "game.bin", "-o", "mod")
    run("identify", "game.bin", "dump.bin", "-o", "mod/game.toml", "--bold")
    manifest = Path("mod/retropack.toml")
    top = manifest.read_text().partition("\n[[asset]]")[0]
    manifest.write_text(f'{top}\n[[asset]]\nname = "script"\noffset = 0x4000\nformat = "game.toml"\n')
    retropack.extract("game.bin", "mod")
    assert Path("mod/script.bin").read_bytes() == TEXT
    Path("mod/script.bin").write_bytes(TEXT.upper())
    retropack.build("mod", "hack.bin")
    assert Plain(PRIVATE).decode(Path("hack.bin").read_bytes(), 0x4000) == TEXT.upper()
    assert 0x4000 in [hit.offset for hit in retropack.scan(game, formats=["mod/game.toml"])]


def test_outputs_that_would_be_of_no_use_are_refused(game):
    assert "is an input" in run("identify", "game.bin", "dump.bin", "-o", "dump.bin", status=2).err
    assert "game.toml" in run("identify", "game.bin", "dump.bin", "-o", "game.txt", status=2).err
