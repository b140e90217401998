"""The scan's contact sheet: one HTML file with nothing outside it."""

import base64
import shlex
from collections.abc import Sequence
from importlib.resources import files

import jinja2

from retropack.codecs.api import decompress
from retropack.graphics.guess import gba_layout
from retropack.graphics.layouts import LAYOUTS
from retropack.graphics.pictures import to_png
from retropack.rom.hits import Hit
from retropack.rom.image import Image

THUMBNAIL_TILES = 256


def contact_sheet(image: Image, hits: Sequence[Hit], file: str) -> bytes:
    layouts = [
        name
        for name in LAYOUTS
        if name.startswith(("snes",) if image.snes else ("gba",) if image.kind == "gba" else ("gba", "snes"))
    ]
    cards = []
    for hit in hits:
        raw = decompress(image.data, hit.format, hit.offset) or b"\0"
        thumbnails = {
            name: base64.b64encode(to_png(raw[: THUMBNAIL_TILES * 8 * LAYOUTS[name].bits], name, width=16)).decode()
            for name in layouts
        }
        guess = "snes4" if hit.format.startswith("dkc") else gba_layout(raw)
        path = f"./{file}" if file.startswith("-") else file
        cards.append(
            {
                "hit": hit,
                "address": "" if hit.address is None else image.show(hit.address),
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
