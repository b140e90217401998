"""Tilemaps drawn with their tiles, flips and palettes, and found again from a picture."""

import numpy as np

from retropack.core.buffers import Bytes
from retropack.core.errors import DataError
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.layouts import Entries


def to_words(raw: Bytes, entries: Entries) -> Values:
    """A last entry that is cut short is filled with zeros."""
    return np.frombuffer(bytes(raw) + bytes(-len(raw) % entries.size), _type(entries)).astype(np.int64)


def from_words(words: Values, entries: Entries) -> bytes:
    return words.astype(_type(entries)).tobytes()


def tile_numbers(words: Values, entries: Entries) -> Values:
    low = words & (1 << entries.tile_bits) - 1
    return low if entries.bank is None else low | (words >> entries.bank & 1) << entries.tile_bits


def tile_field(number: int, entries: Entries) -> int:
    """The bits of an entry that name a tile."""
    return number & (1 << entries.tile_bits) - 1 | number >> entries.tile_bits << (entries.bank or 0)


def palette_rows(words: Values, entries: Entries) -> Values:
    return words >> entries.palette & entries.palettes - 1


def drawing_bits(entries: Entries) -> int:
    """The bits of an entry that say what is drawn. The others, such as priority, are the game's own business."""
    flips = sum(1 << bit for bit in (entries.horizontal, entries.vertical) if bit is not None)
    return tile_field(entries.most_tiles - 1, entries) | flips | entries.palettes - 1 << entries.palette


def flipped(tile: Pixels, entries: Entries) -> list[tuple[Pixels, int]]:
    """A tile, or an array of them, in each way that an entry can show it, with the bits that say so."""
    ways = [(tile, 0)]
    for bit, axis in ((entries.horizontal, -1), (entries.vertical, -2)):
        if bit is not None:
            ways += [(np.flip(pixels, axis), bits | 1 << bit) for pixels, bits in ways]
    return ways


def draw(words: Values, tiles: Pixels, entries: Entries, bits: int) -> Pixels:
    """A cell for each entry. Its indices count from the start of the whole palette; missing tiles are blank."""
    bank = np.concatenate([tiles, np.zeros((1, *tiles.shape[1:]), np.uint8)])
    cells = bank[np.minimum(tile_numbers(words, entries), len(tiles))]
    for bit, axis in ((entries.horizontal, 2), (entries.vertical, 1)):
        if bit is not None:
            turned = words >> bit & 1 == 1
            cells[turned] = np.flip(cells[turned], axis)
    first_colours = (palette_rows(words, entries) << bits).astype(np.uint8)
    return np.asarray(cells + first_colours[:, None, None], np.uint8)


def find(cells: Pixels, across: int, tiles: Pixels, entries: Entries, bits: int, original: Values) -> Values:
    """Entries that draw the cells. One that draws its cell already stays as it is in `original`, priority and all."""
    known: dict[bytes, int] = {}
    for bank, flips in flipped(tiles[: entries.most_tiles], entries):
        for number, tile in enumerate(bank):
            known.setdefault(tile.tobytes(), tile_field(number, entries) | flips)
    before = draw(original, tiles, entries, bits)
    words = np.zeros(len(cells), np.int64)
    words[: len(original)] = original[: len(cells)]
    for k, cell in enumerate(cells):
        if k < len(before) and (before[k] == cell).all():
            continue
        pixels = cell & (1 << bits) - 1
        # Colour 0 of every palette is the backdrop, so only the others say which palette it is.
        rows = set((cell[pixels > 0] if pixels.any() else cell[:1, 0]).astype(int) >> bits)
        if len(rows) > 1 or pixels.tobytes() not in known:
            fault = "mixes colours of two palettes" if len(rows) > 1 else "is none of the tiles, however flipped"
            raise DataError(f"the cell at pixel ({k % across * cell.shape[1]}, {k // across * cell.shape[0]}) {fault}")
        words[k] = words[k] & ~drawing_bits(entries) | known[pixels.tobytes()] | int(rows.pop()) << entries.palette
    return words


def _type(entries: Entries) -> str:
    return f"{'>' if entries.big_endian else '<'}u{entries.size}"
