"""extract and build."""

import json
import random
import re
import shutil
from pathlib import Path

import art
import images
import numpy as np
import pytest
from PIL import Image
from support import ROOT, apply_patch, files_in, run

import retropack

TILES = art.gba_tiles()
VGA = bytes(part for k in range(256) for part in (k & 63, k >> 2, 63 - (k & 63)))
GBA, OFFSETS = images.gba_image(
    [
        retropack.compress(TILES, "lz10") + bytes(16),
        retropack.compress(art.tile_bank(8), "gba-huffman"),
        retropack.compress(b"Some words. " * 9, "lz10"),
        retropack.compress(art.palette(), "lz10"),
    ]
)
SHEET, BANK, WORDS, PALETTE = (f"{offset:06X}" for offset in OFFSETS)
MANIFEST = Path("mod/retropack.toml")


def paint(path, x, y, index=None, rgb=False):
    with Image.open(path) as picture:
        picture.putpixel((x, y), picture.getpixel((x, y)) ^ 1 if index is None else index)
        (picture.convert("RGB") if rgb else picture).save(path)


def scramble(path):
    with Image.open(path) as picture:
        picture.putdata(random.Random(1).choices(range(16), k=picture.width * picture.height))
        picture.save(path)


def edit(old, new):
    text = MANIFEST.read_text()
    assert old in text
    MANIFEST.write_text(text.replace(old, new, 1))


def changed_bits(old, new):
    return {at: a ^ b for at, (a, b) in enumerate(zip(old, new, strict=True)) if a != b}


@pytest.fixture
def mod(here):
    Path("game.gba").write_bytes(GBA)
    retropack.extract("game.gba", "mod")
    # These tests give the palettes themselves.
    MANIFEST.write_text(re.sub(r"(?m)^palette = .*\n", "", MANIFEST.read_text()))
    retropack.extract("game.gba", "mod")


