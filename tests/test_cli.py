"""The commands that work on streams."""

import json
import subprocess
import sys

import art
import pytest
from cases import SAMPLES
from support import ROOT, files_in, run

import retropack

RAW = SAMPLES["tiles"]
PACKED = retropack.compress(RAW, "lz10")


@pytest.fixture(autouse=True)
def files(here):
    (here / "a.bin").write_bytes(RAW)
    (here / "a.lz").write_bytes(PACKED)


def test_the_demo(here):
    done = subprocess.run(
        [sys.executable, ROOT / "examples/demo.py", "demo"], capture_output=True, text=True, check=True
    )
    for format in retropack.formats()[:4]:
        assert f": {format.name}, " in done.stdout


def test_default_names_never_replace_other_work(here):
    assert "a.bin -> a.bin.lz: lz10, 768 bytes raw" in run("compress", "-f", "lz10", "a.bin").out
    run("decompress", "a.bin.lz")
    run("decompress", "a.bin.lz")
    assert (here / "a.bin.lz.raw").read_bytes() == RAW
    (here / "a.bin.lz.raw").write_bytes(b"an edit")
    assert "--force" in run("decompress", "a.bin.lz", status=1).err
    assert (here / "a.bin.lz.raw").read_bytes() == b"an edit"
    run("decompress", "a.bin.lz", "--force")
    assert (here / "a.bin.lz.raw").read_bytes() == RAW


def test_an_input_is_replaced_only_when_named(here):
    (here / "a.bin.lz").write_bytes(b"also an input")
    assert "is an input" in run("compress", "-f", "lz10", "a.bin", "a.bin.lz", "--force", status=1).err
    assert (here / "a.bin.lz").read_bytes() == b"also an input"
    run("compress", "-f", "lz10", "a.bin", "-o", "a.bin")
    assert (here / "a.bin").read_bytes() == PACKED


def test_pipes():
    assert run("compress", "-f", "lz10", "-", stdin=RAW).stdout == PACKED
    assert run("decompress", "a.lz", "-o", "-").stdout == RAW


@pytest.mark.parametrize("offset", ["31", "0x1F", "$1F", "1Fh"])
def test_offsets(offset):
    assert run("decompress", "-", "--offset", offset, stdin=bytes(31) + PACKED).stdout == RAW


def test_a_batch_goes_on_past_a_bad_file(here):
    (here / "bad.lz").write_bytes(PACKED[:50])
    (here / "b.lz").write_bytes(PACKED)
    done = run("decompress", "a.lz", "bad.lz", "missing", "b.lz", "-o", "out", "--json", status=1)
    assert files_in(here / "out") == {"a.lz.raw": RAW, "b.lz.raw": RAW}
    assert [(row["input"], row["size"], row["format"]) for row in json.loads(done.out)] == [
        ("a.lz", 768, "lz10"),
        ("b.lz", 768, "lz10"),
    ]
    assert done.err.startswith("error: bad.lz: lz10: input ends at 0x32, after ")
    assert done.err.endswith("error: missing: No such file or directory\n")


def test_flags_come_from_the_formats(here):
    (here / "0.scr").write_bytes(art.spectrum_screen(0))
    flags = ["-f", "zx-delta", "--previous", "0.scr", "--dialect", "prose", "-"]
    packed = run("compress", *flags, stdin=art.spectrum_screen(1)).stdout
    assert packed == retropack.compress(
        art.spectrum_screen(1), "zx-delta", previous=art.spectrum_screen(0), dialect="prose"
    )
    assert run("decompress", *flags, stdin=packed).stdout == art.spectrum_screen(1)
    assert run("compress", "-f", "gba-huffman", "--bits", "4", "-", stdin=RAW).stdout[0] == 0x24
    unsafe = run("compress", "-f", "lz10", "--no-vram-safe", "-", stdin=bytes(64)).stdout
    assert not retropack.info(unsafe)["vram_safe"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("compress a.bin", 2, "name the format"),
        ("compress -f zip a.bin", 2, "'zip' is not one of"),
        ("compress -f lz10 --bits 4 a.bin", 2, "bits is no option for packing"),
        ("compress -f gba-huffman --bits 5 a.bin", 2, "bits must be 4 or 8, not 5"),
        ("compress -f zx0 --goal original a.bin", 2, "goal must be"),
        ("compress -f lz10 a.bin ./a.bin", 2, "would both be written"),
        ("compress -f lz10 a.bin -o - --json", 2, "cannot share"),
        ("compress -f lz10 a.bin -o no/folder", 1, "no/folder: No such file"),
        ("compress -f lz10 . -o x", 1, "Is a directory"),
        ("compress -f zx-delta --previous none a.bin", 1, "none: No such file"),
        ("decompress a.lz --offset 1F", 2, "not a number"),
        ("decompress a.lz --offset 0x9999", 1, "past the end"),
        ("decompress a.bin", 1, "micro-machines, dkc3-tilemap, zx-delta"),
        ("info a.bin -f lz10", 1, "type byte"),
        ("nonsense", 2, "No such command"),
    ],
)
def test_refusals(here, arguments, status, message):
    before = files_in(here)
    assert message in run(*arguments.split(), status=status).err
    assert files_in(here) == before


