"""Palettes: as the console stores them, and as paint programs and palette sites save them."""

import re
from math import gcd

import numpy as np

from retropack.core.buffers import Bytes
from retropack.core.errors import DataError
from retropack.graphics import colours, png, tiles
from retropack.graphics.colours import Pixels
from retropack.graphics.layouts import LAYOUTS

KINDS = "a PNG, .pal, .gpl, .act, .hex or Paint.NET .txt, or the console's own colours"
# Files that people have at hand, and that are not read as palettes, by their first bytes.
OTHER_FILES = {
    rb"\xff\xfe.\0.\0|\xfe\xff\0.\0": "text saved as UTF-16; save it as UTF-8",
    rb"GIF8[79]a|\xff\xd8\xff[\xdb\xe0-\xef]|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF|8BPS|.{4}\xe0\xa5.{14}\0{8}": (
        "a picture but not a PNG; save it as one"
    ),
    rb"ASEF|PK\x03\x04|\x1f\x8b\x08|TPL[\0-\x02]|RLCN|RPCN|RGCN|RCSN|NARC": f"of another kind; give {KINDS}",
}


def console_colours(raw: Bytes, kind: str) -> Pixels:
    """The RGB colours of bytes that are known to be a palette in the layout `kind`."""
    layout = LAYOUTS[kind]
    unit = tiles.tile_bytes(layout)
    if not raw or len(raw) % unit or len(raw) > 0x10000:
        raise DataError(f"a {kind} palette is colours of {unit} bytes each, and this one has {len(raw):,} bytes")
    values = tiles.to_values(np.frombuffer(raw, np.uint8), layout)
    return colours.to_rgb(colours.without_marks(values, layout), layout)[:, :3]


