import io
import random
import struct
import zlib

import art
import numpy as np
import pytest
from PIL import Image
from support import run, shared_files

import retropack
from retropack import from_png, to_png
from retropack.graphics.layouts import LAYOUTS

TILES = art.gba_tiles()
PALETTE = art.palette()
TWINS = PALETTE[:10] + PALETTE[6:8] + PALETTE[12:]  # colour 5 is colour 3 again


def opened(png):
    return Image.open(io.BytesIO(png))


def saved(picture, **options):
    out = io.BytesIO()
    picture.save(out, "PNG", **options)
    return out.getvalue()


def reordered(picture):
    return picture.remap_palette(list(range(15, -1, -1)))


def with_transparency(picture):
    pixels = np.array(picture.convert("RGBA"))
    pixels[np.asarray(picture) == 0] = (9, 9, 9, 0)
    return Image.fromarray(pixels)


EDITORS = {
    "as it is": saved,
    "RGB": lambda picture: saved(picture.convert("RGB")),
    "RGBA": lambda picture: saved(picture.convert("RGBA")),
    "transparent": lambda picture: saved(with_transparency(picture)),
    "tRNS": lambda picture: saved(picture, transparency=0),
    "8 bits": lambda picture: saved(picture, bits=8),
    "reordered": lambda picture: saved(reordered(picture)),
    "quantised": lambda picture: saved(picture.convert("RGB").quantize(16)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [6912, 1, 1001])
def test_any_bytes_come_back(layout, size):
    raw = random.Random(size).randbytes(6912 if layout == "zx" else size)
    raw = bytes(byte & 63 for byte in raw) if layout == "vga" else raw
    raw += bytes(-len(raw) % 24 if LAYOUTS[layout].whole_planes else 0)
    assert from_png(to_png(raw, layout, width=7), layout, size=len(raw)) == raw
    if size == 6912:
        assert from_png(to_png(raw, layout), layout) == raw


@pytest.mark.parametrize(
    ("layout", "raw", "row"),
    [
        ("gba4", b"\x21\x43\x65\xf7", [1, 2, 3, 4, 5, 6, 7, 15]),
        ("gba8", bytes(range(100, 108)), list(range(100, 108))),
        ("snes2", b"\xa0\x61", [1, 2, 3, 0, 0, 0, 0, 2]),
        ("snes4", b"\x80\x40" + bytes(14) + b"\x20\x11", [1, 2, 4, 8, 0, 0, 0, 8]),
        ("snes8", bytes(32) + b"\x80\x40" + bytes(14) + b"\x20\x10", [16, 32, 64, 128, 0, 0, 0, 0]),
        ("bgr555", b"\x1f\x00\xe0\x03\x00\x40", [[255, 0, 0], [0, 255, 0], [0, 0, 132]]),
        ("vga", b"\x3f\x20\x01", [[255, 130, 4]]),
    ],
)
def test_where_the_bits_are(layout, raw, row):
    assert np.asarray(opened(to_png(raw, layout)))[0].tolist() == row


def test_frames_and_both_consoles_tiles():
    assert np.asarray(opened(to_png(bytes(range(8)), "linear8", tile="2x2"))).tolist() == [[0, 1, 4, 5], [2, 3, 6, 7]]
    assert to_png(art.snes_tiles(), "snes4") == to_png(TILES, "gba4")


@pytest.mark.parametrize("editor", EDITORS)
@pytest.mark.parametrize("palette", [None, PALETTE], ids=["greys", "colours"])
def test_pngs_as_editors_save_them(editor, palette):
    png = EDITORS[editor](opened(to_png(TILES, "gba4", palette=palette)))
    assert from_png(png, "gba4", palette=palette) == TILES


def test_greyscale_files_and_trimmed_palettes():
    picture = opened(to_png(TILES, "gba4"))
    assert from_png(saved(picture.convert("L")), "gba4") == TILES
    assert from_png(saved(Image.fromarray(np.asarray(picture.convert("L")).astype(np.uint16) * 257)), "gba4") == TILES
    few = bytes([0x30, 0x93]) * 16
    trimmed = saved(opened(to_png(few, "gba4", palette=PALETTE)).remap_palette([9, 0, 3]), bits=2)
    assert from_png(trimmed, "gba4", palette=PALETTE) == few


def test_equal_colours():
    picture = opened(to_png(TILES, "gba4", palette=TWINS))
    assert from_png(saved(picture), "gba4", palette=TWINS) == TILES
    flat = picture.convert("RGB")
    with pytest.raises(retropack.DataError, match=r"pixel \(\d+, \d+\) is #[0-9A-F]{6}, .* index 3 and index 5"):
        from_png(saved(flat), "gba4", palette=TWINS)
    assert from_png(saved(flat), "gba4", palette=TWINS, original=TILES) == TILES
    flat.putpixel((0, 0), tuple(picture.getpalette()[9:12]))
    with pytest.raises(retropack.DataError, match=r"pixel \(0, 0\)"):
        from_png(saved(flat), "gba4", palette=TWINS, original=TILES)


def test_equal_colours_merged_off_the_end_of_the_palette():
    palette, raw = PALETTE[:4] + PALETTE[:2], b"\x10\x02" * 16
    merged = opened(to_png(raw, "gba4", palette=palette)).convert("RGB").quantize(2)
    merged = merged if merged.getpixel((0, 0)) == 0 else merged.remap_palette([1, 0])
    assert from_png(saved(merged), "gba4", palette=palette, original=raw) == raw


def test_without_a_palette_an_indexed_picture_keeps_its_indices():
    assert from_png(to_png(TILES, "gba4", palette=PALETTE), "gba4") == TILES
    with pytest.raises(retropack.DataError, match=r"pixel \(1, 0\) has index 16"):
        from_png(to_png(b"\1\x10" * 32, "gba8", palette=art.palette(32)), "gba4")


@pytest.mark.parametrize(
    ("colour", "message"),
    [((1, 2, 3, 255), "#010203, which is none of the 16 greys"), ((0, 0, 0, 128), "#000000, but partly transparent")],
)
def test_a_foreign_pixel_is_named(colour, message):
    picture = opened(to_png(TILES, "gba4")).convert("RGBA")
    picture.putpixel((70, 9), colour)
    with pytest.raises(retropack.DataError, match=rf"pixel \(70, 9\) is {message}"):
        from_png(saved(picture), "gba4")


def test_a_foreign_pixel_does_not_make_a_renumbered_sheet_art_of_its_own():
    picture = opened(to_png(TILES, "gba4")).convert("RGB")
    picture.putpixel((9, 1), (255, 0, 0))
    with pytest.raises(retropack.DataError, match=r"pixel \(9, 1\) is #FF0000"):
        from_png(saved(picture.quantize(32)), "gba4")
    with pytest.raises(retropack.DataError, match=r"pixel \(0, 0\) is #000000, which is not in the palette"):
        from_png(saved(Image.new("RGB", (8, 8))), "gba4", palette=b"\1\0" * 16)


def test_the_original_tells_renumbering_from_drawing():
    picture = opened(to_png(TILES, "gba4", palette=PALETTE))
    with pytest.raises(retropack.DataError, match="numbered anew"):
        from_png(saved(picture.convert("RGB").quantize(16)), "gba4", original=TILES)
    few = b"\x10\x32\x90\x21" * 8
    trimmed = opened(to_png(few, "gba4", palette=PALETTE)).remap_palette([0, 1, 2, 3, 9])
    with pytest.raises(retropack.DataError, match="numbered anew"):
        from_png(saved(trimmed), "gba4", original=few)
    for old, new in ((few, few.replace(b"\x32", b"\x72")), (TILES, random.Random(1).randbytes(2048))):
        assert from_png(to_png(new, "gba4", palette=PALETTE), "gba4", original=old) == new


def test_black_and_white_art(here):
    font = Image.frombytes("P", (8, 8), b"\1\2" * 32)
    font.putpalette([255, 0, 255, 255, 255, 255, 0, 0, 0])
    assert from_png(saved(font), "gba4") == b"\x21" * 32
    font.putpalette([0, 0, 0, 255, 255, 255, 0, 0, 0])
    font.save("font.png")
    command = ["compress", "-f", "lz10", "--layout", "gba4", "font.png", "-o", "-"]
    assert "give that as the palette too" in run(*command).err
    done = run(*command, "--palette", "font.png")
    assert (retropack.decompress(done.stdout), done.err) == (b"\x21" * 32, "")


def test_wrong_sizes():
    with pytest.raises(retropack.DataError, match="20x20, and 24x24 is expected, in tiles of 8x8"):
        from_png(saved(Image.new("P", (20, 20))), "gba4")
    with pytest.raises(retropack.DataError, match="256x64, and 128x32 is expected"):
        from_png(saved(Image.new("P", (256, 64))), "gba4", original=TILES)
    picture = opened(to_png(TILES, "gba4"))
    with pytest.raises(retropack.DataError, match="128x30, and 128x32 is expected"):
        from_png(saved(picture.crop((0, 0, 128, 30))), "gba4")
    with pytest.raises(retropack.DataError, match="128x32, and 64x64 is expected"):
        from_png(saved(picture), "gba4", width=8, original=TILES)
    with pytest.raises(retropack.DataError, match=r"tile at pixel \(120, 24\) is drawn on"):
        from_png(saved(picture), "gba4", size=len(TILES) - 32)


def test_damaged_and_giant_files():
    png = to_png(TILES, "gba4")
    for size in range(0, len(png) - 30, 7):
        with pytest.raises(retropack.DataError, match="PNG"):
            from_png(png[:size], "gba4")
    header = b"IHDR" + struct.pack(">II", 100000, 100000) + png[24:29]
    with pytest.raises(retropack.LimitError, match="100,000x100,000"):
        from_png(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:], "gba4")