def test_a_warning_reaches_the_user():
    assert run("compress", "-f", "gba-auto", "-", stdin=bytes(999)).err.startswith(
        "warning: -: gba-auto: the size is odd"
    )


def test_a_wrong_stream_is_never_written(here, monkeypatch, capsys):
    from retropack.cli import main
    from retropack.codecs import CODECS

    monkeypatch.setattr(CODECS["lz10"], "encode", lambda raw, goal, **options: PACKED[:5] + b"?" + PACKED[6:])
    with pytest.raises(SystemExit, match="1"):
        main(["compress", "-f", "lz10", "a.bin", "-o", "out"])
    assert "does not unpack to the input" in capsys.readouterr().err
    assert not (here / "out").exists()


def test_info():
    assert json.loads(run("info", "a.lz", "--json", "--tokens", "--source", "rom").out) == retropack.info(
        PACKED, tokens=True, source="rom"
    )
    text = run("info", "-", "--tokens", stdin=bytes.fromhex("10 080000 20 61 62 3001")).out
    assert "literal 0x61" in text
    assert "6  copy from 2 back" in text
    assert ["SWI", "0x11"] in [line.split() for line in text.splitlines()]


def test_formats_lists_the_core_first():
    listed = json.loads(run("formats", "--json").out)
    assert [format["name"] for format in listed[:4]] == ["micro-machines", "gba-huffman", "dkc3-tilemap", "zx-delta"]
    assert "--no-vram-safe" in run("formats").out


def test_compare():
    assert json.loads(run("compare", "a.bin", "--json").out)[0]["results"] == retropack.compare(RAW)
    assert "gba-diff8 + lz10" in run("compare", "a.bin", "a.lz", "--destination", "vram").out


def test_help_has_the_common_flags_and_formats_has_the_rest():
    assert "vram-safe" not in run("compress", "--help").out
    shown = run("formats", "lz10").out
    assert "vram-safe" in shown
    assert "--dialect" not in shown


def test_an_option_is_called_by_its_flag(here):
    (here / "a").write_bytes(bytes(64))
    message = run("compress", "-f", "gba-huffman", "--no-vram-safe", "a", status=2).err
    assert "-vram-safe" in message
    assert "vram_safe" not in message


def test_a_flag_that_is_one_formats_file_and_anothers_number(here):
    run("compress", "--prefix", "a.bin", "-f", "zx0", "a.bin", "-o", "a.zx0")
    assert (here / "a.zx0").read_bytes() == retropack.compress(RAW, "zx0", prefix=RAW)
    run("decompress", "-f", "zx0", "--prefix", "a.bin", "a.zx0", "-o", "b.bin")
    assert (here / "b.bin").read_bytes() == RAW
    run("compress", "-f", "blz", "--prefix", "0x100", "a.bin", "-o", "a.blz")
    assert (here / "a.blz").read_bytes() == retropack.compress(RAW, "blz", prefix=0x100)
    assert (
        "'--prefix': 'a.bin' is not a number"
        in run("compress", "-f", "blz", "--prefix", "a.bin", "a.bin", status=2).err
    )
