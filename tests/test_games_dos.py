"""The whole tracks of Micro Machines for DOS, on files of our own making."""

import hashlib
import random
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import files_in

import retropack
from retropack.games.micro_machines.dos import DosSource

RNG = random.Random(4)
TILES = b"".join(bytes([RNG.choice([0, 251, 253, RNG.randrange(256)])]) * 8 for _ in range(300 * 32))
BLOCKS = [RNG.randrange(300) for _ in range(50 * 36)]
MAP = RNG.randbytes(2048)  # it also names blocks that do not exist, as two of the game's maps do
PALETTE = bytes(RNG.randrange(64) for _ in range(768))


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mm/game1").mkdir(parents=True)
    retropack.write_series(TILES, "mm/game1/ROUND3BR.PR0")
    for name, data in (
        ("Round3br.ct", struct.pack("<1800H", *BLOCKS)),
        ("round32.map", MAP),
        ("ROUND3.PAL", PALETTE),
        ("ROUND41.MAP", MAP),  # with no tiles or blocks
    ):
        Path("mm/game1", name).write_bytes(data)


def test_a_track_is_drawn_and_its_map_is_built_back(game):
    assert retropack.extract("mm", "mod").previews == ("previews/round3/track2.png",)
    picture = Image.open("mod/previews/round3/track2.png").convert("RGB")
    assert picture.size == (3072, 3072)
    for x, y in np.random.default_rng(1).integers(0, 3072, (500, 2)).tolist():
        block, colour = MAP[y // 96 * 32 + x // 96] & 63, 0
        if block < 50:
            colour = TILES[256 * BLOCKS[36 * block + y // 16 % 6 * 6 + x // 16 % 6] + y % 16 * 16 + x % 16]
        colour -= 32 * (251 <= colour <= 253)
        assert picture.getpixel((x, y)) == tuple(round(part * 255 / 63) for part in PALETTE[3 * colour :][:3])
    assert retropack.build("mod", "same") == {}
    assert files_in(Path("same")) == files_in(Path("mm"))

    Path("mod/round3/track2.bin").write_bytes(b"\1" + MAP[1:])
    assert list(retropack.build("mod", "new")) == ["round32.map"]
    assert files_in(Path("new")) == files_in(Path("mm")) | {"game1/round32.map": b"\1" + MAP[1:]}


def test_the_hash_of_existing_manifests_leaves_the_tracks_out(game):
    names = ("ROUND3.PAL", "ROUND3BR.PR0", "ROUND3BR.PR1")
    parts = (name.encode() + hashlib.sha256(Path("mm/game1", name).read_bytes()).digest() for name in names)
    assert DosSource(Path("mm")).sha256 == hashlib.sha256(b"".join(parts)).hexdigest()