def test_palette_files():
    png = to_png(TILES, "gba4", palette=PALETTE)
    colours = np.array(opened(png).getpalette()).reshape(-1, 3)
    jasc = "\ufeffJASC-PAL\r\n0100\r\n16\r\n" + "".join(f"{r} {g} {b}\r\n" for r, g, b in colours)
    gimp = "GIMP Palette\nName: 2 of them\nColumns: 4\n# 1 2 3\n"
    gimp += "".join(f"{r:3} {g:3} {b:3}\tIndex 1\n" for r, g, b in colours)
    riff = b"RIFF\x50\0\0\0PAL data\x44\0\0\0\0\3\x10\0" + b"".join(bytes([*colour, 0]) for colour in colours)
    act = bytes(colours.ravel().tolist()).ljust(768, b"\0")
    for palette in (jasc.encode(), gimp.encode(), riff, act, png, to_png(PALETTE, "bgr555"), PALETTE * 24):
        assert to_png(TILES, "gba4", palette=palette) == png
    assert to_png(TILES, "gba4", palette=bytes(64) + PALETTE, palette_row=2) == png
    with pytest.raises(retropack.DataError, match="no row 1"):
        to_png(TILES, "gba4", palette=PALETTE, palette_row=1)
    with pytest.raises(retropack.DataError, match="up to 63"):
        to_png(TILES, "linear8", palette=b"\xff" * 768)


