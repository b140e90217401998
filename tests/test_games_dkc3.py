"""Donkey Kong Country 3's scenes and palettes, on a stand-in image."""

import struct
import tomllib
from pathlib import Path

import art
import images
import numpy as np
from PIL import Image as Picture

import retropack
from retropack.games import game_of
from retropack.games.dkc3 import catalogue
from retropack.platforms.image import Image

PALETTE = struct.pack("<128H", *(k * 257 & 0x7FFF for k in range(128)))
K3_PALETTE, K3_POINTER = 0x3D6B01, 0x3D550F


def coloured(assets=images.DKC3_ASSETS):
    rom = bytearray(images.dkc3_image(assets))
    for each in catalogue.plain():
        if each.content.endswith("palette"):
            rom[each.offset : each.offset + each.size] = PALETTE[: each.size]
            struct.pack_into("<H", rom, each.pointer, each.offset & 0xFFFF)
    return rom


def contents_of(rom):
    game = game_of(Image(rom))
    assets, scenes = game.contents(game.streams())
    return {asset.name: asset for asset in assets}, {scene.name: scene for scene in scenes}


def test_a_scene_is_drawn_in_its_palette_which_is_editable(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    head = bytes(512)  # a copier's
    rom = head + images.with_checksum(coloured(), 0xFFC0)
    Path("dkc3.sfc").write_bytes(rom)
    retropack.extract("dkc3.sfc", "mod")
    picture = Picture.open("mod/previews/k3.png").convert("RGB")
    words, tiles = struct.unpack("<896H", art.tilemap()), art.snes_tiles()
    for x, y in np.random.default_rng(1).integers(0, 224, (300, 2)).tolist():
        word = words[y // 8 * 32 + x // 8]
        at, bit = 32 * (word & 1023) + 2 * (y % 8 ^ 7 * (word >> 15)), 7 - (x % 8 ^ 7 * (word >> 14 & 1))
        value = sum((tiles[at + step] >> bit & 1) << plane for plane, step in enumerate((0, 1, 16, 17)))
        colour = value and (16 * (word >> 10 & 7) + value) * 257
        assert [part >> 3 for part in picture.getpixel((x, y))] == [colour >> shift & 31 for shift in (0, 5, 10)]
    assets = {asset["name"]: asset for asset in tomllib.loads(Path("mod/retropack.toml").read_text())["asset"]}
    assert assets["k3_tiledata"]["palette"] == "palettes/k3"
    assert retropack.build("mod", "same.sfc") == {}
    assert Path("same.sfc").read_bytes() == rom

    swatch = Picture.open("mod/palettes/k3.png").convert("RGB")
    swatch.putpixel((1, 0), (255, 0, 0))
    swatch.save("mod/palettes/k3.png")
    assert list(retropack.build("mod", "new.sfc")) == ["palettes/k3"]
    expected = coloured()
    expected[K3_PALETTE + 2 : K3_PALETTE + 4] = b"\x1f\0"
    assert Path("new.sfc").read_bytes() == head + images.with_checksum(expected, 0xFFC0)


def test_a_palette_is_followed_to_where_a_hack_has_put_it():
    rom = coloured()
    rom[0x3DF000:0x3DF100] = PALETTE
    struct.pack_into("<H", rom, K3_POINTER, 0xF000)
    assert contents_of(rom)[0]["palettes/k3"].offset == 0x3DF000


def test_two_names_may_share_one_palette():
    rom = coloured()
    struct.pack_into("<H", rom, K3_POINTER, 0x8CE1)
    assets, scenes = contents_of(rom)
    assert "palettes/k3" not in assets
    assert [part.asset for part in scenes["k3"].palettes] == ["palettes/mekanos"]


def test_a_scene_has_its_room_and_whatever_more_a_hack_uses():
    assert contents_of(coloured())[1]["k3"].tiles[0].count == 768
    hack = {"k3": art.tilemap()[:-2] + struct.pack("<H", 799), "k3_tiledata": art.snes_tiles() + bytes(32 * 800)}
    assert contents_of(coloured(hack))[1]["k3"].tiles[0].count == 800


def test_the_dialogue_font_is_kept_from_painting():
    assert [asset.name for asset in contents_of(coloured())[0].values() if asset.fixed] == ["dialogue_font_tiledata"]


def test_scenes_name_only_catalogued_assets_and_limit_their_tiles():
    names = {each.name for each in (*catalogue.assets(), *catalogue.plain())}
    assert len(catalogue.scenes()) == 115
    for scene in catalogue.scenes():
        assert {scene.map, *(part.asset for part in (*scene.tiles, *scene.palettes))} <= names
        assert all(0 < part.count <= 1024 - part.first for part in scene.tiles)


def test_scan_lists_what_a_hack_has_added_and_no_noise():
    rom = bytearray(images.dkc3_image())
    for offset in (0x20000, 0x30000):  # nothing loads the second
        packed = retropack.compress(art.tilemap(32, 10), "dkc3-tilemap", "original")
        rom[offset : offset + len(packed)] = packed
    struct.pack_into("<H", rom, 0x3D1B03, 0xF00)
    rom[0x3D2A03:0x3D2A0A] = images.entry("dkc3-tilemap", 0x20000, 0x7000, 640)
    hits = retropack.scan(rom)
    assert [hit.offset for hit in hits if not hit.name] == [0x20000]
    assert {hit.name for hit in hits if hit.name} == set(images.DKC3_ASSETS)
