"""Draw the manual's picture, a frame of the example beside what `anim` makes of it: compare_anim.py [OUT.png]."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw

import retropack

SOURCE = Path(__file__).with_name("lighthouse.gif")
FRAME, MARGIN, CAPTION = 6, 8, 16


def frame_of(path: Path) -> Image.Image:
    with Image.open(path) as clip:
        clip.seek(FRAME)
        return clip.convert("RGB")


def main(path: Path) -> None:
    panels = {"lighthouse.gif": frame_of(SOURCE)}
    with TemporaryDirectory() as folder:
        preview = Path(folder, "preview.gif")
        retropack.animate(SOURCE, folder, preview=preview)
        panels["no flags"] = frame_of(preview)
        retropack.animate(SOURCE, folder, preview=preview, max_bytes=4000)
        panels["--max-bytes 4000"] = frame_of(preview)
        retropack.animate(SOURCE, folder, preview=preview, machine="sam")
        panels["--machine sam"] = frame_of(preview)
    width, height = 256 + MARGIN, 192 + CAPTION + MARGIN
    sheet = Image.new("RGB", (2 * width + MARGIN, 2 * height + MARGIN), "white")
    for k, (caption, picture) in enumerate(panels.items()):
        left, top = MARGIN + k % 2 * width, MARGIN + k // 2 * height
        ImageDraw.Draw(sheet).text((left, top), caption, "black")
        sheet.paste(picture, (left, top + CAPTION))
    sheet.save(path, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else SOURCE.parents[1] / "docs/anim.png")