@pytest.mark.parametrize(("layout", "flips", "row"), [("snes4", 14, 10), ("gba4", 10, 12)])
def test_tilemaps(layout, flips, row):
    tiles = random.Random(1).randbytes(64)
    raw = struct.pack("<4H", 1, 1 | 1 << flips, 1 | 2 << flips, 1 | 3 << flips | 2 << row)
    options = {"tiles": tiles, "palette": art.palette(16) + bytes(32) + art.palette(48)[64:]}
    png = to_png(raw, layout, width=2, **options)
    tile = np.asarray(opened(to_png(tiles[32:], layout)))
    assert (np.asarray(opened(png)) == np.block([[tile, tile[:, ::-1]], [tile[::-1], tile[::-1, ::-1] + 32]])).all()
    assert from_png(png, layout, **options) == from_png(saved(opened(png).convert("RGB")), layout, **options) == raw
    with pytest.raises(retropack.DataError, match=r"cell at pixel \(0, 0\) is none of the tiles"):
        from_png(png, layout, **options | {"tiles": tiles[:32]})


@pytest.mark.parametrize("path", shared_files("corpus/snes/*.map"))
def test_real_pictures_are_redrawn_exactly(path):
    raw = path.read_bytes()
    options = {"tiles": path.with_suffix(".chr").read_bytes(), "palette": path.with_suffix(".pal").read_bytes()}
    options["width"] = int(path.stem.split("_")[-1].split("x")[0])
    png = to_png(raw, "snes4", **options)
    assert opened(png).convert("RGB").tobytes() == opened(path.with_suffix(".png").read_bytes()).tobytes()
    assert from_png(png, "snes4", original=raw, **options) == raw
    assert to_png(from_png(png, "snes4", **options), "snes4", **options) == png


def test_a_spectrum_screen_edited_by_colour():
    screen = art.spectrum_screen(3)
    flat = opened(to_png(screen, "zx")).convert("RGB")
    assert flat.getpixel((58, 144)) == (255, 255, 255)
    assert opened(to_png(from_png(saved(flat), "zx"), "zx")).convert("RGB").tobytes() == flat.tobytes()
    flat.putpixel((0, 0), (255, 255, 255))
    assert from_png(saved(flat), "zx", original=screen) == b"\x80" + screen[1:]
    flat.putpixel((1, 0), (255, 0, 0))
    with pytest.raises(retropack.DataError, match=r"cell at pixel \(0, 0\) has more than two colours"):
        from_png(saved(flat), "zx")


