"""The Master System and the Game Gear, and Micro Machines on them."""

import random
import struct
import tomllib
from pathlib import Path

import art
import images
import numpy as np
import pytest
from PIL import Image as Picture
from support import run

import retropack
from retropack.games import game_of
from retropack.games.micro_machines import sms_catalogue
from retropack.graphics.palettes import console_colours
from retropack.graphics.scenes import Stage
from retropack.platforms.image import Image

FORMAT = "micro-machines"
LISTED = sms_catalogue.streams()
NOISE = random.Random(5).randbytes(0x2000)


@pytest.fixture(scope="module")
def rom():
    return images.micro_machines_image()


def has_right_sums(rom, codemasters=True):
    return images.with_sega_checksums(bytearray(rom), codemasters) == rom


def by_name(rom):
    return {hit.name: hit for hit in retropack.scan(rom)}


def drawn(rom, name):
    image = Image(rom)
    game = game_of(image)
    contents = game.contents(game.streams())
    assets = {asset.name: asset for asset in contents.assets}
    raws = {key: retropack.decompress(rom, a.format, a.offset, **a.format_options) for key, a in assets.items()}
    scene = next(scene for scene in contents.scenes if scene.name == name)
    stage = Stage(scene, raws, lambda palette: console_colours(raws[palette], assets[palette].layout))
    return stage.palette[stage.pixels()]


def rgb(colour):
    return [85 * (colour >> shift & 3) for shift in (0, 2, 4)]


@pytest.mark.parametrize(("region", "kind"), [(3, "sms"), (4, "sms"), (5, "gg"), (7, "gg")])
@pytest.mark.parametrize("head", [b"", bytes(512)])
def test_the_header_names_the_console(region, kind, head):
    image = Image(head + images.sms_image({}, region=region))
    assert (image.kind, image.start) == (kind, len(head))
    assert [image.address(len(head) + at) for at in (5, 0x4005, 0xE480)] == [5, 0x014005, 0x03A480]
    assert [image.offset(address) - len(head) for address in (0x4005, 0x014005, 0x03A480)] == [0x4005, 0x4005, 0xE480]
    with pytest.raises(retropack.DataError, match="outside the cartridge"):
        image.offset(0x03C000)


def test_small_and_headerless_images():
    assert Image(NOISE[:0x1FF0] + b"TMR SEGA" + bytes(7) + b"\x4a").kind == "sms"
    assert Image(b"\xf3\xed\x56" + NOISE[3:]).kind == "sms"
    assert Image(NOISE).kind == "plain"


@pytest.mark.parametrize("codemasters", [False, True])
@pytest.mark.parametrize("offset", [0x1001, 0x5000, 0x21000])
def test_checksums_that_were_right_stay_right(codemasters, offset):
    old = images.sms_image({offset: retropack.compress(art.gba_tiles(), FORMAT)}, codemasters)
    new = retropack.replace(old, art.gba_tiles(32), offset, FORMAT).rom
    assert has_right_sums(new, codemasters)
    assert new[0x7FE0:0x8000] != old[0x7FE0:0x8000]


def test_wrong_checksums_are_left_alone():
    old = bytearray(images.sms_image({0x1000: retropack.compress(art.gba_tiles(), FORMAT)}, codemasters=True))
    old[0x20] ^= 1
    assert retropack.replace(old, art.gba_tiles(32), 0x1000, FORMAT).rom[0x7FE0:0x8000] == old[0x7FE0:0x8000]


def test_the_checksum_covers_only_the_range_that_the_header_names():
    old = bytearray(images.sms_image({0x9000: retropack.compress(art.gba_tiles(), FORMAT)}))
    struct.pack_into("<H3xB", old, 0x7FFA, sum(old[:0x7FF0]) & 0xFFFF, 0x4C)
    assert retropack.replace(old, art.gba_tiles(32), 0x9000, FORMAT).rom[:0x8000] == old[:0x8000]


