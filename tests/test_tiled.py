"""Scenes as maps of the editor Tiled. pytmx judges what is written, and what the tests save in Tiled's place."""

import base64
import gzip
import re
import struct
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from painting import change_manifest, dab, indices, looks, words
from PIL import Image
from support import judge, run
from test_scenes import MAP, TITLE, TRACK, entries, game, shown, tracks

import retropack

pytestmark = pytest.mark.usefixtures("here")

TMX = Path("mod/tiled/title.tmx")
H, V, D = 1 << 31, 1 << 30, 1 << 29
CELLS = [1, 2, 2, 19 | H, 4, 5, 1, 18 | V]  # a palette row takes 16 numbers
EDITED = [20 | H | V, *CELLS[1:]]


def drawn_by_pytmx(file):
    def loader(name, key, **_):
        sheet = np.array(Image.open(name).convert("RGB"))

        def tile(rect, flags):
            x, y, width, height = rect
            pixels = sheet[y : y + height, x : x + width]
            return pixels[:: -1 if flags and flags[1] else 1, :: -1 if flags and flags[0] else 1]

        return tile

    tiled = judge("pytmx").TiledMap(str(file), image_loader=loader)
    rows = [[tiled.get_tile_image(x, y, 0) for x in range(tiled.width)] for y in range(tiled.height)]
    return np.vstack([np.hstack(row) for row in rows])


def put_data(data, file=TMX):
    file.write_text(re.sub("<data.*</data>", data, file.read_text(), flags=re.DOTALL))


def csv(cells):
    return f'<data encoding="csv">\r\n{",".join(map(str, cells))}\r\n</data>'


def packed(cells, name, pack):
    text = base64.b64encode(pack(struct.pack(f"<{len(cells)}I", *cells))).decode()
    return '<data encoding="base64"' + f' compression="{name}"' * bool(name) + f">\n   {text}\n  </data>"


def zstd(data):
    return judge("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd").compress(data)


def chunks(cells):
    """As an infinite map is saved."""
    grid = np.pad(np.reshape(cells, (2, 4)), ((0, 14), (0, 12)))
    pieces = [(-16, 0 * grid), (0, grid)]
    text = "".join(
        f'<chunk x="{x}" y="0" width="16" height="16">{",".join(map(str, some.flat))}</chunk>' for x, some in pieces
    )
    return f'<data encoding="csv">{text}</data>'


ENCODINGS = {
    "csv": csv,
    "base64": lambda cells: packed(cells, "", bytes),
    "gzip": lambda cells: packed(cells, "gzip", gzip.compress),
    "zlib": lambda cells: packed(cells, "zlib", zlib.compress),
    "zstd": lambda cells: packed(cells, "zstd", zstd),
    "xml": lambda cells: "<data>" + "".join(f'<tile gid="{cell}"/>' for cell in cells) + "</data>",
    "infinite": chunks,
}


@pytest.fixture
def made():
    made = game()
    made.extract(tiled=True)
    return made


def test_pytmx_draws_the_scene():
    made = game()
    assert not TMX.parent.exists()
    run("extract", "game.gba", "-o", "mod", "--tiled")
    assert (drawn_by_pytmx(TMX) == looks(TITLE)).all()
    assert made.build() == made.raws


def test_a_name_stays_text(made):
    change_manifest('"title"', '"Tom & Jürgen\'s/<1>"')
    made.extract(tiled=True)
    assert (drawn_by_pytmx("mod/tiled/Tom & Jürgen's/<1>.tmx") == looks("previews/Tom & Jürgen's/<1>.png")).all()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_is_read_back(made, encoding):
    put_data(ENCODINGS[encoding](CELLS))
    assert made.build() == made.raws
    put_data(ENCODINGS[encoding](EDITED))
    seen = drawn_by_pytmx(TMX) if encoding in ("csv", "base64", "gzip", "zlib") else None  # all that it reads
    assert entries(made.build()) == [0x1C03, *MAP[1:]]
    made.extract()
    assert (drawn_by_pytmx(TMX) == looks(TITLE)).all()
    assert seen is None or (seen == looks(TITLE)).all()