def test_the_command_line(here):
    (here / "a.lz").write_bytes(retropack.compress(TILES, "lz10"))
    (here / "a.pal").write_bytes(PALETTE)
    look = ["--layout", "gba4", "--palette", "a.pal"]
    assert "--size 2048" in run("decompress", "a.lz", *look, "--width", "10").err
    assert (here / "a.lz.png").read_bytes() == to_png(TILES, "gba4", palette=PALETTE, width=10)
    assert (
        run("compress", "-f", "lz10", "a.lz.png", *look, "--size", "2048", "-o", "-").stdout
        == (here / "a.lz").read_bytes()
    )
    assert run("replace", "a.lz", "a.lz.png", *look, "--offset", "0", "-o", "-").stdout == (here / "a.lz").read_bytes()
    assert "a.lz.png: 2,048 bytes" in run("compare", "a.lz.png", *look, "--size", "2048").out
    assert "needs --layout" in run("compare", "a.lz.png", status=2).err
    assert "is an input" in run("replace", "a.lz", "a.lz.png", *look, "--offset", "0", "-o", "a.pal", status=2).err
    assert "needs --layout" in run("compress", "-f", "lz10", "a.lz.png", status=2).err
    assert "needs --layout" in run("decompress", "a.lz", "-o", "b.png", status=2).err


def test_replace_reads_the_old_picture_with_the_formats_options(here):
    packed = retropack.compress(art.spectrum_screen(3), "zx0", version=1)
    (here / "old").write_bytes(packed)
    flags = ["-f", "zx0", "--version", "1", "--layout", "zx", "--offset", "0"]
    run("decompress", "old", *flags, "-o", "screen.png")
    assert run("replace", "old", "screen.png", *flags, "-o", "-").stdout == packed


@pytest.mark.parametrize(
    ("layout", "raw", "row"),
    [
        ("gba1", b"\x05", [1, 0, 1, 0, 0, 0, 0, 0]),
        ("gba2", b"\x39\x80", [1, 2, 3, 0, 0, 0, 0, 2]),
        ("snes3", b"\x80\x40" + bytes(14) + b"\x21", [1, 2, 4, 0, 0, 0, 0, 4]),
        ("sms3", b"\x80\x40\x21", [1, 2, 4, 0, 0, 0, 0, 4]),
        ("sms3-planes", b"\x80" + bytes(15) + b"\x40" + bytes(15) + b"\x20" + bytes(15), [1, 2, 4] + [0] * 13),
        ("sms4", b"\x80\x40\x20\x11", [1, 2, 4, 8, 0, 0, 0, 8]),
        ("md4", b"\x12\x34\x56\x7f", [1, 2, 3, 4, 5, 6, 7, 15]),
        ("gb2", b"\xa0\x61", [1, 2, 3, 0, 0, 0, 0, 2]),
        ("bgr333", b"\x00\x0e\x02\x80", [[255, 0, 0], [0, 146, 36]]),
        ("bgr222", b"\x03\x18", [[255, 0, 0], [0, 170, 85]]),
        ("bgr444", b"\x0f\x00\x80\x01", [[255, 0, 0], [0, 136, 17]]),
    ],
)
def test_where_other_consoles_keep_their_bits(layout, raw, row):
    assert np.asarray(opened(to_png(raw, layout)))[0].tolist() == row


@pytest.mark.parametrize(
    ("layout", "tile", "order"),
    [
        ("snes4", "16x24", [[0, 1], [2, 3], [4, 5]]),
        ("gba4", "16x24/8x8", [[0, 1], [2, 3], [4, 5]]),
        ("md4", "16x24", [[0, 3], [1, 4], [2, 5]]),
    ],
)
def test_sprites_are_made_of_tiles(layout, tile, order):
    raw = random.Random(1).randbytes(6 * 32)
    tiles = np.asarray(opened(to_png(raw, layout, width=1))).reshape(6, 8, 8)
    png = to_png(raw, layout, tile=tile)
    assert (np.asarray(opened(png)) == np.block([[tiles[number] for number in row] for row in order])).all()
    assert from_png(png, layout, tile=tile) == raw


def test_a_plain_tile_size_on_the_gba_is_still_rows_of_pixels():
    assert np.asarray(opened(to_png(bytes(range(256)), "gba8", tile="16x16")))[1, 0] == 16
