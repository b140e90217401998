"""Tells tiles, bitmaps, maps, palettes and other data apart.

Each reading of the bytes expects something of them: a pixel is like the ones to its left and above it, and a map
names each new tile in turn. The reading under which the bytes take the fewest bits to write down wins.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retropack.graphics import tilemaps, tiles
from retropack.graphics.colours import Values
from retropack.graphics.guessing.coding import earlier, predicted, recurring, small
from retropack.graphics.layouts import LAYOUTS, Entries, Layout, entries_of

TEXT = bytes(range(32, 127)) + b"\t\r\n\0"
LARGE = 0x4000
SAMPLE = 0x6000  # no more bytes than this are judged; it is a whole number of tiles in every layout
MOST_ENTRIES = 0x10000
# A reading's bits are multiplied by these. Other data must show clearly that it is no picture, since most streams are.
HANDICAPS = {"tiles": 0.97, "bitmap": 1.0, "map": 1.0, "palette": 1.0, "data": 1.04}


class Kind(NamedTuple):
    """For a map, `layout` is one whose entries it has. `width` counts tiles, pixels, cells or colours."""

    what: Literal["tiles", "bitmap", "map", "palette", "data"] = "data"
    layout: str = "data"
    width: int | None = None

    def describe(self) -> str:
        if self.what in ("tiles", "bitmap"):
            return f"{LAYOUTS[self.layout].bits}-bit {self.what}" + f", {self.width} across" * (self.what == "bitmap")
        return f"map, {self.width} across" if self.what == "map" else self.what


class Console(NamedTuple):
    """What a console can show: the layouts of its tiles, the commonest first, and of its bitmaps; and its screen."""

    layouts: Sequence[str]
    bitmaps: Sequence[str]
    screen: tuple[int, int]


def kind_of(raw: bytes, console: Console) -> Kind:
    start = _busiest(raw)
    sample = raw[start : start + SAMPLE]
    if len(raw) < 8 or (b" " in sample and len(set(sample)) > 9 and _is_text(sample)):
        return Kind()
    # In tiles, a byte is more like the one a tile's row before it than like those in between.
    unlike = _unlikeness(np.frombuffer(sample, np.uint8).astype(np.int64), range(1, 9))
    tiled = bool(unlike[3] < 0.9 * unlike[1:3].min() or unlike[7] < 0.9 * unlike[3:7].min())
    sheets, bitmaps = list(_as_tiles(sample, len(raw), console)), list(_as_bitmaps(sample, len(raw), console, tiled))
    if bitmaps and not tiled and len(raw) >= LARGE:  # a sheet that large would show its rows
        sheets = [(bits, kind) for bits, kind in sheets if 1.2 * bits < min(bits for bits, _ in bitmaps)]
    readings = [*sheets, *bitmaps, *_as_maps(raw, console), *_as_palettes(raw, console)]
    if readings:
        readings.append((_as_data(sample), Kind()))
    return min(readings, key=lambda reading: reading[0] * HANDICAPS[reading[1].what], default=(0, Kind()))[1]


def map_layouts(layouts: Sequence[str]) -> list[str]:
    """These layouts, and then those that have the same tiles with another kind of entry."""
    tiled = [name for name in layouts if LAYOUTS[name].entries]
    stored = {_stored(LAYOUTS[name]) for name in tiled}
    return tiled + [name for name, layout in LAYOUTS.items() if name not in tiled and _stored(layout) in stored]


def could_be_colours(values: Values, layout: Layout) -> bool:
    """Whether the bits that the console ignores are nearly always clear, or else nearly always set."""
    used = sum((1 << width) - 1 << shift for shift, width in layout.parts)
    ignored = values[values > 0] & ~used
    return bool(np.unique(ignored, return_counts=True)[1].max(initial=0) >= 0.85 * len(ignored)) and (
        layout.bits - used.bit_count() == 1 or not ignored.any()
    )


def _stored(layout: Layout) -> Layout:
    return layout._replace(entries=None, shades=False)


def _is_text(sample: bytes) -> bool:
    letters = sum(map(sample.lower().count, b"etaoins "))
    return len(sample.translate(None, TEXT)) * 50 <= len(sample) and letters * 3 > len(sample)


def _busiest(raw: bytes) -> int:
    """Where the part that says most begins. A picture's top is often plain sky."""
    parts = np.frombuffer(raw, np.uint8, len(raw) // SAMPLE * SAMPLE).reshape(-1, SAMPLE)[:64]
    return SAMPLE * int((parts[:, 8:] != parts[:, :-8]).sum(axis=1).argmax()) if len(parts) else 0


def _as_tiles(sample: bytes, size: int, console: Console) -> Iterator[tuple[float, Kind]]:
    for rank, name in enumerate(console.layouts):
        layout = LAYOUTS[name]
        count, rest = divmod(size, tiles.tile_bytes(layout))
        if layout.tiled and not rest:
            pixels = tiles.unpack(sample, layout).reshape(-1).astype(np.int64)
            bits = _tile_bits(pixels, layout, 8)
            if layout.bits == 4 and not layout.planes:  # dithered art is plainer in pairs of pixels
                bits = min(bits, _tile_bits(16 * pixels[::2] + pixels[1::2], layout._replace(bits=8), 4))
            yield bits * (1 + 0.04 * rank * bool(layout.planes)), Kind("tiles", name, min(16, count))


def _tile_bits(pixels: Values, layout: Layout, row: int) -> float:
    places = np.arange(len(pixels))
    edges = (places & row - 1 == 0) + 2 * (places & 7 * row == 0)
    # Dithering repeats every other pixel, and the frames of an animation repeat an earlier tile in part.
    others = [2, row - 1, row + 1, 2 * row, *range(8 * row, 33 * 8 * row, 8 * row)]
    return _pixel_bits(pixels, layout, row, _best_distance(pixels, others), edges)


def _as_bitmaps(sample: bytes, size: int, console: Console, tiled: bool) -> Iterator[tuple[float, Kind]]:
    for name in console.bitmaps:
        layout = LAYOUTS[name]._replace(tile=(1, 1))
        count, rest = divmod(8 * size, layout.bits)
        widths = [width for width in range(12, min(1025, count // 8 + 1)) if count % width == 0]
        if widths and not rest and (size >= LARGE or not tiled):
            pixels = tiles.to_values(np.frombuffer(sample, np.uint8), layout)
            usual = (console.screen[0], 32, 64, 128, 256, 512)
            width = _best_width(pixels, widths, usual, layout)
            above, beside = _unlikeness(pixels, [width, width + width // 3 + 1], layout)
            if above > 0.92 * beside and (width, count // width) != console.screen:  # it has no rows
                continue
            other = _best_distance(pixels, [2, width - 1, width + 1, 2 * width, 2 * width + 2])
            bits = _pixel_bits(pixels, layout, width, other) * (1 if width in usual else 1.08) * (1.3 if tiled else 1)
            bits *= 1 + (_doubled(pixels) if layout.bits == 16 else 0)
            # A small bitmap is rare, and a whole screen is common.
            yield bits * 0.6 if (width, count // width) == console.screen else bits + 64, Kind("bitmap", name, width)


def _as_maps(raw: bytes, console: Console) -> Iterator[tuple[float, Kind]]:
    named = {LAYOUTS[name].entries: name for name in reversed(map_layouts(console.layouts))}
    for name in named.values():
        entries = entries_of(LAYOUTS[name]._replace(bits=4))
        count, rest = divmod(len(raw), entries.size)
        if rest or not 64 <= count <= MOST_ENTRIES:
            continue
        start = _busiest(raw)
        words = tilemaps.to_words(raw[start : start + SAMPLE], entries)
        usual = (32, console.screen[0] // 8, 64)
        widths = [width for width in range(8, min(513, count // 4 + 1)) if count % width == 0]
        if entries.size == 1 and not entries.block:  # a map that the console can turn and scale is square
            widths = [width for width in widths if width * width == count]
        if widths:
            width = _best_width(words, widths, usual)
            bits = _entry_bits(words, entries, width) * (1 if width in usual else 1.08) * _oddness(words, entries)
            # A byte for each entry looks just like an 8-bit bitmap, unless the tiles come in turn.
            yield (bits if name in console.layouts else bits * 1.2 + 64), Kind("map", name, width)


def _as_palettes(raw: bytes, console: Console) -> Iterator[tuple[float, Kind]]:
    for name in filter(None, dict.fromkeys(LAYOUTS[name].colours for name in console.layouts)):
        layout = LAYOUTS[name]
        count, rest = divmod(8 * len(raw), layout.bits)
        if not rest and 4 <= count <= 512:
            values = tiles.to_values(np.frombuffer(raw, np.uint8), layout)
            bits, missed = predicted(values, [earlier(values, 1), earlier(values, 16)])
            before = earlier(values, 1)[missed]
            bits += _colour_bits(values[missed], before, before, layout)
            if len(set(values.tolist())) > 2 and could_be_colours(values, layout):
                yield bits * (0.85 if count in (16, 256) else 1), Kind("palette", name, tiles.full_width(count, 16))


def _as_data(sample: bytes) -> float:
    """Code, sound and tables: bytes that are like the last one, or like the same field of the last record."""
    values = np.frombuffer(sample, np.uint8).astype(np.int64)
    bits, missed = predicted(values, [earlier(values, 1), earlier(values, _best_distance(values, [2, 3, 6, 12]))])
    steps = values - earlier(values, 1)
    wave = min(small(steps[missed], 8), small((steps - earlier(steps, 1))[missed], 8))
    return bits + min(recurring(values[missed], 8), wave)


def _pixel_bits(pixels: Values, layout: Layout, above: int, other: int, edges: Values | int = 0) -> float:
    left, up = earlier(pixels, 1), earlier(pixels, above)
    bits, missed = predicted(pixels, [left, up, earlier(pixels, other)], edges)
    if layout.parts:
        return bits + _colour_bits(pixels[missed], left[missed], up[missed], layout)
    steps = (pixels - (left + up) // 2)[missed]
    again, near = recurring(pixels[missed], layout.bits), small(steps, layout.bits)
    # Pixels that neither equal their neighbours nor come near them make no picture.
    formless = again < 1.05 * near and ((pixels == left) | (pixels == up)).mean() < 0.25
    return (bits + min(again, near)) * (1.15 if formless else 1)


def _colour_bits(values: Values, before: Values, above: Values, layout: Layout) -> float:
    """Colours either come again, or are near their neighbours in red, green and blue alike."""
    shifts, widths = np.array(layout.parts[:3]).T
    parts, left, up = (each[:, None] >> shifts & (1 << widths) - 1 for each in (values, before, above))
    steps = parts - (left + up) // 2
    depth = int(widths.max())
    changes = small(steps[:, 1], depth) + min(small(steps[:, ::2], depth), small(steps[:, ::2] - steps[:, 1:2], depth))
    stray_bits = 0 if could_be_colours(values, layout) else 5 * len(values)
    return min(changes, recurring(values, int(widths.sum()))) + stray_bits


def _entry_bits(words: Values, entries: Entries, width: int) -> float:
    numbers = tilemaps.tile_numbers(words, entries)
    left, up = earlier(words, 1), earlier(words, width)
    fresh = (left - earlier(numbers, 1)) + earlier(np.maximum.accumulate(numbers), 1) + 1
    # In a block of tiles, each entry differs from the one above as its neighbour does.
    bits, missed = predicted(words, [left, up, fresh, left + 1, up + left - earlier(words, width + 1)])
    span = max(1, int(np.ptp(numbers))).bit_length()
    apart = min(recurring(numbers[missed], span), small((numbers - earlier(numbers, 1))[missed], entries.tile_bits))
    apart += recurring((words - numbers)[missed], 8 * entries.size - entries.tile_bits)
    return bits + min(apart, recurring(words[missed], 8 * entries.size))


def _oddness(words: Values, entries: Entries) -> float:
    """A factor for a map's bits: under 1 for words that are as a map's usually are, and up to 3 for others."""
    distinct, firsts = np.unique(words, return_index=True)
    numbers = tilemaps.tile_numbers(distinct, entries)
    # A map uses most of its tiles, so the numbers have few gaps.
    gaps = float((np.diff(np.unique(numbers)) > 2).mean()) if np.ptp(numbers) else 1
    if entries.size == 1:
        return 1 + gaps
    # It has few palettes, so four settings of the other bits, such as the four flips, cover most entries.
    variety = 1 - int(np.sort(np.unique(distinct - numbers, return_counts=True)[1])[-4:].sum()) / len(distinct)
    # A converter numbers the tiles as it meets them.
    in_turn = float((np.diff(numbers[np.argsort(firsts)]) == 1).mean()) if len(distinct) > 8 else 0
    return float(1 + max(0, gaps - 0.25) + max(0, variety - 0.25) + _doubled(words) - 0.4 * in_turn)


def _doubled(words: Values) -> float:
    """The share of the words, beyond a tenth, that are one byte twice. Those are more likely runs of smaller pixels."""
    return max(0, int(np.count_nonzero(words[words >> 8 == words & 255])) / max(1, int(np.count_nonzero(words))) - 0.1)


def _best_width(values: Values, widths: Sequence[int], usual: Sequence[int], layout: Layout | None = None) -> int:
    """The width at which each row is most like the last. A width that is not `usual` must be clearly better."""
    widths = sorted(widths, key=lambda width: usual.index(width) if width in usual else len(usual))
    unlike = _unlikeness(values, widths, layout) * [1 if width in usual else 1.1 for width in widths]
    return widths[int(unlike.argmin())]


def _best_distance(values: Values, distances: Sequence[int]) -> int:
    return distances[int(_unlikeness(values, distances).argmin())]


def _unlikeness(values: Values, distances: Sequence[int], layout: Layout | None = None) -> NDArray[np.float64]:
    """For each distance, how unlike the values there are. Only changes count, since flat parts fit any distance."""
    changes = np.flatnonzero(np.diff(values)) + 1
    changes = changes[:: 1 + len(changes) // 1024]
    here = np.concatenate([changes, changes - 1])
    there = values.take(here - np.array(distances)[:, None], mode="clip")
    if layout and layout.parts:  # neighbours in a photograph are seldom equal, but their greens are near
        shift, depth = layout.parts[1]
        misses = np.abs((there >> shift) % (1 << depth) - (values[here] >> shift) % (1 << depth))
        return np.asarray(1.0 + misses.sum(axis=1) + (there != values[here]).sum(axis=1))
    return np.asarray(1.0 + (there != values[here]).sum(axis=1))