@pytest.fixture
def dos(here):
    """The game's files, in mixed case. Bytes between the pictures are not zero."""
    rng = random.Random(1)
    Path("mm/Game1").mkdir(parents=True)
    for name, size in (
        ("Game1/round1br.pr0", 208 * 256),
        ("Game1/ROUND8BR.VH0", 10304),
        ("COMPRESS.PI0", 0x52000),
        ("Game1/BitsFile.ph0", 0x65C0),
    ):
        retropack.write_series(b"".join(bytes([rng.randrange(1, 256)]) * 16 for _ in range(size // 16)), f"mm/{name}")
    for name in ("Game1/Round1.pal", "INTRO.PAL"):
        Path("mm", name).write_bytes(VGA)
    Path("mm/MICRO.EXE").write_bytes(b"MZ")
    return retropack.extract("mm", "mod")


def test_gba_one_pixel(mod):
    assert sorted(files_in(Path("mod"))) == [
        f"{SHEET}.png",
        f"{BANK}.png",
        f"{WORDS}.bin",
        f"{PALETTE}.png",
        "retropack.lock",
        "retropack.toml",
    ]
    assert retropack.build("mod", "same.gba") == {}
    assert Path("same.gba").read_bytes() == GBA

    paint(f"mod/{SHEET}.png", 11, 10, rgb=True)
    changes = json.loads(run("build", "mod", "-o", "new.gba", "--patch", "new.bps", "--relocate", "--json").out)
    new = Path("new.gba").read_bytes()
    assert list(changes) == [SHEET]
    assert changed_bits(TILES, retropack.decompress(new, offset=changes[SHEET]["offset"])) == {
        17 * 32 + 2 * 4 + 1: 0x10
    }
    assert new[OFFSETS[1] : -0x8000] == GBA[OFFSETS[1] : -0x8000]
    assert apply_patch(Path("new.bps").read_bytes(), GBA) == new


@pytest.mark.parametrize("header", [b"", bytes(512)])
def test_dkc3_one_pixel(here, header):
    rom = header + images.dkc3_image()
    Path("dkc3.sfc").write_bytes(rom)
    result = retropack.extract("dkc3.sfc", "mod")
    assert sorted(result.files) == ["boss_photos.bin", "gameover_screen.bin", "k3.bin", "k3_tiledata.png"]
    assert result.previews == ("previews/k3.png",)
    assert Path("mod/previews/k3.png").read_bytes() == retropack.to_png(
        art.tilemap(), "snes4", tiles=art.snes_tiles(), width=32
    )
    retropack.build("mod", "same.sfc")
    assert Path("same.sfc").read_bytes() == rom

    paint("mod/k3_tiledata.png", 8 + 2, 3)
    assert list(retropack.build("mod", "new.sfc")) == ["k3_tiledata"]
    assert changed_bits(art.snes_tiles(), run("decompress", "new.sfc", "--asset", "k3_tiledata", "-o", "-").stdout) == {
        32 + 6: 0x20
    }

    Path("mod/colours.pal").write_bytes(art.palette(128))
    edit('layout = "snes4"', 'layout = "snes2"\npalette = "colours.pal"')
    assert retropack.extract("dkc3.sfc", "mod").edited == ("k3_tiledata.png",)
    assert (
        Image.open("mod/previews/k3.png").getpalette()
        == Image.open("mod/k3_tiledata.png").getpalette() + Image.open("mod/previews/k3.png").getpalette()[12:]
    )


def test_micro_machines_one_pixel(dos):
    assert len(dos.files) == 2 + 18 + 9 + 1 + 2
    sizes = {name: Image.open(f"mod/{name}.png").size for name in ("round1/tiles", "round8/rotor", "front_end/cup")}
    assert sizes == {"round1/tiles": (256, 208), "round8/rotor": (160, 32), "front_end/cup": (96, 80)}
    assert Image.open("mod/bitsfile/splash.png").getpalette()[3:6] == [4, 0, 251]
    assert retropack.build("mod", "same") == {}
    assert files_in(Path("same")) == files_in(Path("mm"))

    paint("mod/front_end/logo.png", 5, 2, rgb=True)
    assert "COMPRESS.PI6: micro-machines" in run("build", "mod", "-o", "new").out
    old, new = files_in(Path("mm")), files_in(Path("new"))
    assert [name for name in new if new[name] != old[name]] == ["COMPRESS.PI6"]
    before, after = (retropack.read_series(f"{folder}/COMPRESS.PI0").data for folder in ("mm", "new"))
    assert changed_bits(before, after) == {0x48780 + 2 * 248 + 5: 1}


def test_micro_machines_palettes_are_editable(dos):
    paint("mod/palettes/round1.png", 1, 0, (255, 255, 255))
    paint("mod/round1/tiles.png", 0, 0, 1)
    for _ in range(2):  # the sheets are first read in the old palette, then drawn in the new one
        assert list(retropack.build("mod", "new")) == ["Round1.pal", "round1br.pr0"]
        assert Path("new/Game1/Round1.pal").read_bytes() == VGA[:3] + b"\x3f" * 3 + VGA[6:]
        retropack.extract("mm", "mod")
    assert Image.open("mod/round1/tiles.png").convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_micro_machines_refusals(dos):
    for name in ("round1/tiles", "front_end/intro"):
        scramble(f"mod/{name}.png")
    Path("mod/front_end/case_map.bin").write_bytes(b"short")
    message = run("build", "mod", "-o", "new", status=1).err
    assert "3 assets need attention" in message
    assert re.search(r"round1/tiles.png: round1br.pr0, packed, is [\d,]+ bytes, [\d,]+ over", message)
    assert "5 bytes, and 674 are expected" in message
    assert not Path("new").exists()
    assert "never written over" in run("build", "mod", "-o", "mm", status=2).err
    assert "no patch" in run("build", "mod", "--patch", "p.bps", status=2).err
    assert "none of Micro Machines' files" in run("extract", "mod", "-o", "other", status=1).err


def test_every_asset_that_does_not_fit_is_reported(mod):
    scramble(f"mod/{SHEET}.png")
    scramble(f"mod/{BANK}.png")
    with pytest.raises(retropack.LimitError, match=rf"(?s){SHEET}.png: .* more than .*{BANK}.png: .* more than"):
        retropack.build("mod", "new.gba", patch="new.ips")
    assert not list(Path().glob("new*"))
    changes = retropack.build("mod", "new.gba", relocate=True)
    assert [hit.offset for hit in retropack.scan(Path("new.gba").read_bytes()) if hit.pointers][2:] == [
        change.offset for change in changes.values()
    ]


def test_a_changed_manifest_keeps_the_edits(mod):
    paint(f"mod/{SHEET}.png", 0, 0)
    retropack.build("mod", "first.gba", relocate=True)
    steps = [
        ("width = 16", f'width = 5\npalette = "{PALETTE}"'),
        ('layout = "gba4"', 'layout = "gba8"'),
        (f'name = "{SHEET}"', 'name = "art/hero"'),
        (f'palette = "{PALETTE}"', "palette = 0x300  # mine"),
        ('layout = "gba8"', 'layout = "data"'),
    ]
    for old, new in steps:
        edit(old, new)
        text = MANIFEST.read_bytes()
        for _ in range(2):  # before extracting again, and after
            retropack.build("mod", "again.gba", relocate=True)
            assert Path("again.gba").read_bytes() == Path("first.gba").read_bytes()
            assert len(retropack.extract("game.gba", "mod").edited) == 1
        assert MANIFEST.read_bytes() == text
    assert not Path(f"mod/{SHEET}.png").exists()
    assert changed_bits(TILES, Path("mod/art/hero.bin").read_bytes()) == {0: 1}


def test_extracting_again_leaves_files_alone_and_restores_lost_ones(mod):
    paint(f"mod/{SHEET}.png", 0, 0, rgb=True)
    before = files_in(Path("mod"))
    Path(f"mod/{WORDS}.bin").unlink()
    assert f"{WORDS}.bin: No such file" in run("build", "mod", "-o", "new.gba", status=1).err
    assert f"kept your edits in {SHEET}.png" in run("extract", "game.gba", "-o", "mod").out
    assert files_in(Path("mod")) == before


def test_extracting_never_writes_over_other_files(mod):
    Path("mod/mine.png").write_bytes(b"mine")
    edit(f'name = "{SHEET}"', 'name = "mine"')
    before = files_in(Path("mod"))
    assert "in the way" in run("extract", "game.gba", "-o", "mod", status=1).err
    assert files_in(Path("mod")) == before
    MANIFEST.unlink()
    assert "name an empty folder" in run("extract", "game.gba", "-o", "mod", status=1).err


def test_a_file_is_not_taken_for_an_edit_of_another_place(here):
    streams = [retropack.compress(bytes([value]) * 64, "lz10").ljust(32, b"\0") for value in (0x11, 0x22)]
    Path("game.bin").write_bytes(b"".join(streams))
    retropack.extract("game.bin", "mod")
    top = MANIFEST.read_text().partition("[[asset]]")[0]
    for k, offset in enumerate((0, 32, 0)):
        MANIFEST.write_text(f'{top}[[asset]]\nname = "hero"\noffset = {offset}\nformat = "lz10"\n')
        if k:
            for command in (["extract", "game.bin", "-o", "mod"], ["build", "mod", "-o", "new.bin"]):
                assert f"hero.bin was drawn from 0x{32 - offset:X}" in run(*command, status=1).err
            Path("mod/hero.bin").unlink()
        assert retropack.extract("game.bin", "mod").edited == ()
        assert Path("mod/hero.bin").read_bytes() == retropack.decompress(streams[offset // 32])


def test_build_never_ignores_the_file_that_the_manifest_names(mod):
    edit('layout = "gba4"', 'layout = "data"')
    Path(f"mod/{SHEET}.bin").write_bytes(bytes(2048))
    assert "keep only one" in run("build", "mod", "-o", "new.gba", status=1).err
    Path(f"mod/{SHEET}.png").unlink()
    retropack.build("mod", "new.gba")
    assert retropack.decompress(Path("new.gba").read_bytes(), offset=OFFSETS[0]) == bytes(2048)


def test_a_lock_of_a_later_version_is_named(mod):
    lock = Path("mod/retropack.lock")
    lock.write_text(lock.read_text().replace('"version": 1', '"version": 2'))
    assert "retropack.lock has version 2" in run("build", "mod", "-o", "new.gba", status=1).err


def test_the_source_must_be_the_one_extracted(mod):
    Path("game.gba").rename("moved.gba")
    assert "--source" in run("build", "mod", "-o", "new.gba", status=1).err
    run("build", "mod", "-o", "new.gba", "--source", "moved.gba")
    assert "never written over" in run("build", "mod", "-o", "moved.gba", "--source", "moved.gba", status=2).err
    Path("game.gba").write_bytes(GBA[:-1] + b"\0")
    assert "not the source" in run("build", "mod", "-o", "new.gba", status=1).err
    assert "not the source" in run("extract", "game.gba", "-o", "mod", status=1).err


def test_the_manifest_as_people_type_it(mod):
    text = MANIFEST.read_text().replace(" = ", "\t=  ").replace("\n[[asset]]", "\n\n  [[ asset ]]  # note")
    MANIFEST.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", " \r\n").encode())
    assert retropack.build("mod", "same.gba") == {}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("width = 16", "widht = 16", f"asset {SHEET}: there is no key 'widht'; did you mean 'width'"),
        ("width = 16", 'width = "16"', "width must be a whole number"),
        ("width = 16", "width = 0", "width must be a whole number from 1"),
        ("width = 16", "width = 99999999", "over the limit"),
        ("width = 16", "width 16", r"retropack.toml: .*line \d+"),
        ("width = 16", 'palette = "none"', "'none' is neither an asset nor a file"),
        ("width = 16", 'palette = "../game.gba"', "not inside mod"),
        ('layout = "gba4"', 'layout = "gba5"', "no layout 'gba5'"),
        ('format = "lz10"', 'format = "gba-rle"', "type byte"),
        ("version = 1", "version = 2", "version 2"),
        ("version = 1", "", "'version' is missing"),
        (f'name = "{SHEET}"', f'name = "{BANK}"', "two assets have the name"),
        (f'name = "{SHEET}"', 'name = "../out"', "not inside mod"),
        (f'name = "{SHEET}"', "name = '..\\out'", "not inside mod"),
        (f'name = "{SHEET}"', 'name = "/tmp/out"', "not inside mod"),
        (f'name = "{SHEET}"', 'name = "link/out"', "not inside mod"),
    ],
)
def test_a_faulty_manifest_is_named_and_changes_nothing(mod, old, new, message):
    Path("mod/link").symlink_to("..")
    edit(old, new)
    before = files_in(Path())
    with pytest.raises(retropack.Error, match=message):
        retropack.extract("game.gba", "mod")
    assert files_in(Path()) == before


def test_a_folder_of_version_1_still_builds(here):
    """tests/golden/folder-1 was written by the first release. It is never regenerated."""
    shutil.copytree(ROOT / "tests/golden/folder-1", here, dirs_exist_ok=True)
    (change,) = retropack.build("mod", "new.bin").values()
    old, new = (retropack.decompress(Path(name).read_bytes(), offset=change.offset) for name in ("game.bin", "new.bin"))
    assert np.flatnonzero(np.frombuffer(old, np.uint8) != np.frombuffer(new, np.uint8)).tolist() == [0]
