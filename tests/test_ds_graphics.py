"""NCLR, NCGR and NSCR files as pictures and scenes, judged by a renderer of the tests' own."""

import struct
import tomllib
from pathlib import Path

import ds
import numpy as np
import pytest
from ds import colours, lz10, narc, ncgr, nclr, noise, nscr, word
from PIL import Image
from support import judge

import retropack
from retropack import DataError

TILES = bytes(32) + noise(32 * 7)
ENTRIES = [k % 8 | k % 4 << 10 | k % 2 << 12 for k in range(32 * 4)]


def rgb(palette):
    values = np.frombuffer(palette, "<u2")[:, None] >> np.array([0, 5, 10]) & 31
    return (values << 3 | values >> 2).astype(np.uint8)


def cells(tiles, bits):
    data = np.frombuffer(tiles, np.uint8)
    return (np.stack([data & 15, data >> 4], 1) if bits == 4 else data).reshape(-1, 8, 8).astype(int)


def drawn(entries, width, tiles, palette, bits=4):
    bank, shown = cells(tiles, bits), []
    for entry in entries:
        cell = bank[entry & 0x3FF][:: -1 if entry & 0x800 else 1, :: -1 if entry & 0x400 else 1]
        shown.append(np.where(cell, cell + (entry >> 12 << 4) * (bits == 4), 0))
    return rgb(palette)[np.block([shown[k : k + width] for k in range(0, len(shown), width)])]


def seen(name):
    return np.array(Image.open(f"mod/{name}.png").convert("RGB"))


def extracted(file):
    """The manifest's assets and scenes by name, once an untouched build has given the same file."""
    Path("game").write_bytes(file)
    retropack.extract("game", "mod")
    assert built() == file
    manifest = tomllib.loads(Path("mod/retropack.toml").read_text("utf-8"))
    return ({each["name"]: each for each in manifest.get(key, ())} for key in ("asset", "scene"))


def built():
    retropack.build("mod", "new")
    return Path("new").read_bytes()


