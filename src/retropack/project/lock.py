"""retropack.lock: how each file was last drawn, so that its edits can be read after the manifest has changed."""

import base64
import hashlib
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from retropack.core.errors import DataError
from retropack.core.files import MAX_FILE, read_file
from retropack.graphics.first_palettes import colours_as_first_read
from retropack.graphics.layouts import LAYOUTS
from retropack.graphics.view import View
from retropack.project import manifest, tables
from retropack.records.assets import Scene

NAME = "retropack.lock"
RGB = "rgb888"  # the layout in which the colours of a palette file are kept
DAMAGED = f"{NAME} is damaged; restore it, or delete it if {manifest.NAME} describes the files as they are"


class Drawing(NamedTuple):
    file: str
    layout: str = "data"
    width: int | None = None
    tile: str | None = None
    palette: str = ""  # the palette itself, in base64, since its own file may be edited too
    palette_layout: str | None = None
    palette_row: int = 0
    white: int = 0  # without a palette, the index that is drawn as white, if that is not the last

    def view(self, size: int) -> View:
        """`size` is that of the game's own asset. It settles the width, so that a sheet grows downwards."""
        palette, kind = base64.b64decode(self.palette) or None, self.palette_layout
        if palette and kind is None:
            palette, kind = colours_as_first_read(palette, LAYOUTS[self.layout].colours or RGB), RGB
        view = View(self.layout, self.width, self.tile, palette, self.palette_row, None, kind)
        view.width = view.across(size)
        if self.white and view.palette:
            view.stretch_greys(self.white)
        return view


class Held(NamedTuple):
    """What an asset's file held when `extract` last saw it. While its hash is the same, it need not be read."""

    file_hash: str
    raw_hash: str
    edited: str = ""  # the asset's bytes, if they were not the game's own; see `to_text`


class Pictured(NamedTuple):
    """How a scene was last drawn. Its assets were then as `Held` says."""

    scene: Scene
    places: dict[str, str]  # of its assets, by the names that they had
    palettes: dict[str, str]  # the colours of each of its palettes; see `to_text`
    files: dict[str, str]  # the hash of each file that was written for it


class Lock(NamedTuple):
    """`drawings` and `held` go by the assets' places. The first release wrote only `drawings`."""

    drawings: dict[str, Drawing]
    held: dict[str, Held]
    scenes: list[Pictured]


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def to_text(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def from_text(text: str) -> bytes:
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(base64.b64decode(text), MAX_FILE)
    except (ValueError, zlib.error):
        raise DataError(DAMAGED) from None
    if not unpacker.eof:
        raise DataError(DAMAGED)
    return data


def load(folder: Path) -> Lock:
    """Without the file, everything is taken to be drawn as the manifest says."""
    if not (folder / NAME).exists():
        return Lock({}, {}, [])
    text = read_file(folder / NAME)
    try:
        table = json.loads(text)
        if (version := table["version"]) == manifest.VERSION:
            return Lock(
                {place: _drawing(fields) for place, fields in table["drawings"].items()},
                {place: Held(*text.split()) for place, text in table.get("held", {}).items()},
                [_pictured(**fields) for fields in table.get("scenes", [])],
            )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise DataError(DAMAGED) from None
    raise DataError(f"{NAME} has version {version}, and this retropack reads {manifest.VERSION}")


def dump(lock: Lock) -> bytes:
    table = {
        "note": "Written by retropack extract. Keep it with the files, and do not edit it.",
        "version": manifest.VERSION,
        "drawings": {
            place: {key: value for key, value in drawing._asdict().items() if value}
            for place, drawing in lock.drawings.items()
        },
        "held": {place: " ".join(held).strip() for place, held in lock.held.items()},
        "scenes": [each._asdict() | {"scene": tables.to_table(each.scene)} for each in lock.scenes],
    }
    return json.dumps(table, indent=1).encode() + b"\n"


def _drawing(fields: Mapping[str, object]) -> Drawing:
    drawing = Drawing(**fields)  # type: ignore[arg-type]
    base64.b64decode(drawing.palette)
    if not (
        isinstance(drawing.file, str)
        and type(drawing.white) is int
        and 0 <= drawing.white < 256
        and (drawing.layout == "data" or drawing.layout in LAYOUTS)
        and (drawing.palette_layout is None or drawing.palette_layout in LAYOUTS)
    ):
        raise ValueError(drawing)
    return drawing


def _pictured(scene: object, **texts: dict[str, str]) -> Pictured:
    pictured = Pictured(tables.to_record(Scene, scene, NAME), **texts)
    manifest.check_scene(pictured.scene, pictured.places)
    if not all(isinstance(text, str) for table in texts.values() for text in table.values()):
        raise ValueError(pictured)
    if any(part.asset not in pictured.palettes for part in pictured.scene.palettes):
        raise ValueError(pictured)
    return pictured
