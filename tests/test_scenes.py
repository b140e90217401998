"""Painting on the pictures of scenes."""

import io
import json
import os
import random
import struct
from pathlib import Path

import numpy as np
import pytest
from painting import Game, change_manifest, colours, dab, gba_screen, indices, looks, save, some_tiles, words
from PIL import Image
from support import files_in

import retropack
from retropack.graphics.layouts import ENTRIES, LAYOUTS
from retropack.graphics.scenes import ARRANGEMENTS, Stage
from retropack.records.assets import Part, Scene

pytestmark = pytest.mark.usefixtures("here")

TITLE, MENU = "previews/title.png", "previews/menu.png"
SHEET = 'layout = "gba4"\nwidth = 4\npalette = "colours"'
# Tile 1 is shared, and 2 is flipped and in row 1. Tiles 6 and 7 are unused, and 5 is only in the menu.
MAP = [0, 1, 1, 0x1402, 3, 4, 0, 0x1801]
MENU_MAP = [5, 3, 0, 0]


def scene(name, tiles='asset = "tiles"', more="", map=None):
    return (
        f'name = "{name}"\nmap = "{map or name + "_map"}"\nlayout = "gba4"\nwidth = 4\ntiles = [{{ {tiles} }}]\n'
        f'palettes = [{{ asset = "colours" }}]\n{more}'
    )


def game(count=8, tiles='asset = "tiles"', scenes=(), palette=None, sheet=SHEET):
    assets = {
        "tiles": (some_tiles(count), sheet),
        "title_map": (words(MAP), ""),
        "menu_map": (words(MENU_MAP), ""),
        "colours": (palette or colours(32), 'layout = "bgr555"'),
        "other": (some_tiles(8, seed=5), SHEET),
    }
    return Game(assets, [scene("title", tiles, "guess = true"), scene("menu", tiles), *scenes])


def shown(raws, name="title"):
    return gba_screen(raws["tiles"], raws[f"{name}_map"], 4)


def entries(raws):
    return list(struct.unpack("<8H", raws["title_map"]))