@pytest.mark.parametrize("region", [4, 6])
def test_scan_finds_the_format_in_another_game(region):
    raws = {0x9003: art.gba_tiles(), 0x1C123: art.snes_tiles(), 0x30000: art.tilemap()}
    packed = {at: retropack.compress(raw, FORMAT, "original") for at, raw in raws.items()}
    hits = retropack.scan(images.sms_image(packed, codemasters=True, region=region))
    assert [(hit.offset, hit.size, hit.name) for hit in hits] == [(at, len(raw), None) for at, raw in raws.items()]


@pytest.mark.parametrize("head", [b"", bytes(512)])
def test_scan_lists_the_catalogue_and_no_noise(rom, head):
    hits = retropack.scan(head + rom)
    assert len(hits) == 83
    assert {hit.name: hit.offset - len(head) for hit in hits} == {name: each.offset for name, each in LISTED.items()}


def test_scan_lists_what_a_hack_has_added():
    track, picture = bytes(range(16)) * 128, art.gba_tiles(8)
    hack = images.micro_machines_image(
        parts={
            0xFE00 + 0x80: retropack.compress(track, FORMAT),
            0xC00A: b"\x80\xbe",  # a fourth track for the sports cars
            0x31000: retropack.compress(picture, FORMAT),
            0xBE00: bytes.fromhex("3E0C 3241D7 210090 CDBDD7"),
        }
    )
    added = [(hit.offset, hit.size, hit.pointers) for hit in retropack.scan(hack) if not hit.name]
    assert added == [(0xFE80, 2048, (0xC00A,)), (0x31000, len(picture), (0xBE06,))]
    assert drawn(hack, "sportscars_track3_layout_00FE80").shape == (3072, 3072, 3)


def test_a_stream_may_grow_back_into_its_slot(rom):
    raw = NOISE[:200] + bytes(664)
    new, change = retropack.replace(rom, raw, asset="font")
    assert (change.offset, change.room, change.pointers) == (0x2B02D, 292, ())
    assert has_right_sums(new)
    assert by_name(new).keys() == LISTED.keys()
    assert retropack.decompress(new, FORMAT, 0x2B02D) == raw


@pytest.mark.parametrize("head", [b"", bytes(512)])
@pytest.mark.parametrize(("name", "free"), [("rufftrux_portrait", 0x2B600), ("formula_one_tiles", 0x35000)])
def test_relocation_rewrites_every_pointer(rom, head, name, free):
    listed = LISTED[name]
    raw = NOISE[: listed.room + 1].ljust(listed.size, b"\0")
    ranges = [(len(head) + start, len(head) + start + 0xA00) for start in (0x30000, free)]  # the first is in bank 12
    new, change = retropack.replace(head + rom, raw, asset=name, relocate=True, free=ranges)
    assert change.offset == by_name(new)[name].offset == len(head) + free
    assert by_name(new).keys() == LISTED.keys()
    new = new[len(head) :]
    for low, high, bank in listed.pointers:
        assert retropack.decompress(new, FORMAT, 0x4000 * new[bank] + (new[low] | new[high] << 8) - 0x8000) == raw
        assert new[bank] == rom[bank]
    assert has_right_sums(new)


def test_a_stream_never_leaves_its_bank_or_covers_what_is_known(rom):
    for free in ((0x30000, 0x33000), (0x28000, 0x2A000), (0x2BE00, 0x2C400)):
        with pytest.raises(retropack.LimitError, match="no free space"):
            retropack.replace(rom, NOISE[:864], asset="font", relocate=True, free=[free])
    with pytest.raises(retropack.LimitError, match="no pointer"):
        retropack.replace(rom, NOISE[:160], asset="medium_logo_map", relocate=True)


