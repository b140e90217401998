"""extract --matching and build --repack."""

import random
import tomllib
from pathlib import Path

import art
import ds
import images
import pytest
from PIL import Image
from support import files_in, run

import retropack
from retropack.project import lock

MANIFEST = Path("mod/retropack.toml")
TILES = art.gba_tiles()
VOCABULARY = [b"Some ", b"words, ", b"and ", b"swords ", b"to ", b"stand on. "]
TEXT = b"".join(random.Random(2).choices(VOCABULARY, k=100))[:500]
STREAMS = [
    retropack.compress(TILES, "lz10", "original", prefer="far"),
    retropack.compress(art.tile_bank(8), "gba-huffman", "original"),
    retropack.compress(TEXT, "lz10"),  # smaller than any greedy packer's
]
GBA, OFFSETS = images.gba_image(STREAMS)
SHEET, BANK, WORDS = (f"{offset:06X}" for offset in OFFSETS)


def assets():
    return {asset["name"]: asset for asset in tomllib.loads(MANIFEST.read_text("utf-8-sig"))["asset"]}


@pytest.fixture
def game(here):
    Path("game.gba").write_bytes(GBA)


def test_a_matching_image_from_the_files_alone(game):
    assert WORDS in run("extract", "game.gba", "-o", "mod", "--matching").err
    found = assets()
    assert (found[SHEET]["goal"], found[SHEET]["options"]) == ("original", {"prefer": "far"})
    assert found[WORDS]["repack"] is False
    Path("mod", lock.NAME).unlink()
    assert "packed again: 2; it matches" in run("build", "mod", "-o", "new.gba", "--repack").out
    assert Path("new.gba").read_bytes() == GBA
    assert list(retropack.build("mod", "new.gba", repack=True)) == [SHEET, BANK]


def test_the_recorded_options_are_what_makes_it_match(game):
    retropack.extract("game.gba", "mod", matching=True)
    MANIFEST.write_text(MANIFEST.read_text().replace('"far"', '"near"'))
    assert "it differs from" in run("build", "mod", "-o", "new.gba", "--repack").out
    assert Path("new.gba").read_bytes()[OFFSETS[0] :].startswith(retropack.compress(TILES, "lz10", "original")[:-3])
    retropack.extract("game.gba", "mod", matching=True)
    assert assets()[SHEET]["options"] == {"prefer": "far"}


def test_without_matching_everything_is_packed_as_small_as_it_can_be(game):
    retropack.extract("game.gba", "mod")
    changes = retropack.build("mod", "new.gba", repack=True)
    assert list(changes) == [SHEET, BANK, WORDS]
    assert changes[SHEET].packed_size < changes[SHEET].room
    assert retropack.decompress(Path("new.gba").read_bytes(), offset=OFFSETS[0]) == TILES


def test_edits_are_built_too_and_faults_reported(game):
    retropack.extract("game.gba", "mod", matching=True)
    Path(f"mod/{WORDS}.bin").write_bytes(TEXT[:100])
    assert list(retropack.build("mod", "new.gba", repack=True)) == [SHEET, BANK, WORDS]
    assert retropack.decompress(Path("new.gba").read_bytes(), offset=OFFSETS[2]) == TEXT[:100]
    Image.new("P", (3, 3)).save(f"mod/{SHEET}.png")
    with pytest.raises(retropack.DataError, match=f"^{SHEET}.png: the picture is 3x3"):
        retropack.build("mod", "new.gba", repack=True)


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_an_existing_manifest_keeps_every_line(game, start, newline):
    retropack.extract("game.gba", "mod")
    text = MANIFEST.read_text().replace("[[asset]]\n", "# mine\n[[ asset ]]  # too\n").rstrip()
    text = (start + text).replace("\n", newline)
    MANIFEST.write_bytes(text.encode())
    retropack.extract("game.gba", "mod", matching=True)
    new = MANIFEST.read_bytes().decode().split(newline)
    assert [line for line in new if not line.startswith(("goal", "options", "repack"))] == [*text.split(newline), ""]
    assert assets()[BANK]["goal"] == "original"


def test_a_manifest_that_cannot_be_added_to_is_left_alone(game):
    retropack.extract("game.gba", "mod")
    second = f'[[asset]]\nname = "{BANK}"'
    MANIFEST.write_text(MANIFEST.read_text().replace(second, f'[asset.options]\nprefer = "near"\n{second}'))
    before = files_in(Path("mod"))
    with pytest.raises(retropack.DataError, match="one line for each"):
        retropack.extract("game.gba", "mod", matching=True)
    assert files_in(Path("mod")) == before


def test_the_files_of_a_ds_image(here):
    files = {
        "a.lz": STREAMS[0],
        "tail.lz": STREAMS[0] + bytes(4),
        "plain": b"text",
        "b.narc": ds.narc([retropack.compress(TEXT, "lz11", "original")]),
    }
    Path("game.nds").write_bytes(ds.cartridge(files))
    assert "tail.lz" in retropack.extract("game.nds", "mod", matching=True).warnings[-1]
    assert len(retropack.build("mod", "new.nds", repack=True)) == 2
    assert Path("new.nds").read_bytes() == Path("game.nds").read_bytes()


def test_the_series_of_a_dos_game(here):
    Path("mm").mkdir()
    for number, goal in ((1, "original"), (2, "smallest")):
        for part, count in enumerate((192, 16)):
            packed = retropack.compress(art.tile_bank(count), "micro-machines", goal)
            Path(f"mm/ROUND{number}BR.PR{part}").write_bytes(packed)
    assert "round2" in retropack.extract("mm", "mod", matching=True).warnings[-1]
    assert list(retropack.build("mod", "new", repack=True)) == ["ROUND1BR.PR0", "ROUND1BR.PR1"]
    assert files_in(Path("new")) == files_in(Path("mm"))