def changed_tiles(made, raws):
    return [
        k for k in range(len(raws["tiles"]) // 32) if raws["tiles"][32 * k :][:32] != made.raws["tiles"][32 * k :][:32]
    ]


@pytest.mark.parametrize("mode", ["P", "RGB", "RGBA"])
def test_a_picture_that_is_only_saved_again_changes_nothing(mode):
    made = game()
    assert (indices(TITLE) == shown(made.raws)).all()
    save(TITLE, indices(TITLE), mode)
    assert retropack.build("mod", "new.gba") == {}


@pytest.mark.parametrize("mode", ["P", "RGB", "RGBA"])
def test_a_cell_with_a_tile_of_its_own_is_painted_in_place(mode):
    made = game()
    wanted = dab(TITLE, 25, 2, mode)
    raws = made.build()
    assert (shown(raws) == wanted).all()
    assert (entries(raws), changed_tiles(made, raws)) == (MAP, [2])


@pytest.mark.parametrize(("x", "y"), [(9, 1), (1, 9), (1, 1)], ids=["in the scene", "with another scene", "blank"])
def test_a_shared_tile_stays_as_it_is(x, y):
    made = game()
    wanted = dab(TITLE, x, y)
    raws = made.build()
    assert (shown(raws) == wanted).all()
    assert (shown(raws, "menu") == shown(made.raws, "menu")).all()
    assert changed_tiles(made, raws) == [7]
    assert "no known map uses: 7" in made.warnings


def test_an_equal_tile_is_taken_in_any_flip_and_row():
    made = game()
    pixels = indices(TITLE)
    pixels[:8, :8] = indices(MENU)[7::-1, 7::-1] + 16
    save(TITLE, pixels, "RGB")
    raws = made.build()
    assert (entries(raws), changed_tiles(made, raws)) == ([0x1C05, *MAP[1:]], [])


def test_cells_that_are_painted_alike_share_a_new_tile():
    made = game(6)
    pixels = indices(TITLE)
    pixels[2, 1] = pixels[10, 22] = 5  # the second is the first, mirrored
    save(TITLE, pixels)
    raws = made.build()
    assert (shown(raws) == pixels).all()
    assert len(raws["tiles"]) == 7 * 32


@pytest.mark.parametrize(
    ("tiles", "sheet"), [('asset = "tiles", count = 6', SHEET), ('asset = "tiles"', SHEET + '\nformat = "raw"')]
)
def test_without_room_the_error_says_where_the_tile_is_used(tiles, sheet):
    made = game(6, tiles, sheet=sheet)
    dab(TITLE, 1, 9)
    before = files_in(Path())
    for action in (made.build, made.extract):
        with pytest.raises(
            retropack.LimitError, match=r"title.png: it needs 1 more tile .*\(0, 8\).* menu at pixel \(8, 0\)"
        ):
            action()
    assert files_in(Path()) == before


def test_a_sheet_does_not_grow_into_another_part():
    made = game(6, 'asset = "tiles" }, { asset = "other", first = 7, start = 1, count = 1')
    pixels = indices(TITLE)
    pixels[0, 0], pixels[8, 16], pixels[8, 0] = 1, 2, pixels[8, 0] % 15 + 1
    save(TITLE, pixels)
    with pytest.raises(retropack.LimitError, match="needs 1 more tile "):
        made.build()


def test_painting_survives_extracting_and_more_painting():
    made = game(6)
    for x, y in ((1, 1), (9, 1), (18, 9)):
        wanted = dab(TITLE, x, y, "RGB")
        first = made.build()
        assert "tiles.png" in made.extract().edited
        assert (indices(TITLE) == wanted).all()
        assert made.build() == first
        assert (shown(first) == wanted).all()
    assert indices("tiles.png").shape == (24, 32)
    sheet = dab("tiles.png", 0, 16, "RGB")  # the last new tile
    assert (shown(made.build())[8:, 16:24] == sheet[16:, :8]).all()


def test_a_stale_picture_does_not_undo_edits_of_the_sheet():
    made = game()
    dab("tiles.png", 8, 0)
    made.extract()
    sheet = dab("tiles.png", 9, 0)
    wanted = dab(TITLE, 25, 2, "RGB")
    screen = shown(made.build())
    assert (screen[:8, 8:16] == sheet[:8, 8:16]).all()
    assert (screen[:8, 24:] == wanted[:8, 24:]).all()


def test_a_tile_that_was_drawn_in_the_sheet_is_not_taken_for_unused():
    made = game()
    dab("tiles.png", 24, 8)
    dab(TITLE, 1, 1)
    assert changed_tiles(made, made.build()) == [6, 7]


def test_a_scene_and_its_sheet_must_agree():
    made = game()
    dab("tiles.png", 0, 8)
    wanted = dab(TITLE, 8, 8)
    assert (shown(made.build()) == wanted).all()
    dab(TITLE, 8, 8)
    with pytest.raises(retropack.DataError, match=r"title.png: it and tiles.png .* cell at pixel \(8, 8\)"):
        made.build()


def test_a_scene_and_its_map_must_agree():
    made = game()
    Path("mod/title_map.bin").write_bytes(words([5, *MAP[1:]]))
    dab(TITLE, 0, 0)
    with pytest.raises(retropack.DataError, match=r"title.png: it and title_map.bin were both edited"):
        made.build()


@pytest.mark.parametrize("mode", ["P", "RGB"])
def test_the_palette_may_be_edited_at_the_same_time(mode):
    made = game()
    with Image.open("mod/colours.png") as swatch:
        swatch.putpixel((3, 0), (255, 255, 255))
        swatch.save("mod/colours.png")
    wanted = indices(TITLE)
    wanted[0, :2] = 3
    save(TITLE, wanted, mode)
    if mode == "RGB":  # one pixel in the old colour, and one in the new
        with Image.open(f"mod/{TITLE}") as picture:
            picture.putpixel((1, 0), (255, 255, 255))
            picture.save(f"mod/{TITLE}")
    raws = made.build()
    assert (shown(raws) == wanted).all()
    assert raws["colours"][6:8] == b"\xff\x7f"
    made.extract()
    assert looks(TITLE)[0, 0].tolist() == [255, 255, 255]


def test_equal_colours_keep_their_indices_and_rows():
    made = game(palette=colours(4) * 8)
    pixels = indices(TITLE)
    pixels[2, 25] = 16 + pixels[2, 25] % 4 % 3 + 1
    save(TITLE, pixels, "RGB")
    assert (shown(made.build()) == pixels).all()
    Image.open(f"mod/{TITLE}").quantize(8).save(f"mod/{TITLE}")
    assert (shown(made.build()) == pixels).all()


def test_transparent_pixels_are_colour_0():
    made = game()
    rgba = np.array(Image.open(f"mod/{TITLE}").convert("RGBA"))
    wanted = indices(TITLE)
    rgba[wanted % 16 == 0] = rgba[8:12, 8:16] = wanted[8:12, 8:16] = 0
    Image.fromarray(rgba).save(f"mod/{TITLE}")
    assert (shown(made.build()) == wanted).all()


def test_a_scene_in_greys_keeps_its_rows():
    made = game()
    change_manifest('palettes = [{ asset = "colours" }]', "")
    made.extract()
    wanted = dab(TITLE, 25, 9, "L")
    assert (shown(made.build()) == wanted).all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda picture: picture.putpixel((9, 2), (1, 200, 3, 255)), r"pixel \(9, 2\) is #01C803, which is not in"),
        (lambda picture: picture.putpixel((9, 2), (0, 0, 0, 9)), r"pixel \(9, 2\) is partly transparent"),
        (lambda picture: picture.paste(picture.crop((24, 0, 26, 1)), (8, 0)), r"\(8, 0\) mixes colours of two"),
        (lambda picture: picture.crop((0, 0, 32, 8)), "is 32x8, and 32x16 is expected"),
    ],
)
def test_what_cannot_be_read_back_is_an_error(spoil, message):
    made = game()
    picture = Image.open(f"mod/{TITLE}").convert("RGBA")
    (spoil(picture) or picture).save(f"mod/{TITLE}")
    with pytest.raises(retropack.DataError, match=f"title.png: .*{message}"):
        made.build()