def test_padding_is_used_up_to_the_banks_number():
    rom = images.micro_machines_image(parts={0x2FFFF - 0x2000: b"\xff" * 0x1D00, 0x37000: b"\xff" * 0xFFF})
    new, change = retropack.replace(rom, NOISE[:3000] + bytes(3144), asset="formula_one_tiles", relocate=True)
    assert 0x37000 < change.offset < change.offset + change.packed_size <= 0x37FFF
    assert new[0x37FFF] == 13


def test_a_track_is_drawn_through_its_table_and_blocks():
    layout = bytes(k * 5 % 64 | k % 4 << 6 for k in range(64)) * 32
    tiles = NOISE[:700] * 8 + NOISE[:544]
    rom = images.micro_machines_image({"tanks_track1_layout": layout, "tanks_tiles": tiles})
    picture = drawn(rom, "tanks_track1_layout")
    assert picture.shape == (3072, 3072, 3)
    for x, y in np.random.default_rng(1).integers(0, 3072, (300, 2)).tolist():
        block = rom[0x4225 + 64 * 6 + (layout[y // 96 * 32 + x // 96] & 63)]
        tile = rom[0x24080 + 144 * block + y // 8 % 12 * 12 + x // 8 % 12]
        colour = sum((tiles[2048 * plane + 8 * tile + y % 8] >> 7 - x % 8 & 1) << plane for plane in range(3))
        assert picture[y, x].tolist() == rgb(rom[0x17F92 + colour])


def test_a_menu_picture_is_drawn_through_its_map():
    cells = bytes([*range(22), 255, 3])
    rom = images.micro_machines_image(parts={0x13F38: cells, 0xBF3E: bytes(range(40, 56))})
    picture, tiles = drawn(rom, "small_logo"), images.micro_machines_raw("small_logo")
    assert picture.shape == (24, 64, 3)
    for y, x in np.ndindex(24, 64):
        row = tiles[(8 * cells[y // 8 * 8 + x // 8] + y % 8) * 3 :][:3]
        assert picture[y, x].tolist() == rgb(40 + sum((byte >> 7 - x % 8 & 1) << p for p, byte in enumerate(row)))


def test_scenes_have_only_the_room_that_the_game_has(rom):
    game = game_of(Image(rom))
    scenes = {scene.name: scene for scene in game.contents(game.streams()).scenes}
    assert len(scenes) == 25 + 8
    counts = {name: scenes[name].tiles[0].count for name in ("rufftrux_track0_layout", "tanks_track0_layout", "trophy")}
    assert list(counts.values()) == [192, 256, 82]


def test_extract_edit_and_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # All tracks but one are lost, since each takes a while to draw.
    lost = [each for each in LISTED.values() if each.kind == "layout"][1:]
    rom = images.micro_machines_image(parts={pointer.high: b"\0" for each in lost for pointer in each.pointers})
    Path("mm.sms").write_bytes(rom)
    result = retropack.extract("mm.sms", "mod")
    assert "previews/sportscars_track0_layout.png" in result.previews
    assets = {asset["name"]: asset for asset in tomllib.loads(Path("mod/retropack.toml").read_text())["asset"]}
    assert (assets["font"]["layout"], assets["font"]["palette"]) == ("sms3", "palettes/menus")
    assert retropack.build("mod", "same.sms") == {}
    assert Path("same.sms").read_bytes() == rom

    font, palette = Picture.open("mod/font.png"), Picture.open("mod/palettes/tanks.png").convert("RGB")
    font.putpixel((0, 0), font.getpixel((0, 0)) ^ 1)
    font.save("mod/font.png")
    palette.putpixel((1, 0), (255, 0, 85))
    palette.save("mod/palettes/tanks.png")
    assert sorted(retropack.build("mod", "new.sms")) == ["font", "palettes/tanks"]
    new, raw = Path("new.sms").read_bytes(), images.micro_machines_raw("font")
    assert run("decompress", "new.sms", "--asset", "font", "-o", "-").stdout == bytes([raw[0] ^ 0x80]) + raw[1:]
    assert new[0x17F93] == 0b010011
    assert has_right_sums(new)
