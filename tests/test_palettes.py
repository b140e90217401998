"""Palettes and pictures as editors, emulators and palette sites save them."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import retropack
from retropack import from_png, to_png

PARTS = np.array([(n, 31 - 2 * n, (5 * n) % 32) for n in range(16)])
COLOURS = (PARTS << 3 | PARTS >> 2).astype(np.uint8)
BGR555 = (PARTS @ [1, 32, 1024]).astype("<u2").tobytes()
RAMP = np.arange(64, dtype=np.uint8).reshape(8, 8) % 16
TILE = bytes([0x10, 0x32, 0x54, 0x76, 0x98, 0xBA, 0xDC, 0xFE]) * 4
HEX = [bytes(colour).hex() for colour in COLOURS]


def saved(pixels, palette=None, **options):
    picture = Image.fromarray(np.ascontiguousarray(pixels, np.uint8))
    if palette is not None:
        picture.putpalette(np.asarray(palette, np.uint8).tobytes())
    out = io.BytesIO()
    picture.save(out, "PNG", **options)
    return out.getvalue()


def enlarged(cells, down, across):
    return cells.repeat(down, axis=0).repeat(across, axis=1)


FILES = {
    "JASC with alpha": "JASC-PAL\r\n0100\r\n16\r\n" + "".join(f"{r} {g} {b} 255\r\n" for r, g, b in COLOURS),
    "GIMP with alpha": "GIMP Palette\nChannels: RGBA\n#\n" + "".join(f"{r} {g} {b} 255 x\n" for r, g, b in COLOURS),
    "hex": "\r\n".join(HEX),
    "hex from a page": "\ufeff" + ", ".join(f"#{colour.upper()}" for colour in HEX) + "\n\n",
    "Paint.NET": ";paint.net Palette File\n;Name: caf\u00e9\n" + "".join(f"FF{colour}\n" for colour in HEX),
    "act with a count": COLOURS.tobytes().ljust(768, b"\x07") + b"\0\x10\xff\xff",
    "swatch x8": saved(enlarged(COLOURS[None], 8, 8)),
    "swatch in a grid of oblongs": saved(enlarged(COLOURS.reshape(2, 8, 3), 12, 32)),
    "indexed swatch": saved(enlarged(np.arange(16)[None, ::-1], 32, 32), COLOURS[::-1]),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_palette_file_gives_its_colours(kind):
    data = FILES[kind].encode() if isinstance(FILES[kind], str) else FILES[kind]
    assert to_png(TILE, "gba4", palette=data) == to_png(TILE, "gba4", palette=BGR555)


@pytest.mark.parametrize("count", [b"", b"\0\x10\0\0"])
def test_a_dark_act_is_not_taken_for_console_colours(count):
    png = to_png(TILE, "gba4", palette=(COLOURS // 2).tobytes().ljust(768, b"\0") + count)
    assert bytes(Image.open(io.BytesIO(png)).getpalette()) == (COLOURS // 2).tobytes()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"GIF89a" + bytes(26), "not a PNG"),
        (b"ASEF" + bytes(28), "another kind"),
        (b"These are my notes, not colours.\n\n", "line 1 is no colour"),
        ("\n".join(HEX).encode("utf-16"), "UTF-16"),
        (COLOURS.tobytes(), "do not look like bgr555"),
        (saved(np.random.default_rng(1).integers(256, size=(64, 64, 3))), "neither indexed nor a swatch"),
    ],
    ids=range(6),
)
def test_what_is_no_palette_is_named(data, message):
    with pytest.raises(retropack.DataError, match=message):
        to_png(TILE, "gba4", palette=data)


@pytest.mark.parametrize("colours", [PARTS * 8, PARTS * 255 // 31, (PARTS * 255 + 15) // 31, PARTS * 8 + 7])
def test_colours_that_the_console_shows_alike_are_equal(colours):
    for png in (saved(colours[RAMP]), saved(RAMP, colours), saved(15 - RAMP, colours[::-1])):
        assert from_png(png, "gba4", palette=BGR555) == TILE
    assert from_png(saved(colours[None]), "bgr555") == BGR555


@pytest.mark.parametrize(
    ("layout", "most", "steps"), [("vga", 63, [4]), ("bgr333", 7, [32, 34, 36]), ("bgr444", 15, [16])]
)
def test_other_consoles_widenings(layout, most, steps):
    levels = np.arange(most + 1)[None, :, None].repeat(3, axis=2)
    exact = from_png(saved((levels * 255 + most // 2) // most), layout)
    assert len(set(struct.iter_unpack("3s" if layout == "vga" else "2s", exact))) == most + 1
    assert [from_png(saved(levels * step), layout) for step in steps] == [exact] * len(steps)


def test_a_sheet_saved_with_every_row_of_its_palette():
    colours = [(n, 255 - n, n // 2) for n in range(256)]
    assert from_png(saved(np.hstack([RAMP + 32, RAMP + 240]), colours), "gba4") == TILE * 2
    with pytest.raises(retropack.DataError, match="has index"):
        from_png(saved(RAMP + 16 * (RAMP & 1), colours), "gba4")


def test_transparency_keys():
    magenta = np.vstack([[255, 0, 255], COLOURS[1:]])
    last = np.where(RAMP == 0, 16, RAMP)
    for png in (
        saved(magenta[RAMP], transparency=(255, 0, 255)),
        saved(RAMP, magenta),
        saved(last, np.vstack([COLOURS, [1, 2, 3]]), transparency=16),
    ):
        assert from_png(png, "gba4", palette=BGR555) == TILE
    assert from_png(saved(last, np.vstack([COLOURS, [1, 2, 3]]), transparency=16), "gba4") == TILE
    with pytest.raises(retropack.DataError, match="make it transparent"):
        from_png(saved(magenta[RAMP]), "gba4", palette=BGR555)


@pytest.mark.parametrize(("depth", "row", "key"), [(4, b"\x12" * 4, 2), (16, b"\x11\x11\x22\x22" * 4, 0x2222)])
def test_a_grey_key_at_any_depth(depth, row, key):
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 8, 8, depth, 0, 0, 0, 0),
        b"tRNS" + struct.pack(">H", key),
        b"IDAT" + zlib.compress((b"\0" + row) * 8),
        b"IEND",
    ]
    body = b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    assert from_png(b"\x89PNG\r\n\x1a\n" + body, "gba4") == b"\x01" * 32


def test_any_integer_type_is_a_whole_number():
    png = to_png(TILE * 2, "gba4", width=np.uint8(1), palette=BGR555 * 2, palette_row=np.int64(1))
    assert from_png(png, "gba4", palette=BGR555, size=np.int16(64)) == TILE * 2
    packed = b"1234" + retropack.compress(TILE, "gba-huffman", bits=np.int8(4))
    assert retropack.decompress(packed, offset=np.uint8(4)) == TILE


def test_a_palette_of_blank_lines_is_refused():
    with pytest.raises(retropack.DataError, match="blank text"):
        retropack.to_png(bytes(32), "gba4", palette=b"  \r\n" * 20)
