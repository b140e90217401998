"""The scan's contact sheet: one HTML file with nothing outside it."""

import base64
import shlex
from collections.abc import Sequence
from importlib.resources import files

import jinja2
import numpy as np

from retropack.graphics import png, tiles
from retropack.graphics.guess import gba_layout
from retropack.graphics.layouts import LAYOUTS
from retropack.platforms.image import Image
from retropack.records.hits import Hit

THUMBNAIL_TILES = 256


def contact_sheet(image: Image, hits: Sequence[Hit], file: str) -> bytes:
    layouts = image.platform.layouts
    cards = []
    for hit in hits:
        raw = image.raw(hit) or b"\0"
        thumbnails = {name: _thumbnail(raw, name) for name in layouts}
        guess = "snes4" if hit.format.startswith("dkc") else gba_layout(raw)
        path = f"./{file}" if file.startswith("-") else file
        cards.append(
            {
                "hit": hit,
                "address": "" if hit.address is None else image.platform.show(hit.address),
                "likely": next(
                    name for name in (guess, *(name for name in layouts if name.endswith("4"))) if name in layouts
                ),
                "thumbnails": thumbnails,
                "command": shlex.join(
                    ["retropack", "decompress", path, "--offset", f"0x{hit.offset:X}", "-f", hit.format]
                ),
                "output": hit.name or f"{hit.offset:06X}",
            }
        )
    template = jinja2.Template(
        files(__package__).joinpath("report.html").read_text("utf-8"), autoescape=True, trim_blocks=True
    )
    formats = sorted({hit.format for hit in hits})
    page: str = template.render(
        title=image.title or file, file=file, kind=image.kind, cards=cards, layouts=layouts, formats=formats
    )
    return page.encode("utf-8", "replace")


def _thumbnail(raw: bytes, name: str) -> str:
    """The first tiles, in base64. The greys span the indices in use, or most 8-bit art would be nearly black."""
    layout = LAYOUTS[name]
    pixels = tiles.to_sheet(tiles.unpack(raw[: THUMBNAIL_TILES * tiles.tile_bytes(layout)], layout), 16)
    greys = np.linspace(0, 255, int(pixels.max()) + 1).astype(np.uint8)
    return base64.b64encode(png.write(pixels, np.repeat(greys[:, None], 3, axis=1))).decode()
