"""`retropack.convert`. The pictures are made from tiles and palettes, so the answer is known."""

import io
import re
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from support import SHARED, needs_shared, or_skip, targets

import retropack
from retropack import DataError, LimitError, OptionError, convert
from retropack.graphics.converting.packing import Packer
from retropack.graphics.layouts import LAYOUTS, entries_of

TILED = [name for name, layout in LAYOUTS.items() if layout.tiled]


def save(pixels, palette=None, **options):
    picture = Image.fromarray(np.asarray(pixels, np.uint8))
    if palette is not None:
        picture.putpalette(np.asarray(palette, np.uint8).tobytes())
    out = io.BytesIO()
    picture.save(out, "PNG", **options)
    return out.getvalue()


def pixels_of(data, mode="RGB"):
    return np.asarray(Image.open(io.BytesIO(data)).convert(mode))


def colours_of(count, kind="bgr555", seed=0):
    """Different colours that the console has."""
    widths = [width for _, width in LAYOUTS[kind].parts]
    parts = np.stack(
        np.unravel_index(np.random.RandomState(seed).permutation(1 << sum(widths))[:count], [1 << widths[0]] * 3), 1
    )
    most = (1 << widths[0]) - 1
    return (parts << 3 | parts >> 2 if most == 31 else (parts * 255 + most // 2) // most).astype(np.uint8)


def sheet(cells, across):
    cells = np.asarray(cells)
    rest = cells.shape[3:]
    return cells.reshape(-1, across, 8, 8, *rest).swapaxes(1, 2).reshape(-1, across * 8, *rest)


def cell_of(colours, rng):
    """Noise that has each of the colours."""
    return rng.permutation(np.resize(np.asarray(colours), 64)).reshape(8, 8)


def planted(palettes, size=16, pool=64, cells=256, each=(3, 8), seed=0, kind="bgr555"):
    """Cells that each take a few colours from one of several overlapping palettes, and the backdrop."""
    rng = np.random.RandomState(seed)
    rows = [1 + rng.permutation(pool - 1)[: size - 1] for _ in range(palettes)]
    sets = [[0, *rng.permutation(rows[k % palettes])[: rng.randint(each[0], each[1] + 1)]] for k in range(cells)]
    return colours_of(pool, kind, seed)[sheet([cell_of(colours, rng) for colours in sets], 16)]


def photograph(width=128, height=96):
    y, x = np.mgrid[:height, :width]
    waves = [np.sin(x / 9 + y / 23), np.cos(y / 7 - x / 31), np.sin(np.hypot(x - 50, y - 40) / 6)]
    parts = (np.stack(waves, axis=2) * 15.4 + 16).astype(np.uint8)
    return parts << 3 | parts >> 2


def drawn(made, layout):
    return pixels_of(retropack.to_png(made.map, layout, tiles=made.tiles, palette=made.palette, width=made.width // 8))


def words(made):
    return np.frombuffer(made.map, "<u2")


@pytest.mark.parametrize("row", or_skip(targets("pictures.tsv")), ids=lambda row: row and row["file"].split("/")[-1])
def test_real_pictures_within_their_counts(row):
    picture = (SHARED / row["file"]).read_bytes()
    made = convert(picture, "gba4")
    assert len(made.tiles) // 32 == made.tile_count <= int(row["tiles"])
    assert len(made.palette) // 32 == made.palette_count <= int(row["palettes"])
    assert np.array_equal(drawn(made, "gba4"), pixels_of(picture))


@needs_shared
def test_real_pictures_pack_smaller_than_the_peers():
    rows = targets("pictures.tsv")
    results = [convert((SHARED / row["file"]).read_bytes(), "gba4") for row in rows]
    size = sum(len(retropack.compress(part, "lz10")) for made in results for part in (made.tiles, made.map))
    assert size < 0.95 * sum(int(row["peer_lz10"]) for row in rows)


@pytest.mark.parametrize("name", TILED)
def test_every_tiled_layout_draws_back(name):
    layout = LAYOUTS[name]
    size, count = 1 << layout.bits, min(2, entries_of(layout).palettes)
    picture = planted(count, size, count * size, 48, (1, min(size - 1, 8)), kind=layout.colours)
    made = convert(save(picture), name, preview=True)
    assert np.array_equal(drawn(made, name), picture)
    assert np.array_equal(pixels_of(made.preview), picture)
    assert (made.error, made.warnings) == (0, ())


@pytest.mark.parametrize(
    ("palettes", "pool", "cells", "each"),
    [(8, 31, 608, (2, 6)), (16, 49, 896, (3, 7)), (16, 121, 1008, (2, 4)), (4, 31, 208, (2, 5))],
)
def test_planted_palettes_are_found_where_a_greedy_pass_fails(palettes, pool, cells, each):
    picture = planted(palettes, pool=pool, cells=cells, each=each)
    made = convert(save(picture), "gba4")
    assert made.palette_count <= palettes
    assert np.array_equal(drawn(made, "gba4"), picture)
    numbers = (picture @ [65536, 256, 1]).reshape(-1, 8, 16, 8).swapaxes(1, 2).reshape(-1, 64).tolist()
    assert len(Packer([frozenset(cell) - {int(made.backdrop[1:], 16)} for cell in numbers], 15)) > palettes


def test_a_picture_fits_though_a_greedy_pass_needs_three_times_the_palettes():
    picture = planted(8, pool=24, cells=896, each=(4, 8), seed=1)
    assert np.array_equal(drawn(convert(save(picture), "snes4"), "snes4"), picture)


def test_the_result_is_the_same_however_the_picture_is_saved():
    picture = planted(6, pool=40)
    colours, indices = np.unique(picture.reshape(-1, 3), axis=0, return_inverse=True)
    made = convert(save(picture), "snes4")
    assert convert(save(indices.reshape(picture.shape[:2]), colours), "snes4") == made
    assert convert(bytearray(save(np.dstack([picture, np.full(picture.shape[:2], 255)]))), "snes4") == made
    assert convert(save(picture & 0xF8), "snes4") == made


@pytest.mark.parametrize(("layout", "levels", "step"), [("md4", 8, 32), ("md4", 8, 36), ("gg4", 16, 16)])
def test_every_level_of_grey_stays_apart_beside_a_key_colour(layout, levels, step):
    def picture(step):
        greys = np.resize(np.arange(levels) * step, (8, 8))[..., None].repeat(3, axis=2)
        return save(np.hstack([greys, np.full((8, 8, 3), [255, 0, 255])]))

    made = convert(picture(step), layout)
    assert made == convert(picture(255 / (levels - 1)), layout) and not made.warnings


def png_by_hand(samples, colour_type, depth, interlaced=False, **chunks):
    """Kinds of PNG that Pillow does not write."""
    passes = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    rows = [row for x, y, dx, dy in (passes if interlaced else [(0, 0, 1, 1)]) for row in samples[y::dy, x::dx]]
    data = b"".join(b"\0" + np.packbits(row.reshape(-1, 1) >> np.arange(depth)[::-1] & 1).tobytes() for row in rows)
    header = struct.pack(">IIBBBBB", samples.shape[1], len(samples), depth, colour_type, 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + name.encode() + body + struct.pack(">I", zlib.crc32(name.encode() + body))
        for name, body in {"IHDR": header, **chunks, "IDAT": zlib.compress(data), "IEND": b""}.items()
    )


def test_pngs_as_editors_and_optimisers_save_them():
    rng = np.random.RandomState(0)
    shades = rng.randint(4, size=(16, 24))
    greys, alpha = 85 * shades, 255 * (shades != 2)
    rgb = greys[..., None].repeat(3, axis=2)
    hidden = np.where(alpha[..., None], rgb, rng.randint(256, size=rgb.shape))  # what the eraser leaves behind
    table = bytes(np.repeat([0, 85, 170, 255], 3).tolist())
    expected = convert(save(np.dstack([rgb, alpha])), "gba4")
    for data in (
        png_by_hand(np.dstack([hidden, alpha]), 6, 8, interlaced=True, gAMA=struct.pack(">I", 45455), sRGB=b"\0"),
        png_by_hand(257 * np.dstack([hidden, alpha]), 6, 16),
        png_by_hand(rgb, 2, 8, tRNS=b"\0\xaa" * 3),
        png_by_hand(257 * rgb, 2, 16, tRNS=b"\xaa" * 6),
        png_by_hand(np.dstack([greys, alpha]), 4, 8),
        png_by_hand(257 * np.dstack([greys, alpha]), 4, 16),
        png_by_hand(shades, 0, 2, tRNS=b"\0\2"),
        png_by_hand(257 * greys, 0, 16, tRNS=b"\xaa\xaa"),
        png_by_hand(shades, 3, 2, interlaced=True, PLTE=table, tRNS=b"\xff\xff\0"),
        png_by_hand(np.where(alpha, shades, 255), 3, 8, PLTE=table.ljust(768, b"\xff"), tRNS=b"\xff" * 255 + b"\0"),
    ):
        assert convert(data, "gba4") == expected
    assert convert(png_by_hand(shades & 1, 0, 1), "gb2") == convert(save(255 * (shades & 1)), "gb2")


def test_flipped_tiles_are_stored_once():
    tile = cell_of(range(9), np.random.RandomState(0))
    picture = colours_of(9)[sheet([tile, tile[::-1], tile[:, ::-1], tile[::-1, ::-1], tile], 5)]
    for layout, options, count in (("gba4", {}, 1), ("gba4", {"flips": False}, 4), ("gba8-affine", {}, 4)):
        made = convert(save(picture), layout, **options)
        assert made.tile_count == count
        assert np.array_equal(drawn(made, layout), picture)


def recoloured(variants, size, tiles=16):
    """The same tiles in several sets of colours, shuffled and flipped."""
    rng = np.random.RandomState(size)
    shapes = [cell_of([0, *1 + rng.permutation(size)[: rng.randint(2, 7)]], rng) for _ in range(tiles)]
    cells = [np.where(shape, shape + size * k, 0)[:: rng.choice([1, -1])] for shape in shapes for k in range(variants)]
    return colours_of(1 + variants * size)[sheet(rng.permutation(cells), 8)]


@pytest.mark.parametrize(("variants", "size"), [(2, 15), (8, 15), (2, 3), (5, 3), (4, 6), (6, 7), (3, 10)])
def test_tiles_that_differ_only_in_palette_are_stored_once(variants, size):
    picture = recoloured(variants, size)
    made = convert(save(picture), "gba4")
    assert (made.tile_count, made.palette_count) == (16, variants)
    assert np.array_equal(drawn(made, "gba4"), picture)


def test_a_palette_is_spent_on_few_tiles_only_to_make_them_fit():
    rng = np.random.RandomState(0)
    cells = [cell_of([0, 1, 2], rng) for _ in range(31)]
    picture = colours_of(5)[sheet([*cells, np.where(cells[0], cells[0] + 2, 0)], 8)]
    for options, counts in (({}, (32, 1)), ({"max_tiles": 31}, (31, 2))):
        made = convert(save(picture), "gba4", **options)
        assert (made.tile_count, made.palette_count) == counts
        assert np.array_equal(drawn(made, "gba4"), picture)


def test_transparency_is_index_0_and_nothing_else_is():
    indices = np.zeros((8, 16), int)
    indices[:, 8:] = np.arange(8) % 3
    colours = np.array([[0, 0, 0], [1, 1, 1], [255, 0, 0]])  # the first two look alike on the console
    ways = [
        convert(save(colours[indices]), "gba4", transparent="#000000", preview=True),
        convert(save(np.dstack([colours[indices], 255 * (indices > 0)])), "gba4", preview=True),
        convert(save(indices, colours, transparency=0), "gba4", preview=True),
    ]
    assert ways[0] == ways[1] == ways[2]
    made = ways[0]
    assert (made.tiles[:32], words(made)[0], made.backdrop) == (bytes(32), 0, None)
    assert np.array_equal(pixels_of(retropack.to_png(made.map, "gba4", tiles=made.tiles), "P") > 0, indices > 0)
    assert np.array_equal(pixels_of(made.preview, "RGBA")[..., 3] > 0, indices > 0)

    solid = convert(save(colours[indices]), "gba4", transparent="none")
    assert all(byte & 15 and byte >> 4 for byte in solid.tiles)
    assert solid.warnings == ("3 colours become 2, since the console shows some of them alike",)
    assert "no pixel has" in convert(save(colours[indices]), "gba4", transparent="00FF00").warnings[0]


def test_an_opaque_picture_may_use_all_16_colours():
    picture = colours_of(16)[cell_of(range(16), np.random.RandomState(0))]
    assert np.array_equal(drawn(convert(save(picture), "gba4"), "gba4"), picture)
    with pytest.raises(LimitError, match="has 16 colours, and a palette holds 15 beside the transparent one"):
        convert(save(picture), "gba4", transparent="none")


def test_each_master_system_palette_has_its_own_colour_0():
    rng = np.random.RandomState(0)
    picture = colours_of(32, "bgr222")[sheet([cell_of(range(16), rng), cell_of(range(16, 32), rng)], 2)]
    made = convert(save(picture), "sms4")
    assert np.array_equal(drawn(made, "sms4"), picture)
    assert retropack.from_png(save(picture), "sms4", tiles=made.tiles, palette=made.palette) == made.map
    planes = np.unpackbits(np.frombuffer(made.tiles, np.uint8).reshape(-1, 8, 4, 1), axis=3)
    tiles = (planes << np.arange(4)[:, None]).sum(axis=2)
    cells = [
        tiles[w & 511][:: -1 if w & 1024 else 1, :: -1 if w & 512 else 1] + 16 * (w >> 11 & 1) for w in words(made)
    ]
    values = np.frombuffer(made.palette, np.uint8)[sheet(cells, 2)]
    assert np.array_equal((values[..., None] >> [0, 2, 4] & 3) * 85, picture)
    with pytest.raises(LimitError, match=r"cell at pixel \(8, 0\) has 16 colours, as has the one at pixel \(0, 0\)"):
        convert(save(picture), "gba4")


def test_the_game_boy_colors_attributes_and_second_bank():
    rng = np.random.RandomState(0)
    cells = [cell_of(range(k % 8 * 4, k % 8 * 4 + 4), rng) for k in range(359)]
    picture = colours_of(32)[sheet([*cells, cells[300][::-1, ::-1]], 20)]
    assert np.array_equal(drawn(convert(save(picture), "gbc2"), "gbc2"), picture)
    made = convert(save(picture), "gbc2", split_map=True)
    assert (made.tile_count, made.palette_count, len(made.map), len(made.attributes)) == (359, 8, 360, 360)
    planes = np.unpackbits(np.frombuffer(made.tiles, np.uint8).reshape(-1, 8, 2, 1), axis=3)
    tiles = planes[:, :, 0] + 2 * planes[:, :, 1]
    cells = [
        tiles[number + 256 * (a >> 3 & 1)][:: -1 if a & 64 else 1, :: -1 if a & 32 else 1] + 4 * (a & 7)
        for number, a in zip(made.map, made.attributes, strict=True)
    ]
    values = np.frombuffer(made.palette, "<u2")[sheet(cells, 20)]
    assert np.array_equal(values[..., None] >> [0, 5, 10] & 31, picture >> 3)


@pytest.mark.parametrize(
    ("greys", "rows"),
    [([0, 85, 170, 255], [3, 2, 1, 0]), ([0, 255], [3, 0]), ([60, 20, 40], [0, 2, 1]), ([0, 170], [3, 1])],
)
def test_game_boy_indices_are_shades(greys, rows):
    made = convert(save(np.resize(greys, 8)[:, None].repeat(8, axis=1)), "gb2")
    assert made.tiles == bytes(255 * (row >> plane & 1) for row in np.resize(rows, 8) for plane in (0, 1))


def test_first_tile_and_first_palette():
    picture = planted(2, pool=24, cells=32)
    made = convert(save(picture), "gba4", first_tile=100, first_palette=13)
    assert ((words(made) & 1023).min(), (words(made) >> 12).min(), made.backdrop) == (100, 13, None)
    loaded = made._replace(tiles=bytes(3200) + made.tiles, palette=bytes(13 * 32) + made.palette)
    assert np.array_equal(drawn(loaded, "gba4"), picture)
    with pytest.raises(LimitError, match="32 different tiles, 8 more than the 24 allowed"):
        convert(save(picture), "gba4", first_tile=1000)
    full = colours_of(16)[cell_of(range(16), np.random.RandomState(0))]
    assert "make it colour 0 of palette 0" in convert(save(full), "gba4", first_palette=1).warnings[0]


def test_screen_blocks():
    rng = np.random.RandomState(0)
    tiles = np.array([cell_of(range(4), rng) for _ in range(50)])
    picture = save(colours_of(4)[sheet(tiles[rng.randint(50, size=64 * 40)], 64)])
    made = convert(picture, "gba4", screen_blocks=True)
    blocks = words(made).reshape(4, 32, 32)
    rows = np.block([[blocks[0], blocks[1]], [blocks[2], blocks[3]]])
    assert not rows[40:].any()
    assert np.array_equal(drawn(made._replace(map=rows[:40].tobytes()), "gba4"), pixels_of(picture))


@pytest.mark.parametrize(
    ("layout", "size", "order"),
    [
        ("gba4", "16x16", [1, 2, 5, 6, 3, 4, 7, 8]),
        ("md4", "16x16", [1, 5, 2, 6, 3, 7, 4, 8]),
        ("snes4", "16x16", [1, 2, 3, 4, *[0] * 12, 5, 6, 7, 8, *[0] * 12]),
        ("sms4", "16x16/8x16", [1, 5, 2, 6, 3, 7, 4, 8]),
        ("gba4", " 32 X 16 / 16x16", [1, 2, 5, 6, 3, 4, 7, 8]),
        ("md4", "16x16/8x8", [1, 2, 5, 6, 3, 4, 7, 8]),
    ],
)
def test_sprite_frames_are_in_hardware_order(layout, size, order):
    indices = np.arange(1, 9).reshape(2, 4).repeat(8, axis=0).repeat(8, axis=1)
    made = convert(save(indices, colours_of(16)), layout, sprite=size, keep_order=True)
    tiles = pixels_of(retropack.to_png(made.tiles, layout, width=1), "P")
    assert (tiles[::8, 0].tolist(), made.map, made.tile_count) == (order, b"", len(order))


def test_sprites_keep_equal_frames_and_share_one_palette_unless_allowed_more():
    rng = np.random.RandomState(0)
    first, second = cell_of(range(12), rng), cell_of([0, *range(12, 24)], rng)
    first[0, 0] = 0
    picture = colours_of(24)[sheet([first, second, first], 3)]
    with pytest.raises(LimitError, match=r"23 colours, 8 more than the 15 that one palette holds.*allow more palettes"):
        convert(save(picture), "gba4", sprite="8x8")
    made = convert(save(picture), "gba4", sprite="8x8", max_palettes=2)
    assert made.map in (b"\0\1\0", b"\1\0\1") and made.backdrop == "#" + bytes(picture[0, 0]).hex().upper()
    entries = np.array([number | row << 12 for number, row in enumerate(made.map)], "<u2")
    assert np.array_equal(drawn(made._replace(map=entries.tobytes()), "gba4"), picture)


@pytest.mark.parametrize(("layout", "count"), [("gba8", 256), ("gba4", 16), ("n64-ci4", 16), ("linear8", 200)])
def test_bitmaps_with_a_palette(layout, count):
    kind = "vga" if layout == "linear8" else "bgr555"
    picture = colours_of(count, kind)[np.random.RandomState(0).permutation(30 * 21).reshape(21, 30) % count]
    made = convert(save(picture), layout, bitmap=True)
    assert (len(made.tiles), made.map) == (630 * LAYOUTS[layout].bits // 8, b"")
    shape = {"tile": "30x21"} if LAYOUTS[layout].tiled else {"width": 30}
    assert np.array_equal(pixels_of(retropack.to_png(made.tiles, layout, palette=made.palette, **shape)), picture)


def test_bitmaps_of_colours():
    picture = save([[[255, 0, 0, 255], [0, 0, 254, 255], [255, 0, 255, 255], [9, 9, 9, 0]]])
    assert convert(picture, "bgr555")[:3] == (bytes.fromhex("1f00 007c 1f7c 0000"), b"", b"")
    assert convert(picture, "abgr1555", transparent="FF00FF").tiles[:6] == bytes.fromhex("1f80 00fc 1f7c")


def test_a_kept_palette_keeps_its_alpha():
    picture = save([[0, 1]], [[255, 0, 0], [0, 0, 255]], transparency=0)
    assert convert(picture, "n64-ci4", keep_order=True).palette[:4] == bytes.fromhex("f800 003f")


@pytest.mark.parametrize(("layout", "options"), [("gba8", {"bitmap": True, "keep_order": True}), ("abgr1555", {})])
def test_partly_transparent_pixels_are_changed_only_on_request(layout, options):
    soft, hard = (
        save([[1, 0, 2, 2]], colours_of(3), transparency=bytes(alpha)) for alpha in ([90, 255, 200], [0, 255, 255])
    )
    with pytest.raises(DataError, match=r"pixel \(1, 0\) is partly transparent.*\(2 more like it\)"):
        convert(soft, layout, **options)
    assert convert(soft, layout, reduce=True, **options) == convert(hard, layout, **options)
    assert convert(soft, "n64-rgba32").tiles[3::4] == bytes([255, 90, 200, 200])


def test_an_indexed_pictures_own_order():
    rng = np.random.RandomState(0)
    low, high = cell_of([0, 3, 9], rng), cell_of([0, 33, 47], rng)
    colours = colours_of(48)
    colours[9] = colours[3]
    picture = save(sheet([low, high, np.where(low, low + 16, 0)], 3), np.pad(colours, ((0, 208), (0, 0))))
    made = convert(picture, "gba4", keep_order=True)
    assert words(made).tolist() == [0, 0x2001, 0x1000]
    assert made.tiles[:32] == bytes((low.ravel()[::2] | low.ravel()[1::2] << 4).tolist())
    assert made.palette == ((colours >> 3).astype(int) @ [1, 32, 1024]).astype("<u2").tobytes()
    assert np.array_equal(drawn(made, "gba4"), pixels_of(picture))
    assert (made.error, made.warnings) == (0, ())

    other = convert(save(np.where(low, low, 16), colours), "gba4", keep_order=True)
    assert "has index 16, the first of a palette" in other.warnings[0]
    for data, options, message in (
        (save(np.where(low == 9, 20, low), colours), {}, "has index 3, of palette 0, but other pixels"),
        (save(low, colours, transparency=3), {}, "transparent with index 3"),
        (save(colours[low]), {}, "not indexed"),
        (picture, {"max_palettes": 2}, "room for only 32 colours"),
    ):
        with pytest.raises(retropack.Error, match=message):
            convert(data, "gba4", keep_order=True, **options)


def test_a_given_palette():
    picture = planted(3, pool=40, cells=64)
    palette = convert(save(picture), "gba4").palette + bytes(32)
    made = convert(save(picture[::-1]), "gba4", palette=palette)
    assert made.palette == palette
    assert np.array_equal(drawn(made, "gba4"), picture[::-1])

    picture[3, 20] = [8, 8, 8]
    with pytest.raises(DataError, match=r"pixel \(20, 3\) is #080808 on the console, which is not in the palette"):
        convert(save(picture), "gba4", palette=palette)
    near = convert(save(picture), "gba4", palette=palette, reduce=True)
    assert np.argwhere((drawn(near, "gba4") != picture).any(axis=2)).tolist() == [[3, 20]]

    two_rows = save(colours_of(32)[None])
    with pytest.raises(DataError, match="2 colours that are in no one row"):
        convert(save(colours_of(32)[cell_of([1, 17], np.random.RandomState(0))]), "gba4", palette=two_rows)


def test_pictures_share_a_palette_or_their_tiles():
    whole = planted(3, pool=40, cells=64)
    pictures = [whole[:24], whole[8:, ::-1]]
    files = [save(picture) for picture in pictures]
    assert convert(files, "gba4") == [convert(file, "gba4") for file in files]
    for share, counts in (("palette", [48, 48]), ("tiles", [64, 64])):
        results = convert(files, "gba4", share=share)
        assert results[0].palette == results[1].palette and results[0].palette_count <= 3
        assert [made.tile_count for made in results] == counts
        assert all(
            np.array_equal(drawn(made, "gba4"), picture) for made, picture in zip(results, pictures, strict=True)
        )
    with pytest.raises(LimitError, match=r"does not fit is at pixel \(0, 16\) of picture 2"):
        convert(files, "gba4", share="tiles", max_tiles=48)


def with_a_crowded_cell():
    picture = planted(2, pool=24, cells=64)
    picture[16:24, 8:16] = colours_of(24)[cell_of(range(17), np.random.RandomState(0))]
    return picture


@pytest.mark.parametrize(
    ("picture", "options", "message"),
    [
        (with_a_crowded_cell(), {}, "the cell at pixel (8, 16) has 17 colours, and a palette holds 16"),
        (
            planted(1, cells=1040),
            {},
            "1,040 different tiles, 16 more than the 1,024 allowed; the first that does not fit is at pixel (0, 512)",
        ),
        (planted(4, pool=30, each=(15, 15)), {"max_palettes": 3}, "needs 4 palettes, 1 more than the 3 allowed"),
        (planted(1), {"max_colours": 10}, "16 colours, 6 more than the 10 allowed"),
        (np.zeros((20, 30, 3)), {}, "30x20, which is not whole tiles of 8x8 pixels; make it 32x24"),
        (np.full((8, 8, 4), 100), {}, "pixel (0, 0) is partly transparent"),
    ],
)
def test_refusals_give_the_place_and_the_count(picture, options, message):
    with pytest.raises(retropack.Error, match=re.escape(message)):
        convert(save(picture), "gba4", **options)


@pytest.mark.parametrize(
    ("layout", "options", "message"),
    [
        ("zx", {}, "no tiles or palettes"),
        ("gba4", {"colours": 3}, "colours is no option"),
        ("gba4", {"transparent": "pink"}, "must be like FF00FF"),
        ("gba4", {"sprite": "12x12"}, "whole 8x8 tiles"),
        ("gba4", {"sprite": "24x16/16x16"}, "not whole objects of 16x16"),
        ("gba4", {"sprite": "8x8", "first_tile": 1}, "a sprite has no map"),
        ("gba4", {"first_palette": 16}, "at most 15"),
        ("gba4", {"max_tiles": 0}, "from 1 up"),
        ("gba4", {"share": "all"}, "can share"),
        ("md4", {"screen_blocks": True}, "always plain rows"),
        ("snes4", {"bitmap": True}, "no bitmaps"),
        ("bgr555", {"palette": bytes(32)}, "has no palette"),
    ],
)
def test_bad_options(layout, options, message):
    with pytest.raises(OptionError, match=message):
        convert(save(np.zeros((8, 8))), layout, **options)


@pytest.mark.parametrize(
    ("layout", "options", "most_error"),
    [
        ("gba4", {}, 17),
        ("gba4", {"max_palettes": 1}, 33),
        ("gba4", {"max_palettes": 4, "max_colours": 24}, 29),
        ("gba4", {"max_tiles": 100}, 25),
        ("gba8", {}, 12),
        ("snes2", {}, 35),
        ("gb2", {}, 62),
    ],
)
def test_reducing(layout, options, most_error):
    picture = photograph()
    made = convert(save(picture), layout, reduce=True, preview=True, **options)
    shown = drawn(made, layout)
    assert np.array_equal(shown, pixels_of(made.preview))
    assert made.error == pytest.approx(np.sqrt(((shown.astype(int) - picture) ** 2).mean()))
    assert made.error < most_error
    assert made.tile_count <= options.get("max_tiles", 1024)
    assert made.palette_count <= options.get("max_palettes", 16)
    assert len(np.unique(shown.reshape(-1, 3), axis=0)) <= options.get("max_colours", 256)


def test_reducing_changes_only_what_does_not_fit():
    fitting = save(planted(4))
    assert convert(fitting, "gba4", reduce=True) == convert(fitting, "gba4")
    picture = with_a_crowded_cell()
    changed = (drawn(convert(save(picture), "gba4", reduce=True), "gba4") != picture).any(axis=2)
    assert 0 < changed.sum() == changed[16:24, 8:16].sum() <= 8


def test_reducing_keeps_the_outline():
    picture = photograph()
    alpha = np.hypot(*np.mgrid[-48:48, -64:64]).clip(0, 63).astype(int) * 4
    made = convert(save(np.dstack([picture, alpha])), "md4", reduce=True)
    indices = pixels_of(retropack.to_png(made.map, "md4", tiles=made.tiles, width=16), "P")
    assert np.array_equal(indices % 16 > 0, alpha >= 128)