def test_entries_outside_a_scene_keep_their_tiles_and_cannot_be_painted():
    made = game()
    change_manifest("guess = true", "cells = 5")
    made.extract()
    pixels = indices(TITLE)
    pixels[0, 0], pixels[8, 0], pixels[0, 8] = 1, pixels[8, 0] % 15 + 1, pixels[0, 8] % 15 + 1
    save(TITLE, pixels)
    assert changed_tiles(made, made.build()) == [6, 7, 8]
    dab(TITLE, 8, 8)
    with pytest.raises(retropack.DataError, match=r"\(8, 8\) is drawn on, but title_map has no entry"):
        made.build()


def test_two_scenes_that_share_tiles_are_both_painted():
    made = game(6)
    title, menu = dab(TITLE, 1, 9), dab(MENU, 10, 2, "RGB")
    raws = made.build()
    assert (shown(raws) == title).all()
    assert (shown(raws, "menu") == menu).all()
    assert len(raws["tiles"]) == 7 * 32  # the second takes the tile that the first has left


def test_two_scenes_of_one_map_change_together():
    made = game(scenes=[scene("night", more='colour_0 = "black"', map="title_map")])
    wanted = dab(TITLE, 25, 2)
    raws = made.build()
    assert (shown(raws) == wanted).all()
    assert changed_tiles(made, raws) == [2]
    assert "also those of night" in made.warnings
    dab("previews/night.png", 26, 2)
    with pytest.raises(retropack.DataError, match=r"night.png: it and previews/title.png were both edited"):
        made.build()


def test_a_map_that_is_shown_with_other_tiles_too_keeps_its_entries():
    made = game(scenes=[scene("night", 'asset = "other"', map="title_map")])
    wanted = dab(TITLE, 25, 2)
    assert (shown(made.build()) == wanted).all()
    dab(TITLE, 9, 1)
    with pytest.raises(retropack.DataError, match="also the map of night, with other tiles"):
        made.build()


