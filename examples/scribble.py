"""Stand in for a paint program: write a word across a picture in its lightest colour, and save it as RGB."""

import sys

from PIL import Image

WORD = (
    "a..a aaaa a... a... .aa.",
    "a..a a... a... a... a..a",
    "aaaa aaa. a... a... a..a",
    "a..a a... a... a... a..a",
    "a..a aaaa aaaa aaaa .aa.",
)
LEFT, TOP, DOT = 60, 66, 5

with Image.open(sys.argv[1]) as file:
    picture = file.convert("RGB")
ink = max((colour for _, colour in picture.getcolors()), key=sum)
for row, marks in enumerate(WORD):
    for column, mark in enumerate(marks):
        if mark == "a":
            x, y = LEFT + DOT * column, TOP + DOT * row
            picture.paste(ink, (x, y, x + DOT, y + DOT))
picture.save(sys.argv[1])