def test_hidden_bits_are_kept():
    made = game()
    change_manifest("guess = true", 'entries = "snes"\nadd = 1')
    Path("mod/title_map.bin").write_bytes(words([0x2000] * 8))
    made.extract(tiled=True)
    put_data(csv([4 | H] + [2] * 7))
    assert entries(made.build()) == [0x6002] + [0x2000] * 7


def test_a_track_is_edited_by_its_blocks():
    made = tracks()
    made.extract(tiled=True)
    file = Path("mod/tiled/one.tmx")
    assert (drawn_by_pytmx(file) == looks(TRACK)).all()
    put_data(csv([4, 2, 1, 2]), file)
    assert made.build() == made.raws | {"one_map": b"\xc3\x81\x40\x01"}
    put_data(csv([4 | H, 2, 1, 2]), file)
    with pytest.raises(retropack.DataError, match=r"\(0, 0\) is flipped"):
        made.build()


def test_the_map_and_the_picture_are_edited_together(made):
    put_data(csv([6, *CELLS[1:]]))
    wanted = dab(TITLE, 9, 1)
    wanted[:8, :8] = indices("previews/menu.png")[:8, :8]
    assert (shown(made.build()) == wanted).all()
    dab(TITLE, 1, 1)
    with pytest.raises(retropack.DataError, match=r"title.png: it and tiled/title.tmx were both edited"):
        made.build()
    Path("mod/title_map.bin").write_bytes(words([3, *MAP[1:]]))
    with pytest.raises(retropack.DataError, match=r"title.tmx: it and title_map.bin .* tile at \(0, 0\)"):
        made.build()


def test_a_tile_set_in_a_file_of_its_own_and_an_empty_layer(made):
    put_data(csv(EDITED) + '</layer><objectgroup/><layer width="4" height="2">' + csv([0] * 8))
    TMX.write_text(
        re.sub("<tileset.*</tileset>", '<tileset firstgid="1" source="a.tsx"/>', TMX.read_text(), flags=re.S)
    )
    assert entries(made.build())[0] == 0x1C03


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (csv([0, *CELLS[1:]]), r"\(0, 0\) is empty"),
        (csv([*CELLS[:7], 1 | D]), r"\(3, 1\) is rotated"),
        (csv([33, *CELLS[1:]]), "not of the scene's own tile set"),
        (csv(CELLS[1:]), "damaged"),
        (csv([-1, *CELLS[1:]]), "damaged"),
        (packed([1] * 100_000, "zlib", zlib.compress), "damaged"),
        (packed(CELLS, "gzip", bytes), "damaged"),
        (packed(CELLS, "lzma", bytes), "saved as lzma"),
        (chunks(CELLS).replace('x="0"', 'x="16"'), "outside the 4x2"),
        (csv(CELLS) + '</layer><layer width="4" height="2">' + csv(CELLS), "2 layers"),
        (csv(CELLS) + '</layer><layer width="8" height="1">' + csv(CELLS), "8x1, and 4x2 is expected"),
        (csv(CELLS) + "<objectgroup><object/></objectgroup>", "no place for objects"),
        ("<data>", "not a TMX file"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_back_is_an_error(made, data, message):
    put_data(data)
    with pytest.raises(retropack.DataError, match=f"tiled/title.tmx: .*{message}"):
        made.build()


def test_painting_on_the_tile_set_is_an_error(made):
    Image.open("mod/tiled/title.png").convert("RGB").save("mod/tiled/title.png")
    assert made.build() == made.raws
    Path("mod/tiled/title.png").unlink()
    made.extract()
    dab("tiled/title.png", 9, 1)
    with pytest.raises(retropack.DataError, match=r"tiled/title.png: a tile set is not read back"):
        made.build()