def test_tiles_that_another_scene_reads_at_another_depth_are_in_use():
    wide = (
        'name = "wide"\nmap = "menu_map"\nlayout = "gba8"\nwidth = 1\nstart = 1\ncells = 1\ntiles = [{asset = "tiles"}]'
    )
    made = game(scenes=[wide])
    dab(TITLE, 1, 1)
    assert len(made.build()["tiles"]) > 8 * 32  # its tile 3 is the others' 6 and 7


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("width = 4\ntiles", "width = 2\ntiles"),
        ('"title"', '"front/title"'),
        ('"tiles"', '"art"'),
        ('"colours"', '"paints"'),
    ],
)
def test_a_painting_outlives_a_change_of_the_manifest(old, new):
    made = game()
    wanted = dab(TITLE, 1, 1, "RGB")
    change_manifest(old, new)
    for _ in range(2):
        assert (shown(made.build()) == wanted).all()
        pictures = made.extract().previews
    assert {f"previews/{name}" for name in files_in(Path("mod/previews"))} == set(pictures)


def test_a_picture_may_be_renamed_with_its_scene_or_deleted():
    made = game()
    wanted = dab(TITLE, 1, 1)
    change_manifest('"title"', '"front"')
    Path(f"mod/{TITLE}").rename("mod/previews/front.png")
    Path(f"mod/{MENU}").unlink()
    assert (shown(made.build()) == wanted).all()
    with pytest.raises(retropack.OptionError, match="never written over"):
        retropack.build("mod", "mod/previews/front.png")


def test_a_sheet_may_grow_within_its_room():
    made = game(6, 'asset = "tiles", count = 9')
    sheet = np.pad(indices("tiles.png"), ((0, 16), (0, 0)))
    save("tiles.png", sheet)
    assert made.build() == made.raws
    sheet[16, 0] = 1
    save("tiles.png", sheet)
    assert made.build()["tiles"] == made.raws["tiles"] + bytes(64) + b"\1" + bytes(31)
    sheet[16, 8] = 1
    save("tiles.png", sheet, "RGB")
    with pytest.raises(retropack.LimitError, match=r"tiles.png: it has grown to 320 bytes, .* room for 288"):
        made.build()


KINDS = [(name, layout.entries, None) for name, layout in LAYOUTS.items() if layout.tiled]
KINDS += [("linear8", "word", "16x16"), ("sms4", "byte", None), ("snes4", "snes", "16x16")]


@pytest.mark.parametrize(("layout", "kind", "tile"), KINDS)
def test_every_layout_entry_and_arrangement(layout, kind, tile):
    """Random cells are painted. The assets of the built image, extracted anew, must draw that and keep the rest."""
    rng = random.Random(layout)
    fields, bits, side = ENTRIES[kind], LAYOUTS[layout].bits, 16 if tile else 8
    size, first = side * side * bits // 8, 250 if fields.most_tiles > 256 else 100
    add, arrangement = rng.randrange(1 << 8 * fields.size), rng.choice(list(ARRANGEMENTS))
    tile_bits = (1 << fields.tile_bits) - 1 | (1 << fields.bank if fields.bank else 0)
    flips = sum(1 << bit for bit in (fields.horizontal, fields.vertical) if bit)
    rows = min(fields.palettes, 256 >> bits) - 1 << fields.palette
    hidden = (1 << 8 * fields.size) - 1 & ~(tile_bits | flips | rows)
    loaded = [
        rng.getrandbits(8 * fields.size) & ~tile_bits | rng.choice([0, 1, 2, first, first + 1]) for _ in range(128)
    ]
    order = "big" if fields.big_endian else "little"
    stored = b"".join(((word - add) % (1 << 8 * fields.size)).to_bytes(fields.size, order) for word in loaded)
    keys = (
        f'name = "title"\nmap = "map"\nlayout = "{layout}"\nwidth = 32\nentries = "{kind}"\nadd = {add}\n'
        f'arrangement = "{arrangement}"\ncolour_0 = "own"\nstart = 2\n'
        + f'tile = "{tile}"\n' * bool(tile)
        + f'tiles = [{{ asset = "a", start = 1, count = 4 }}, {{ asset = "b", first = {first} }}]'
    )
    assets = {"a": some_tiles(6, size), "b": some_tiles(3, size, 2), "map": bytes(2 * fields.size) + stored}
    made = Game({name: (raw, "") for name, raw in assets.items()}, [keys])
    wanted = indices(TITLE)
    for _ in range(12):
        wanted[rng.randrange(4 * side), rng.randrange(32 * side)] ^= 1
    save(TITLE, wanted)
    raws = made.build()
    sheets = [
        np.array(Image.open(io.BytesIO(retropack.to_png(each["a"], layout, tile=tile, width=1))))
        for each in (raws, assets)
    ]
    assert all((sheets[0][outside] == sheets[1][outside]).all() for outside in (np.s_[:side], np.s_[5 * side :]))
    now = [
        int.from_bytes(raws["map"][at:][: fields.size], order) + add
        for at in range(2 * fields.size, 130 * fields.size, fields.size)
    ]
    assert [word & hidden for word in now] == [word & hidden for word in loaded]
    Path("mod").rename("first")
    Game({name: (raw, "") for name, raw in raws.items()}, [keys])
    assert (indices(TITLE) == wanted).all()