def landscape(seed, width=16, height=8):
    """Smooth tiles, and the map that puts them together again after they have been shuffled."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[: 8 * height, : 8 * width]
    pixels = (8 + 3.4 * sum(np.sin(x * a + y * b) for a, b in rng.uniform(-0.1, 0.1, (2, 2)))).astype(np.uint8)
    bank = pixels.reshape(height, 8, width, 8).swapaxes(1, 2).reshape(-1, 64)
    order = rng.permutation(len(bank))
    return (bank[order, ::2] | bank[order, 1::2] << 4).tobytes(), np.argsort(order).tolist()


def test_files_of_one_name_make_a_scene_that_can_be_painted(here):
    files = {
        "bg/other.NCLR": nclr(colours(32, 5)),
        "bg/title.NSCR.lz": lz10(nscr(ENTRIES, 32)),
        "bg/other.NCGR": ncgr(noise(256, 5), 4),
        "bg/Title.NCGR": ncgr(TILES, 4, more=b"SOPC" + struct.pack("<II2H", 16, 0, 4, 2)),
        "bg/title.NCLR": nclr(colours(32)),
    }
    _, scenes = extracted(ds.cartridge(files))
    assert "guess" not in scenes["bg/title.NSCR.lz"]
    picture = seen("previews/bg/title.NSCR.lz")
    assert (picture == drawn(ENTRIES, 32, TILES, colours(32))).all()

    picture[3, 2] = rgb(colours(32))[5]  # in one of the cells that show the blank tile, so that it needs a new one
    Image.fromarray(picture).save("mod/previews/bg/title.NSCR.lz.png")
    file = judge("ndspy.rom").NintendoDSRom(built()).getFileByName
    entries = struct.unpack_from("<128H", judge("ndspy.lz10").decompress(file("bg/title.NSCR.lz")), 36)
    sheet = bytes(file("bg/Title.NCGR"))
    assert (drawn(entries, 32, sheet[48:][: word(sheet, 40)], colours(32)) == picture).all()
    assert sheet == ncgr(sheet[48:][: 12 * 32], 4, more=b"SOPC" + struct.pack("<II2H", 16, 0, 4, 3))


@pytest.mark.parametrize(("kind", "bits", "width"), [(0, 4, 64), (0, 8, 32), (1, 8, 64), (2, 8, 64)])
def test_each_kind_of_map(kind, bits, width, here):
    tiles, palette = noise(8 * bits * 16), colours(256)
    shown = list(noise(width * 32, 3).translate(bytes(range(16)) * 16))
    stored = np.reshape(shown, (32, -1, 32)).swapaxes(0, 1).ravel().tolist() if kind == 0 else shown
    extracted(narc([nclr(palette, bits=bits), ncgr(tiles, 4, bits), nscr(stored, width, bits, kind)]))
    assert (seen("previews/0002") == drawn(shown, width, tiles, palette, bits)).all()


@pytest.mark.parametrize(("slots", "rest"), [((9, 10), b""), ((), b""), ((), bytes(32 * 14))])
def test_a_palette_is_loaded_where_the_map_looks_for_it(slots, rest, here):
    entries = [entry + 0x9000 for entry in ENTRIES if entry & 7][:96]
    extracted(narc([nclr(colours(32) + rest, slots), ncgr(TILES, 4), nscr(entries, 32)]))
    wanted = drawn(entries, 32, TILES, bytes(32 * 9) + colours(32))
    opaque = wanted.any(axis=2)
    assert (seen("previews/0002")[opaque] == wanted[opaque]).all()


def test_nameless_files_are_paired_by_how_the_picture_comes_out(here):
    (first, first_map), (second, second_map) = landscape(1), landscape(2)
    ramp = struct.pack("<16H", *(0x421 * 2 * k for k in range(16)))
    members = [nscr(second_map, 16), ncgr(first, 16), nscr(first_map, 16), nclr(bytes(32)), ncgr(second, 16)]
    assets, scenes = extracted(narc([*members, nclr(colours(16)), nclr(ramp)]))
    assert [scene["tiles"][0]["asset"] for scene in scenes.values()] == ["0004", "0001"]
    assert all(scene["guess"] for scene in scenes.values())
    assert (seen("previews/0000") == drawn(second_map, 16, second, ramp)).all()
    assert assets["0004"]["palette"] == "0006"


def test_rows_of_equal_length_are_paired_in_order(here):
    maps, sheets = [nscr(range(8), 4)] * 5, [ncgr(TILES, 4)] * 5
    _, scenes = extracted(narc([*maps, *sheets]))
    assert [int(scene["tiles"][0]["asset"]) for scene in scenes.values()] == [5, 6, 7, 8, 9]


@pytest.mark.parametrize("width", [2, 4, 8])
def test_the_width_of_sprites_is_guessed(width, here):
    tiles, order = landscape(3, width, 16)
    assets, _ = extracted(narc([ncgr(b"".join(tiles[32 * k :][:32] for k in order))]))
    assert (assets["0000"]["width"], assets["0000"]["guess"]) == (width, True)


@pytest.mark.parametrize("packed", [False, True])
def test_a_loose_bitmap(packed, here):
    pixels = noise(16 * 24)
    file = ncgr(pixels, 2, 8, bitmap=True)
    extracted(lz10(file) if packed else file)
    picture = Image.open("mod/picture.png")
    assert (picture.size, picture.tobytes()) == ((16, 24), pixels)
    picture.putpixel((0, 0), 7)
    picture.save("mod/picture.png")
    assert (retropack.decompress(built()) if packed else built()) == ncgr(b"\7" + pixels[1:], 2, 8, bitmap=True)


def test_a_palette_is_edited_and_keeps_its_size(here):
    extracted(narc([nclr(colours(16), (3,))]))
    picture = Image.open("mod/0000.png")
    picture.putpixel((0, 0), (255, 0, 0))
    picture.save("mod/0000.png")
    assert built() == narc([nclr(b"\x1f\0" + colours(16)[2:], (3,))])
    picture.resize((16, 2)).save("mod/0000.png")
    with pytest.raises(DataError, match="16x1"):
        built()


def test_files_whose_fields_make_no_sense_stay_data(here):
    sheet = ncgr(TILES, 4)
    odd = [ds.poked(sheet, 28, 9), ds.poked(sheet, 40, 1 << 30), sheet[:40], nclr(b""), nscr([1] * 8, 4, kind=7)]
    assets, scenes = extracted(narc(odd))
    assert not scenes
    assert [Path(f"mod/{name}.bin").read_bytes() for name in assets] == odd