def read_palette(data: Bytes, kind: str) -> Pixels:
    """The colours in a file of any sort. It is taken to be in the console's layout `kind` only if it looks so."""
    data = bytes(data)
    if data.startswith(png.SIGNATURE):
        return _from_png(data)
    if data[:4] == b"RIFF" and data[8:16] == b"PAL data":
        count = min(int.from_bytes(data[22:24], "little"), len(data[24:]) // 4)
        return np.frombuffer(data[24 : 24 + 4 * count], np.uint8).reshape(-1, 4)[:, :3]
    if _is_act(data, kind):
        return np.frombuffer(data[: 3 * (int.from_bytes(data[768:770]) or 256)], np.uint8).reshape(-1, 3)
    for start, what in OTHER_FILES.items():
        if re.match(start, data, re.DOTALL):
            raise DataError(f"the palette is {what}")
    if _is_text(data, kind):
        return _from_text(data.decode("utf-8-sig", "replace").strip().splitlines())
    found = console_colours(data, kind)
    if LAYOUTS[kind].bits == 16 and len(data) % 32 and 0.15 < _share_with_unused_bits(data, kind) < 0.85:
        raise DataError(f"the palette's bytes do not look like {kind} colours; give {KINDS}")
    return found


def fitted(given: Pixels | None, bits: int, count: int, row: int = 0) -> Pixels:
    """Exactly `count` colours, from a row of 2**bits on. Greys stand in for those that are missing."""
    greys = (np.arange(count) % (1 << bits) * (255 // ((1 << bits) - 1))).astype(np.uint8)
    result = np.repeat(greys[:, None], 3, axis=1)
    if given is not None:
        if row << bits >= len(given):
            raise DataError(f"the palette has {len(given)} colours, so no row {row} of {1 << bits}")
        result[:, 1] ^= 1  # so that none equals a console colour
        part = given[row << bits :][:count]
        result[: len(part)] = part
    return result


def _is_act(data: bytes, kind: str) -> bool:
    """Adobe's table has 256 colours, and perhaps their count. Few consoles' palettes are that long."""
    if len(data) == 772:
        return int.from_bytes(data[768:770]) <= 256
    if len(data) != 768 or LAYOUTS[kind].bits == 24 or _is_text(data, kind):
        return False
    return _share_with_unused_bits(data, kind) > 0 or len(set(data[512:])) == 1


def _share_with_unused_bits(data: bytes, kind: str) -> float:
    values = tiles.to_values(np.frombuffer(data, np.uint8), LAYOUTS[kind])
    return float((values != colours.without_marks(values, LAYOUTS[kind])).sum() / max(1, (values > 0).sum()))


def _is_text(data: bytes, kind: str) -> bool:
    """A few colours can all be printable by chance, so short data must also have a line break or spell a colour."""
    if re.search(rb"[\0-\x08\x0b\x0c\x0e-\x1f]", data) or 8 * sum(byte > 126 for byte in data) > len(data):
        return False
    longest_by_chance = 0x10000 if LAYOUTS[kind].bits != 16 and max(data, default=0) < 64 else 32
    return len(data) > longest_by_chance or bool(
        re.search(rb"^#?[0-9A-Fa-f]{6}\s*$|[ -~]{5}[\r\n]", data, re.MULTILINE)
    )


def _from_text(lines: list[str]) -> Pixels:
    """JASC's and GIMP's files have a header, then numbers. Other lists have a colour in hex on each line."""
    rows = [line.split() for line in lines if line.strip()]
    if not rows:
        raise DataError(f"the palette is blank text; give {KINDS}")
    if lines[0].startswith("JASC-PAL"):
        return _from_numbers(rows[3:], "JASC")
    if lines[0].startswith("GIMP Palette"):
        return _from_numbers([row for row in rows if row[0].isdigit()], "GIMP")
    found = []
    for number, line in enumerate(lines, 1):
        for word in re.findall(r"[^\s,]+", line.partition(";")[0]):
            # Paint.NET puts the alpha first, and the web puts it last.
            match = re.fullmatch(r"(?:0x)?(?:[0-9a-f]{2})?([0-9a-f]{6})|#([0-9a-f]{6})(?:[0-9a-f]{2})?", word.lower())
            if not match:
                raise DataError(f"the palette is text, but its line {number} is no colour such as FF8000; give {KINDS}")
            found.append(list(bytes.fromhex(match[1] or match[2])))
    return np.array(found, np.uint8).reshape(-1, 3)


def _from_numbers(rows: list[list[str]], maker: str) -> Pixels:
    if not all(len(row) >= 3 and all(re.fullmatch(r"\d{1,3}", n) and int(n) < 256 for n in row[:3]) for row in rows):
        raise DataError(f"the {maker} palette's lines must be three numbers from 0 to 255")
    return np.array([[int(number) for number in row[:3]] for row in rows], np.uint8).reshape(-1, 3)


def _from_png(data: bytes) -> Pixels:
    """A swatch's colours in reading order, however far it is enlarged; or else an indexed picture's own palette."""
    picture = png.load(data)
    cells = _unenlarged(png.rgb(picture))
    count = cells.shape[0] * cells.shape[1]
    if picture.mode == "P":
        own = png.own_palette(picture)
        # Palette sites and optimisers save swatches with their colours numbered in any order.
        is_swatch = count >= 4 and (len(cells) == 1 or picture.width * picture.height >= 16 * count)
        if not (is_swatch and png.used_indices(picture) == list(range(count))):
            return own
    elif count > 512 and len(cells) > 1 and cells.shape[1] > 16:
        raise DataError("the palette is a PNG, but neither indexed nor a swatch of equal cells; save it as indexed")
    return cells.reshape(-1, 3)


def _unenlarged(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[:2]
    down = gcd(height, *(np.flatnonzero((pixels[1:] != pixels[:-1]).any(axis=(1, 2))) + 1))
    across = gcd(width, *(np.flatnonzero((pixels[:, 1:] != pixels[:, :-1]).any(axis=(0, 2))) + 1))
    if width <= 16 or height == 1:  # as retropack draws a palette, whose rows or neighbours may well be equal
        return pixels
    return pixels[::down, ::across]
