"""Draw the example animation, a ball that bounces past a lighthouse: make_gif.py [OUT.gif]."""

import math
import sys
from pathlib import Path

from PIL import Image, ImageDraw

FRAMES = 40
NIGHT, SEA, GRASS, RED, YELLOW, WHITE = "#000020", "#1020c8", "#18c018", "#e01818", "#fff020", "#ffffff"


def draw_frame(number: int) -> Image.Image:
    phase = number / FRAMES
    picture = Image.new("RGB", (256, 192), NIGHT)
    pen = ImageDraw.Draw(picture)
    for star in range(40):
        if (star + number // 5) % 8:
            pen.point((star * 97 % 256, star**3 * 53 % 107), WHITE)
    pen.ellipse((24, 16, 55, 47), WHITE)
    pen.ellipse((33, 12, 62, 41), NIGHT)
    pen.rectangle((0, 136, 255, 167), SEA)
    pen.rectangle((0, 168, 255, 191), GRASS)
    for wave in range(16):
        x = (wave * 67 + round(6 * math.sin(2 * math.pi * (phase + wave / 5)))) % 256
        pen.line((x, 139 + wave * 7 % 26, x + 9, 139 + wave * 7 % 26), "#30e0e0")
    for stripe in range(6):
        pen.rectangle((208, 72 + 16 * stripe, 231, 87 + 16 * stripe), WHITE if stripe & 1 else RED)
    pen.rectangle((212, 56, 227, 71), YELLOW)
    pen.polygon((208, 55, 231, 55, 220, 42), RED)
    reach = 34 * math.cos(2 * math.pi * phase)
    pen.polygon((220, 63, 220 + reach, 57, 220 + reach, 70), YELLOW)
    x = 100 + 72 * math.sin(2 * math.pi * phase)
    y = 154 - 80 * abs(math.sin(2 * math.pi * phase + math.pi / 2))
    pen.ellipse((x - 13, y - 13, x + 13, y + 13), "#f030f0")
    return picture


def main(path: Path) -> None:
    first, *rest = map(draw_frame, range(FRAMES))
    first.save(path, save_all=True, append_images=rest, duration=20, loop=0)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("lighthouse.gif"))