# Four blocks of 2x2 entries. The table turns the names 0 to 3 into them, and no track names block 1.
BLOCKS = [1, 1, 1, 1, 5, 5, 5, 5, 2, 3, 0, 0, 4, 0, 0, 0]
TRACK = "previews/one.png"


def tracks(two=b"\x00\x01", table=b"\2\0\3\1"):
    blocks = 'blocks = { asset = "blocks", width = 2, height = 2, bits = 2, table = "table", companions = [%s] }'
    more = blocks % '{ asset = "walls", start = 1, count = 2 }'
    raws = {
        "blocks": words(BLOCKS),
        "table": table,
        "walls": b"-aabbccdd-",
        "one_map": b"\xc0\x81\x42\x01",
        "two_map": two,
    }
    assets = {
        "tiles": (some_tiles(8), SHEET),
        "colours": (colours(16), ""),
        **{name: (raw, "") for name, raw in raws.items()},
    }
    return Game(assets, [scene("one", more=more), scene("two", more=more)])


def track(raws, name):
    blocks = [raws["blocks"][8 * raws["table"][byte & 3] :][:8] for byte in raws[f"{name}_map"]]
    return np.hstack([gba_screen(raws["tiles"], block, 2) for block in blocks])


def test_a_shared_block_is_copied_with_its_companions():
    made = tracks()
    wanted = dab(TRACK, 17, 1, "RGB")
    raws = made.build()
    assert (track(raws, "one") == wanted).all()
    assert (track(raws, "two") == track(made.raws, "two")).all()
    assert (raws["one_map"], raws["walls"]) == (b"\xc0\x83\x42\x01", b"-aabbccbb-")


def test_an_unused_name_is_led_to_an_unused_block():
    made = tracks(table=b"\2\0\3\0")
    wanted = dab(TRACK, 17, 1)
    raws = made.build()
    assert (track(raws, "one") == wanted).all()
    assert (track(raws, "two") == track(made.raws, "two")).all()
    assert (raws["table"], raws["walls"]) == (b"\2\0\3\1", b"-aabbccbb-")


def test_a_block_of_its_own_is_painted_in_place():
    made = tracks()
    wanted = dab(TRACK, 33, 1)
    raws = made.build()
    assert (track(raws, "one") == wanted).all()
    assert [name for name in raws if raws[name] != made.raws[name]] == ["tiles"]


def test_an_equal_block_is_taken():
    made = tracks()
    pixels = indices(TRACK)
    pixels[:, 16:32] = pixels[:, :16]
    save(TRACK, pixels)
    assert made.build() == made.raws | {"one_map": b"\xc0\x80\x42\x01"}
    assert "now block 0, with its share of walls" in made.warnings


def test_without_an_unused_block_the_error_says_where_the_block_is_used():
    made = tracks(two=b"\x03\x01")
    dab(TRACK, 17, 1)
    with pytest.raises(retropack.LimitError, match=r"1 more block .* one at pixel \(48, 0\), two at pixel \(16, 0\)"):
        made.build()


