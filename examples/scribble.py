"""Stand in for a paint program: draw a face over the second tile of a sheet, and save it as RGB."""

import sys

from PIL import Image

FACE = ("..aaaa..", ".aaaaaa.", "aa.aa.aa", "aaaaaaaa", "a.aaaa.a", "aa....aa", ".aaaaaa.", "..aaaa..")

with Image.open(sys.argv[1]) as sheet:
    for y, row in enumerate(FACE):
        for x, mark in enumerate(row):
            sheet.putpixel((8 + x, y), 13 if mark == "a" else 0)
    sheet.convert("RGB").save(sys.argv[1])
