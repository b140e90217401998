"""`retropack convert`: its files, its manual, and what mGBA shows of its output."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import gba
import numpy as np
import pytest
from support import files_in, judge_program, run
from test_convert import colours_of, drawn, photograph, pixels_of, planted, recoloured, save, with_a_crowded_cell
from test_docs import blocks
from test_emit import build_and_run

import retropack

PICTURE = planted(3, pool=40, cells=64)
GBA4 = ("--layout", "gba4")


@pytest.fixture
def title(here):
    (here / "title.png").write_bytes(save(PICTURE))
    return retropack.convert(save(PICTURE), "gba4")


@pytest.mark.parametrize(
    ("output", "stem"),
    [((), "title"), (("-o", "out/"), "out/title"), (("-o", "a.b"), "a.b"), (("-o", "x/a.map"), "x/a")],
)
def test_the_three_files(here, title, output, stem):
    assert "64 tiles, 3 palettes" in run("convert", "title.png", *GBA4, *output).out
    parts = {f"{stem}.tiles": title.tiles, f"{stem}.map": title.map, f"{stem}.pal": title.palette}
    assert files_in(here) == {"title.png": save(PICTURE), **parts}


def test_each_part_in_its_format(here, title):
    formats = ("-f", "gba-auto", "--map-format", "lz11", "--palette-format", "raw", "--no-vram-safe")
    (report,) = json.loads(run("convert", "title.png", *GBA4, *formats, "--json").out)
    tiles, entries = (retropack.read((here / name).read_bytes()) for name in ("title.tiles", "title.map"))
    assert (tiles.data, entries.data, (here / "title.pal").read_bytes()) == title[:3]
    assert [part["format"] for part in report["parts"].values()] == [tiles.format, "lz11", "raw"]
    assert "is no option" in run("convert", "title.png", *GBA4, "--vram-safe", status=2).err


def test_shared_tiles(here):
    pictures = {"a": PICTURE, "b": PICTURE[::-1]}
    for name, picture in pictures.items():
        (here / f"{name}.png").write_bytes(save(picture))
    run("convert", "a.png", "b.png", *GBA4, "--share", "tiles", "--shared-name", "town", "-o", "out")
    files = files_in(here / "out")
    assert sorted(files) == ["a.map", "b.map", "town.pal", "town.tiles"]
    for name, picture in pictures.items():
        png = retropack.to_png(
            files[f"{name}.map"], "gba4", tiles=files["town.tiles"], palette=files["town.pal"], width=16
        )
        assert np.array_equal(pixels_of(png), picture)


def test_a_program_links_pictures_with_what_they_share(here):
    for name in ("a", "b"):
        (here / f"{name}.png").write_bytes(save(PICTURE))
    run("convert", "a.png", "b.png", *GBA4, "--share", "tiles", "--emit", "asm")
    program = """#include <stdio.h>
        #include "shared.h"
        #include "a.h"
        #include "b.h"
        int main(void) {
            fwrite(shared_tiles_packed, 32, shared_tile_count, stdout);
            fwrite(b_map_packed, 1, a_map_raw_size, stdout);
            fwrite(shared_palette_packed, 32, shared_palette_count, stdout);
        }\n"""
    (here / "all.s").write_text("".join(f'.include "{here / name}.s"\n' for name in ("shared", "a", "b")))
    made = retropack.convert([save(PICTURE)] * 2, "gba4", share="tiles")[1]
    assert build_and_run(here, program, "all.s") == b"".join(made[:3])


def test_a_part_that_its_format_cannot_hold_is_named(here):
    (here / "small.png").write_bytes(save(np.zeros((8, 8))))
    error = run("convert", "small.png", "--layout", "md4", "-f", "nemesis", status=1).err
    assert "cannot pack the map in nemesis: " in error and "--map-format" in error


def test_nothing_is_lost(here, title):
    (here / "bad.png").write_bytes(save(with_a_crowded_cell()))
    (here / "title.pal").write_bytes(title.palette + bytes(32))
    (here / "title.h").write_text("struct title;\n")
    before = files_in(here)
    for arguments, status, message in (
        (("bad.png", "-o", "out"), 1, "bad.png: the cell at pixel (8, 16) has 17 colours"),
        ((), 1, "title.pal exists and differs"),
        (("--palette", "title.pal", "--force"), 2, "title.pal is an input"),
        (("--emit", "c", "-o", "title.c"), 1, "title.h exists, and retropack did not write it"),
        (("title.h",), 2, "would both be named title"),
        (("--share", "tiles", "--shared-name", "title"), 2, "would both be named title"),
        (("-o", "-"), 2, "several files"),
        (("--sprite", "8x8", "--first-tile", "1"), 2, "--first-tile does not apply"),
    ):
        assert message in run("convert", "title.png", *GBA4, *arguments, status=status).err
        assert files_in(here) == before
    run("convert", "title.png", *GBA4, "--force")
    assert (here / "title.pal").read_bytes() == title.palette


def test_the_manual(here, title):
    (here / "photo.png").write_bytes(save(photograph()))
    examples = blocks("docs/convert.md")
    for language, text in examples:
        if language == "sh":
            run(*shlex.split(text)[1:])
        elif language == "python":
            exec(text, {})
    photo = title._replace(
        tiles=Path("photo.tiles").read_bytes(),
        map=Path("photo.map").read_bytes(),
        palette=Path("photo.pal").read_bytes(),
    )
    assert np.array_equal(drawn(photo, "gba4"), pixels_of(Path("photo.preview.png").read_bytes()))

    (here / "Makefile").write_text(dict(examples)["make"])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run([judge_program("make"), "build/title.h"], env=os.environ | {"PATH": path}, check=True)
    program = f"""#include <stdio.h>
        #define LZ77UnCompVram(data, place) fwrite(data, 1, title_tiles_packed_size, stdout)
        #define HuffUnComp LZ77UnCompVram
        #include "build/title.h"
        int main(void) {{
        {dict(examples)["c"]}
            fwrite(title_palette_packed, title_palette_is_raw, title_palette_raw_size, stdout);
            return title_width != 128 || title_height != 32 || title_tile_count != 64 || title_palette_count != 3;
        }}\n"""
    assert build_and_run(here, program, "build/title.c") == retropack.compress(title.tiles, "gba-auto") + title.palette


def test_db_lines(here, title):
    run("convert", "title.png", *GBA4, "--emit", "db")
    (here / "main.asm").write_text(
        '    include "title.asm"\n    dw title_map_raw_size, title_width, title_map_is_raw\n'
    )
    subprocess.run([judge_program("pasmo"), "main.asm", "main.bin"], check=True)
    assert (here / "main.bin").read_bytes() == b"".join(title[:3]) + bytes([128, 0, 128, 0, 1, 0])


def shown_in_mgba(here, picture, flags, loads, registers):
    """Converts a picture, and runs a ROM that unpacks each part to its address and then sets the registers."""
    (here / "art.png").write_bytes(save(picture))
    run("convert", "art.png", "-f", "gba-auto", "--emit", "asm", *flags.split())
    lines = ['#include "numbers.h"', "b start", ".org 0xB2", ".byte 0x96", ".org 0xC0", "start:"]
    header = (here / "art.h").read_text().splitlines()
    (here / "numbers.h").write_text("".join(f"{line}\n" for line in header if line.startswith("#define")))
    for part, address in loads.items():
        lines += [f"ldr r0, =art_{part}_packed", f"ldr r1, ={address}"]
        for format, swi in {"lz10": 0x12, "gba_huffman": 0x13, "gba_rle": 0x15, "gba_diff8": 0x17}.items():
            lines += [f"#if art_{part}_is_{format}", f"swi {swi << 16}", "#endif"]
    for address, value in registers.items():
        lines += [f"ldr r0, ={address}", f"ldr r1, ={value}", "strh r1, [r0]"]
    (here / "main.S").write_text("\n".join([*lines, "b .", ""]))
    for program, *arguments in (
        ("cc", "-E", "-P", "main.S", "-o", "main.i"),
        ("arm-none-eabi-as", "main.i", "-o", "main.o"),
        ("arm-none-eabi-as", "--fatal-warnings", "art.s", "-o", "art.o"),
        ("arm-none-eabi-ld", "-Ttext=0x08000000", "-e", "0x08000000", "main.o", "art.o", "-o", "main.elf"),
        ("arm-none-eabi-objcopy", "-O", "binary", "main.elf", "main.gba"),
    ):
        subprocess.run([judge_program(program), *arguments], check=True)
    return gba.screen_after((here / "main.gba").read_bytes())


DISPLAY, BG0, BG2, SCROLL_X, SCROLL_Y = 0x04000000, 0x04000008, 0x0400000C, 0x04000010, 0x04000012
PALETTES, MAP, OAM = 0x05000000, gba.VRAM + 28 * 0x800, 0x07000000
BACKGROUND = {"tiles": gba.VRAM, "map": MAP, "palette": PALETTES}


def test_mgba_shows_a_screen(here):
    picture = np.vstack(
        [np.hstack([planted(6, pool=40, cells=304), planted(2, cells=304)[::-1]])[:, :240], np.zeros((8, 240, 3))]
    )
    picture[96:160, 64:128] = recoloured(4, 15)
    shown = shown_in_mgba(here, picture, "--layout gba4 --screen-blocks", BACKGROUND, {BG0: 28 << 8, DISPLAY: 0x100})
    assert np.array_equal(shown, picture)


def test_mgba_shows_screen_blocks_from_a_first_tile_and_palette(here):
    piece = planted(3, pool=30, cells=80)
    picture = np.tile(np.hstack([piece, piece[::-1, ::-1], piece[:, :24]]), (13, 2, 1))[:512, :512]
    loads = {"tiles": gba.VRAM + 32 * 70, "map": MAP, "palette": PALETTES + 32 * 5}
    registers = {BG0: 3 << 14 | 28 << 8, SCROLL_X: 140, SCROLL_Y: 180, DISPLAY: 0x100}
    shown = shown_in_mgba(
        here, picture, "--layout gba4 --screen-blocks --first-tile 70 --first-palette 5", loads, registers
    )
    assert np.array_equal(shown, picture[180:340, 140:380])


def test_mgba_shows_an_affine_map(here):
    piece = planted(8, pool=100, cells=128)
    picture = np.tile(np.hstack([piece, piece[::-1]]), (4, 1, 1))
    shown = shown_in_mgba(here, picture, "--layout gba8-affine", BACKGROUND, {BG2: 1 << 14 | 28 << 8, DISPLAY: 0x402})
    assert np.array_equal(shown, picture[:160, :240])


@pytest.mark.parametrize(("flags", "mode"), [("--layout gba8 --bitmap", 4), ("--layout bgr555", 3)])
def test_mgba_shows_bitmaps(here, flags, mode):
    picture = colours_of(256)[photograph(240, 160)[..., 0] ^ np.arange(240)]
    loads = {"tiles": gba.VRAM, "palette": PALETTES} if mode == 4 else {"tiles": gba.VRAM}
    assert np.array_equal(shown_in_mgba(here, picture, flags, loads, {DISPLAY: 0x400 | mode}), picture)


def test_mgba_shows_a_sprites_third_frame(here):
    picture = planted(1, cells=64)
    loads = {"tiles": gba.VRAM + 0x10000, "palette": PALETTES + 0x200}
    registers = {OAM: 0x8000 | 40, OAM + 2: 0x8000 | 100, OAM + 4: 2 * 8, DISPLAY: 0x1040}
    shown = shown_in_mgba(here, picture, "--layout gba4 --sprite 16x32", loads, registers)
    frame = picture[:, 32:48]
    solid = (frame != picture[0, 0]).any(axis=2)
    assert np.array_equal(shown[40:72, 100:116][solid], frame[solid])
    assert (shown[40:72, 100:116][~solid] == shown[159, 239]).all()