@pytest.fixture
def old():
    """A folder as the first release wrote it: a map with the key `tiles`, and a lock that knows no pictures."""
    assets = {
        "tiles": (some_tiles(8), SHEET),
        "title_map": (words(MAP), 'tiles = "tiles"\nwidth = 4'),
        "colours": (colours(32), 'layout = "bgr555"'),
    }
    made = Game(assets, [])
    forget()
    return made


def forget():
    lock = Path("mod/retropack.lock")
    lock.write_text(json.dumps({key: json.loads(lock.read_text())[key] for key in ("version", "drawings")}))
    for file in ("mod/previews/title_map.png", lock):
        os.utime(file, (1e9, 1e9))


@pytest.mark.parametrize("mode", ["P", "RGB"])
def test_a_painted_preview_of_the_first_release_is_read_back(old, mode):
    assert old.build() == old.raws
    sheet = dab("tiles.png", 0, 8)
    wanted = dab("previews/title_map.png", 1, 1, mode)
    wanted[8:, 8:16] = sheet[8:, :8]
    for _ in range(2):
        assert (shown(old.build()) == wanted).all()
        old.extract()


def test_a_stale_preview_of_the_first_release_is_no_edit(old):
    dab("tiles.png", 0, 8)
    old.extract()
    forget()
    sheet = dab("tiles.png", 1, 8)
    assert (shown(old.build())[8:, 8:16] == sheet[8:, :8]).all()
    dab("previews/title_map.png", 10, 8)
    with pytest.raises(retropack.DataError, match=r"title_map.png: it and the edits in tiles.png disagree"):
        old.build()


def test_a_preview_of_the_first_release_outlives_a_change_of_the_manifest(old):
    change_manifest('"tiles"\nwidth = 4', '"tiles"\nwidth = 2')
    assert old.build() == old.raws
    dab("previews/title_map.png", 1, 1)
    with pytest.raises(retropack.DataError, match="if it is not painted on, delete it"):
        old.build()


def test_the_tiles_of_a_fixed_sheet_are_shown_but_never_changed():
    made = game(tiles='asset = "tiles", count = 9', sheet=SHEET + "\nfixed = true")
    wanted = dab(TITLE, 17, 1)
    raws = made.build()
    assert raws["tiles"][:256] == made.raws["tiles"]
    assert np.array_equal(shown(raws), wanted)
    dab(TITLE, 25, 1)
    with pytest.raises(retropack.LimitError, match=r"needs 1 more tile.*the game's code"):
        made.build()


@pytest.mark.parametrize("mode", ["P", "RGB"])
@pytest.mark.parametrize(("layout", "size"), [("gba4", 32), ("gba8", 64)])
def test_a_guessed_sheet_of_few_indices_is_drawn_up_to_white(mode, layout, size):
    raw = bytes([0, 1, 2, 3]) * size
    made = Game({"font": (raw, f'layout = "{layout}"\nguess = true')}, [])
    assert np.unique(looks("font.png")).tolist() == [0, 85, 170, 255]
    pixels = indices("font.png")
    pixels[0, 0] = 15
    save("font.png", pixels, mode)
    assert made.build()["font"] == b"\x0f" + raw[1:]
    change_manifest("guess = true", "")
    made.extract()
    assert np.array_equal(indices("font.png"), pixels)
    assert made.build()["font"] == b"\x0f" + raw[1:]


def test_a_sheet_in_the_usual_greys_may_replace_one_in_stretched_greys():
    made = Game({"font": (bytes([0x10, 0x32]) * 32, 'layout = "gba4"\nguess = true')}, [])
    new = bytes([0x10, 0x32]) * 31 + b"\x11\x11"
    Path("mod/font.png").write_bytes(retropack.to_png(new, "gba4"))
    assert made.build()["font"] == new


def test_a_guessed_screen_without_a_palette_spans_the_greys():
    scene = Scene("a", "map", "gba8", 1, (Part("tiles"),), guess=True)
    stage = Stage(scene, {"map": bytes(2), "tiles": bytes([0, 3, 4, 9]) * 16}, None)
    assert stage.palette[[0, 3, 4, 9], 0].tolist() == [0, 85, 170, 255]
    assert sorted(stage.palette[:, 0]) == list(range(256))
