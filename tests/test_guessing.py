"""What extract makes of streams that nothing names: their kind, their partners and their colours."""

import base64
import io
import math
import random
import re
import struct
import tomllib
from pathlib import Path

import art
import images
import numpy as np
import pytest
from PIL import Image
from support import run, shared_files

import retropack
from retropack.graphics.guessing.kinds import Console, Kind, kind_of

GBA = Console(("gba4", "gba8"), ("gba8", "bgr555"), (240, 160))
SNES = Console(("snes4", "snes2", "snes8"), (), (256, 224))


def landscape(seed, colours, width=240, height=160):
    """Indices and a palette, in no order, for hills in bands of colour."""
    rng = random.Random(seed)
    y, x = np.mgrid[:height, :width]
    waves = sum(np.sin(x / rng.uniform(9, 40) + y / rng.uniform(25, 50) + rng.random() * 6) for _ in range(3))
    bands = np.clip((y + 14 * waves) * (colours - 1) // min(height, 40000 // width), 0, colours - 2).astype(int)
    order = np.array(rng.sample(range(1, colours), colours - 1))
    palette = np.zeros(colours, "<u2")
    for band, index in enumerate(order):
        turn = band / colours * 5 + seed
        parts = [round(16 + 15 * math.sin(turn * (1 + part / 3) + 2 * part)) for part in range(3)]
        palette[index] = parts[0] | parts[1] << 5 | parts[2] << 10
    return order[bands].astype(np.uint8), palette.tobytes()


def screen(seed, bits, width=240, height=160):
    """Tiles, map, palette, and the picture that they make."""
    pixels, palette = landscape(seed, 16 if bits == 4 else 48, width, height)
    cells = pixels.reshape(height // 8, 8, -1, 8).swapaxes(1, 2).reshape(-1, 64)
    numbers = {}
    words = np.array([numbers.setdefault(cell.tobytes(), len(numbers)) for cell in cells], "<u2")
    tiles = np.frombuffer(b"".join(numbers), np.uint8)
    tiles = tiles[::2] | tiles[1::2] << 4 if bits == 4 else tiles
    return tiles.tobytes(), words.tobytes(), palette, np.frombuffer(palette, "<u2")[pixels]


def colours_of(path):
    with Image.open(path) as picture:
        return (np.asarray(picture.convert("RGB")).astype(int) >> 3) @ [1, 32, 1024]


def extracted(parts):
    rom, offsets = images.gba_image(parts)
    Path("game.gba").write_bytes(rom)
    retropack.extract("game.gba", "mod")
    manifest = tomllib.loads(Path("mod/retropack.toml").read_text())
    return [f"{offset:06X}" for offset in offsets], {asset["name"]: asset for asset in manifest["asset"]}, manifest


def lz(raw):
    return retropack.compress(raw, "lz10", "fast")


def test_each_kind_is_told_from_the_others():
    pixels, palette = landscape(1, 200)
    narrow = landscape(2, 100, 128, 192)[0]
    wave = bytes(round(60 * math.sin(k / 5) + 30 * math.sin(k / 1.7)) & 255 for k in range(4096))
    for raw, expected in [
        (screen(1, 4)[0], Kind("tiles", "gba4", 16)),
        (screen(1, 8)[0], Kind("tiles", "gba8", 16)),
        (screen(1, 4)[1], Kind("map", "gba4", 30)),
        (pixels.tobytes(), Kind("bitmap", "gba8", 240)),
        (narrow.tobytes(), Kind("bitmap", "gba8", 128)),
        (np.frombuffer(palette, "<u2")[pixels].tobytes(), Kind("bitmap", "bgr555", 240)),
        (palette.ljust(512, b"\0"), Kind("palette", "bgr555", 16)),
        (art.palette(), Kind("palette", "bgr555", 16)),
        (wave, Kind()),
        (random.Random(1).randbytes(2048), Kind()),
        (b"It is dangerous to go out there alone. " * 32, Kind()),
        (b"", Kind()),
    ]:
        assert kind_of(raw, GBA) == expected


def test_planar_tiles_and_their_maps():
    assert kind_of(art.snes_tiles(), SNES) == Kind("tiles", "snes4", 16)
    assert kind_of(art.tilemap(), SNES) == Kind("map", "snes4", 32)


@pytest.mark.parametrize("path", shared_files("corpus/gba/*.raw"))
def test_the_guess_at_real_gba_data(path):
    names = {"spr": "tiles", "bmp": "bitmap", "pal": "palette", "pcm": "data", "text": "data"}
    layouts = {"4": "gba4", "8": "gba8", "16": "bgr555"}
    label = path.name.split("_")[0]
    word = label.rstrip("01468")
    kind = kind_of(path.read_bytes(), GBA)
    assert kind.what == names.get(word, word)
    if kind.what in ("tiles", "bitmap"):
        assert kind.layout == layouts[label.removeprefix(word)]


@pytest.mark.parametrize("packed", ["tiles map", "tiles map palette", "tiles", "map"])
def test_screens_come_out_whole_and_in_colour(here, packed):
    screens = [screen(1, 4), screen(2, 8), screen(3, 4, 256, 256)]
    parts = [
        lz(part) if name in packed else part
        for each in screens
        for name, part in zip(("tiles", "map", "palette"), each, strict=False)
    ]
    names, assets, manifest = extracted(parts)
    assert sorted(assets) == names
    assert all(each["guess"] for each in [*assets.values(), *manifest["scene"]])
    for name, each in zip(names[1::3], screens, strict=True):
        assert (colours_of(f"mod/previews/{name}.png") == each[3]).all()
    retropack.build("mod", "same.gba")
    assert Path("same.gba").read_bytes() == Path("game.gba").read_bytes()


def test_a_wide_map_in_screen_blocks(here):
    tiles, words, palette, picture = screen(4, 4, 512, 256)
    blocks = np.frombuffer(words, "<u2").reshape(32, 2, 32).swapaxes(0, 1).tobytes()
    names, _, _ = extracted([lz(tiles), lz(blocks), palette])
    assert (colours_of(f"mod/previews/{names[1]}.png") == picture).all()


def test_smoothness_tells_two_palettes_apart(here):
    (one, first), (other, second) = landscape(5, 64), landscape(6, 64)
    names, assets, _ = extracted([second, lz(one.tobytes()), lz(other.tobytes()), first])
    assert [assets[name]["palette"] for name in names[1:3]] == [names[3], names[0]]
    assert (colours_of(f"mod/{names[1]}.png") == np.frombuffer(first, "<u2")[one]).all()


def test_what_is_no_palette_is_not_taken_for_one(here):
    table = struct.pack("<16I", *range(0x03000000, 0x03000040, 4))
    names, assets, _ = extracted([lz(screen(1, 4)[0]), table, random.Random(1).randbytes(512), b"A line of text. " * 8])
    assert list(assets) == names[:1]
    assert "palette" not in assets[names[0]]


def test_a_sheet_is_as_wide_as_the_picture_that_it_was_cut_from(here):
    pixels, _ = landscape(7, 16, 160, 96)
    cells = pixels.reshape(12, 8, 20, 8).swapaxes(1, 2).reshape(-1)
    names, assets, _ = extracted([lz((cells[::2] | cells[1::2] << 4).tobytes())])
    assert assets[names[0]]["width"] == 20


def test_the_contact_sheet_shows_screens_and_marks_guesses(here):
    tiles, words, palette, picture = screen(1, 4)
    Path("game.gba").write_bytes(images.gba_image([lz(tiles), lz(words), palette])[0])
    run("scan", "game.gba", "--html", "report.html")
    page = Path("report.html").read_text("utf-8")
    first = base64.b64decode(re.search(r'base64,([^"]*)', page)[1])
    assert (colours_of(io.BytesIO(first)) == picture).all()
    assert page.count(">a guess<") == 3
