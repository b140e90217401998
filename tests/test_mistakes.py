"""Slips at the command line. Each gives the result that was meant, or one message that names the cause."""

import re
import zipfile

import art
import pytest
from console_images import md_image, tiles
from images import gba_image
from support import files_in, run

import retropack
from retropack.cli import COMMANDS

TILES = art.gba_tiles()
ROM, (OFFSET,) = gba_image([retropack.compress(TILES, "lz10")])


@pytest.fixture(autouse=True)
def files(here):
    (here / "game.gba").write_bytes(ROM)
    (here / "a.bin").write_bytes(TILES)
    (here / "a.png").write_bytes(retropack.to_png(TILES, "gba4"))


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("unpack a.bin", 2, "Did you mean 'decompress'?"),
        ("compres a.bin", 2, "Did you mean 'compress'?"),
        ("compress -f lz77 a.bin", 2, "Did you mean lz10?"),
        ("compress -f game.toml.txt a.bin", 2, "ends in .toml"),
        ("compress -f lz10 --layout gba4 --palette 0x08000100 a.png", 2, "no ROM here"),
        ("convert a.png", 2, "--help lists the layouts"),
        ("convert a.png --layout snes", 2, "snes2 or snes3 or snes4 or snes8"),
        ("decompress game.gba --offset 12C", 2, "write 0x12C for hex"),
        ("info game.gba --offset 4 --address 0x08000004", 2, "only one of --offset, --address"),
        ("replace game.gba a.png --layout gba4 -o new.gba", 2, "with --offset, --address, --asset or --path"),
        ("replace a.png game.gba --offset 4 --layout gba4 -o new.gba", 2, "the ROM comes first"),
        (f"decompress game.gba --offset {OFFSET} -o game.gba", 1, "all but this stream would be lost"),
    ],
)
def test_one_message_and_nothing_written(here, line, status, message):
    before = files_in(here)
    lines = run(*line.split(), status=status).err.splitlines()
    assert message in lines[-1]
    assert len(lines) <= 4
    assert files_in(here) == before


def test_a_stream_behind_a_short_header_still_unpacks_over_its_file(here):
    (here / "a.lz").write_bytes(b"head" + retropack.compress(TILES, "lz10"))
    run("decompress", "a.lz", "--offset", 4, "-o", "a.lz")
    run("decompress", "game.gba", "--offset", OFFSET, "-o", "game.gba", "--force")
    assert (here / "a.lz").read_bytes() == (here / "game.gba").read_bytes() == TILES


def test_an_output_named_without_its_flag():
    assert "To write to out.lz, put -o before it" in run("compress", "-f", "lz10", "a.bin", "out.lz", status=1).err


def test_a_picture_named_as_another_kind():
    done = run("decompress", "game.gba", "--offset", OFFSET, "--layout", "GBA4", "-o", "a.bmp")
    assert "a.bmp is a PNG file" in done.err


def test_a_rom_still_in_its_archive(here):
    with zipfile.ZipFile(here / "game.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("game.gba", ROM)
    assert "take the ROM out" in run("scan", "game.zip").err
    assert "take the ROM out" in run("extract", "game.zip", "-o", "mod").err


def test_the_manifest_stands_for_its_folder(here):
    run("extract", "game.gba", "-o", "mod")
    run("build", "mod/retropack.toml", "-o", "new.gba")
    assert (here / "new.gba").read_bytes() == ROM


def test_a_stream_whose_first_byte_is_another_formats_type_byte(here):
    raw = tiles(1, 300 * 32)
    packed = retropack.compress(raw, "nemesis", goal="original")
    packed = bytes([packed[0] | 0x80]) + packed[1:]  # each row is XORed with the one before
    assert packed[0] == retropack.compress(raw, "gba-diff8")[0]
    raw = retropack.decompress(packed, "nemesis")
    (here / "game.md").write_bytes(md_image({0x1000: packed}))
    run("decompress", "game.md", "--offset", "0x1000", "-o", "out.bin")
    assert (here / "out.bin").read_bytes() == raw
    (here / "out.bin").write_bytes(bytes(len(raw)))
    run("replace", "game.md", "out.bin", "--offset", "0x1000", "-o", "new.md")
    assert retropack.decompress((here / "new.md").read_bytes(), "nemesis", 0x1000) == bytes(len(raw))
    assert retropack.replace((here / "game.md").read_bytes(), raw, 0x1000).replacement.format == "nemesis"


def test_the_help_gives_each_command_a_whole_line():
    assert re.findall(r"^  (\w+)  .*\w\.$", run("--help").out, re.MULTILINE) == list(COMMANDS)
