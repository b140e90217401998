"""The readers of files that users save from other programs: palettes, PNGs, Tiled maps, clips and tunes."""

import io
import struct
import tempfile
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

import retropack
from retropack.graphics import palettes
from retropack.graphics.layouts import LAYOUTS
from retropack.graphics.scenes import Stage
from retropack.graphics.tmx import TiledMap
from retropack.project import lock
from retropack.records.assets import Part, Scene
from retropack.spectrum.clips import read_pictures
from retropack.spectrum.music import read_psg

NAMES = list(LAYOUTS)
PIXELS = bytes(range(128))
SCENE = Scene("scene", "map", "gba4", 2, (Part("tiles"),))
TILED = TiledMap(Stage(SCENE, {"map": struct.pack("<4H", 0, 1, 0x402, 3), "tiles": PIXELS}, lambda name: np.zeros(0)))


def _with_right_crcs(png: bytes) -> bytes:
    """Otherwise no changed chunk would reach our code."""
    mended, at = bytearray(png), 8
    while at + 12 + (size := int.from_bytes(png[at : at + 4], "big")) <= len(png):
        struct.pack_into(">I", mended, at + 8 + size, zlib.crc32(png[at + 4 : at + 8 + size]))
        at += 12 + size
    return bytes(mended)


def palette(data: bytes) -> object:
    file = _with_right_crcs(data[1:]) if data[1:5] == b"\x89PNG" else data[1:]
    return palettes.read_palette(file, ("bgr555", "bgr333", "bgr222", "vga")[data[0] & 3]).tobytes()


def picture(data: bytes) -> object:
    """A PNG, read as a sheet of any layout or converted as a screen."""
    layout, png = NAMES[(data[0] & 127) % len(NAMES)], _with_right_crcs(data[1:])
    if max(png[16:19] + png[20:23], default=0):  # a large picture is only slow
        return None
    return retropack.convert(png, layout).map if data[0] & 128 else retropack.from_png(png, layout)


def tiled(data: bytes) -> object:
    return TILED.read(data).tolist()


def clip(data: bytes) -> object:
    return [(frame.size, seconds) for frame, seconds in read_pictures(data, 4)]


def tune(data: bytes) -> object:
    return read_psg(data)


def lock_file(data: bytes) -> object:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, lock.NAME).write_bytes(data)
        return lock.load(Path(folder))


def _saved(picture: Image.Image, format: str, **options: object) -> bytes:
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def seeds(name: str) -> list[bytes]:
    sheet = Image.frombytes("L", (16, 8), bytes(16 * (value & 3) for value in PIXELS))
    pngs = [_saved(sheet.convert(mode), "PNG", compress_level=0) for mode in ("1", "L", "LA", "RGB", "RGBA")]
    pngs.append(_saved(sheet.quantize(4), "PNG", compress_level=0, transparency=0))
    if name == "palette":
        texts = [
            b"JASC-PAL\r\n0100\r\n2\r\n0 0 0\r\n255 8 16\r\n",
            b"GIMP Palette\n#\n1 2 3 One\n",
            b"ff0080\n",
        ]
        riff = b"RIFF\x18\0\0\0PAL data\x0c\0\0\0\0\x03\x02\0" + PIXELS[:8]
        return [b"\0" + file for file in (*texts, riff, PIXELS[:32], *pngs)]
    if name == "picture":
        return [bytes([k + 128 * (k & 1)]) + pngs[k % len(pngs)] for k in range(len(NAMES))]
    if name == "tiled":
        return [TILED.write("tiles.png")]
    if name == "clip":
        more = {"save_all": True, "append_images": [sheet.rotate(180)], "duration": 40}
        return [_saved(sheet, "GIF", disposal=disposal, transparency=0, **more) for disposal in (1, 2, 3)]
    if name == "tune":
        return [b"PSG\x1a" + bytes(12) + b"\xff\0\x10\x08\x0f\xfe\x02\x0d\x0a\xff\x07\x38\xfd"]
    golden = Path(__file__).parents[1] / "tests/golden/folder-1"
    return [path.read_bytes() for path in sorted(golden.rglob(lock.NAME))]


TARGETS = {target.__name__: target for target in (palette, picture, tiled, clip, tune, lock_file)}
