"""retropack.lock: how each file was last drawn, so that its edits can be read after the manifest has changed."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from retropack.core.errors import DataError
from retropack.core.files import read_file
from retropack.graphics.first_palettes import colours_as_first_read
from retropack.graphics.layouts import LAYOUTS
from retropack.graphics.view import View
from retropack.project import manifest

NAME = "retropack.lock"
RGB = "rgb888"  # the layout in which the colours of a palette file are kept


class Drawing(NamedTuple):
    file: str
    layout: str = "data"
    width: int | None = None
    tile: str | None = None
    palette: str = ""  # the palette itself, in base64, since its own file may be edited too
    palette_layout: str | None = None
    palette_row: int = 0

    def view(self) -> View:
        palette, kind = base64.b64decode(self.palette) or None, self.palette_layout
        if palette and kind is None:
            palette, kind = colours_as_first_read(palette, LAYOUTS[self.layout].colours or RGB), RGB
        return View(self.layout, self.width, self.tile, palette, self.palette_row, None, kind)

    def draw(self, raw: bytes) -> bytes:
        return raw if self.layout == "data" else self.view().draw(raw)

    def read(self, folder: Path, original: bytes) -> bytes:
        data = read_file(manifest.inside(folder, self.file))
        if self.layout == "data":
            return data
        view = self.view()
        view.width = view.across(len(original))
        return view.read(data, original=original)


def load(folder: Path) -> dict[str, Drawing]:
    """By the assets' places. Without the file, each is taken to be drawn as the manifest says."""
    if not (folder / NAME).exists():
        return {}
    text = read_file(folder / NAME)
    try:
        table = json.loads(text)
        if table["version"] != manifest.VERSION:
            raise DataError(f"{NAME} has version {table['version']}, and this retropack reads {manifest.VERSION}")
        drawings = {place: Drawing(**fields) for place, fields in table["drawings"].items()}
        for drawing in drawings.values():
            base64.b64decode(drawing.palette)
            if (
                drawing.palette_layout not in (None, *LAYOUTS)
                or not isinstance(drawing.file, str)
                or drawing.layout not in ("data", *LAYOUTS)
            ):
                raise ValueError(drawing)
    except DataError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise DataError(
            f"{NAME} is damaged; restore it, or delete it if {manifest.NAME} describes the files as they are"
        ) from None
    return drawings


def dump(drawings: Mapping[str, Drawing]) -> bytes:
    fields = {
        place: {key: value for key, value in drawing._asdict().items() if value} for place, drawing in drawings.items()
    }
    note = "Written by retropack extract. Keep it with the files, and do not edit it."
    return json.dumps({"note": note, "version": manifest.VERSION, "drawings": fields}, indent=1).encode() + b"\n"
