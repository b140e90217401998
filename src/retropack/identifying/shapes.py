"""Guesses at a format, and the catalogues of token shapes from which they are built.

A shape's cost is about the bits that it takes to pick it, so that a rare shape needs more evidence than a usual one.
"""

from array import array
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, product
from typing import NamedTuple

from retropack.core.buffers import Ints
from retropack.core.streams import Flags

LITERAL, RUN, COPY = range(3)
# How tokens lie in a stream: flag words between whole bytes; all in one stream of bits; or only bytes.
WORDS, BITS, NO_FLAGS = range(3)


class Shape(NamedTuple):
    """A token's code is `before` flag bits, whole bytes and `after` flag bits, and has `wanted` under `mask`.

    Its length is base + sign * field, where the field has `width` bits and lies `shift` bits up in the code. A
    field that is split has `high_width` more bits, at `high_shift`.
    """

    before: int
    bytes: int
    after: int
    mask: int
    wanted: int
    kind: int
    shift: int = 0
    width: int = 0
    sign: int = 1
    base: int = 1
    high_shift: int = 0
    high_width: int = 0

    @property
    def size(self) -> int:
        return self.before + 8 * self.bytes + self.after

    @property
    def length_mask(self) -> int:
        return (1 << self.width) - 1 << self.shift | (1 << self.high_width) - 1 << self.high_shift

    @property
    def length_bits(self) -> tuple[int, ...]:
        """Their numbers in the code, the highest of the field first."""
        low, high = (
            range(self.shift, self.shift + self.width),
            range(self.high_shift, self.high_shift + self.high_width),
        )
        return (*reversed(high), *reversed(low))

    @property
    def without_length(self) -> "Shape":
        return Shape(*self[:6])

    @property
    def operand_mask(self) -> int:
        return (1 << self.size) - 1 & ~self.mask & ~self.length_mask


class Source(NamedTuple):
    """How a code of `size` bits says where its copy comes from: base + sign * field, in a `ring` or else as a distance.

    The field has up to three pieces, the highest first.
    """

    size: int
    ring: int
    sign: int
    base: int
    high_shift: int = 0
    high_width: int = 0
    middle_shift: int = 0
    middle_width: int = 0
    low_shift: int = 0
    low_width: int = 0


class Guess(NamedTuple):
    style: int
    flags: Flags
    unit: int
    shapes: tuple[Shape, ...]
    cost: float = 0
    sources: tuple[Source, ...] = ()


Entry = tuple[tuple[int, ...], float]  # the fields of a shape, and its cost


class Catalogue:
    """Shapes to propose. `base` is the first base to try and `wanted` the last; `usual` bases cost nothing more."""

    def __init__(self, entries: Iterable[Entry], usual: Iterable[int] = (1, 2, 3)) -> None:
        self.entries = list(entries)
        self.usual = set(usual)
        self.table = table(shape for shape, _ in self.entries)
        self.costs = bytes(max(0, round(cost)) for _, cost in self.entries)

    def chosen(self, entry: int, wanted: int, base: int) -> Shape:
        return Shape(*self.entries[entry][0])._replace(wanted=wanted, base=base)

    def cost(self, entry: int, base: int) -> float:
        shape, cost = self.entries[entry]
        return cost + (0 if base in self.usual or Shape._make(shape).sign < 0 else 4)


def table(shapes: Iterable[tuple[int, ...]]) -> Ints:
    return array("q", chain.from_iterable(shapes))


@cache
def new_shapes(style: int, prefix: int, wide: bool) -> Catalogue:
    """Copies for a code that no shape takes yet. Its first `prefix` flags tell it from the shapes that there are."""
    frames = list(_frames(style, prefix, wide))
    entries = [entry for frame in frames for entry in _with_lengths(*frame, 10 if wide else 4)]
    return Catalogue(entries + [entry for frame in frames if wide for entry in _with_odd_lengths(*frame)])


@cache
def usual_copies(style: int, flag: bool) -> list[tuple[tuple[Shape, ...], float]]:
    """One copy after `flag`, alone or with another in which an extreme length means that a length byte follows."""
    sizes = [(1 + bits, 0) for bits in range(8, 21)] if style == BITS else [(1, 1), (1, 2)]
    found: list[tuple[tuple[Shape, ...], float]] = []
    for (before, count), width, base in product(sizes, range(2, 9), (1, 2, 3)):
        size = before - 1 + 8 * count
        for shift in sorted({0, size - width, *((8, 8 - width) if size == 16 else ())}) if size - width >= 3 else ():
            short = Shape(before, count, 0, 1 << size, flag << size, COPY, shift, width, 1, base)
            cost = 6 + 2 * (style == BITS) + width / 8
            found.append(((short,), cost))
            frame = (before + 8, 0, 0) if style == BITS else (before, count + 1, 0)
            mask, most = short.mask | short.length_mask, base + (1 << width) - 1
            for escape, longer in product((0, short.length_mask), sorted({0, 1, base, most, most + 1})):
                long = Shape(*frame, mask << 8, (short.wanted | escape) << 8, COPY, 0, 8, 1, longer)
                found.append(((long, short), cost + 5))
    return found


def _frames(style: int, prefix: int, wide: bool) -> Iterator[tuple[Shape, float]]:
    """Sizes of codes, and which of their bits say what they are."""

    def frame(before: int, count: int, after: int, fixed: int, cost: float, low: int = 0) -> tuple[Shape, float]:
        size = before + 8 * count + after
        return Shape(before, count, after, (1 << fixed) - 1 << size - fixed | low, 0, COPY), cost

    if style == BITS:
        for more in range(5 if wide else 1):
            for rest in range(0 if wide else 5, min(33 if wide and not more else 25, 35 - prefix - more)):
                yield frame(prefix + more + rest, 0, 0, prefix + more, 8 + 3 * more)
        return
    for fixed in range(5) if wide else ():
        run, cost = frame(prefix, 1, 0, prefix + fixed, 9 + fixed)
        yield run._replace(kind=RUN), cost
    for count in (1, 2, 3):
        yield frame(prefix, count, 0, prefix, 6 + 2 * (count == 3))
        for more in range(1, 5) if wide or style == NO_FLAGS else ():
            yield frame(prefix, count, 0, prefix + more, 8 + more)  # told apart by the top of the first byte
        if wide:
            yield frame(prefix, count, 0, prefix, 11, 1 << 8 * count - 8)  # or by its lowest bit
    for more in range(3) if wide and style == WORDS else ():
        for count in (0, 1, 2):
            for extra in range(0 if more else 1, 8 if count == 1 else 5):
                yield frame(prefix + more + extra, count, 0, prefix + more, 9 + more + extra / 2)
                if count and 0 < extra < 5:
                    yield frame(prefix + more, count, extra, prefix + more, 11 + more + extra / 2)


def _with_lengths(frame: Shape, cost: float, last: int) -> Iterator[Entry]:
    """The frame with each length field that starts or ends at an edge: of the code, a byte or the fixed bits."""
    head, size, mask, kind = frame[:4], frame.size, frame.mask, frame.kind
    yield (*head, last, kind, 0, 0, 1, 1, 0, 0), cost + 1
    edges = {0, size, *range(frame.after, frame.after + 8 * frame.bytes + 1, 8)}
    edges |= {bit for bit in range(1, size) if (mask >> bit ^ mask >> bit - 1) & 1}
    if not frame.bytes and size - mask.bit_count() == 16:
        edges.add(8)
    for width in range(1, 11):
        for shift in sorted({*edges, *(edge - width for edge in edges)}):
            if 0 <= shift <= size - width and not mask >> shift & (1 << width) - 1:
                rest = size - mask.bit_count() - width  # a token without a distance has nothing else, or a byte
                saving = 1.5 * (rest in (0, 8) and frame.bytes > 0)
                yield (*head, last, kind, shift, width, 1, 0, 0, 0), cost + width / 8 - saving
                yield (*head, (1 << width) + 3, kind, shift, width, -1, (1 << width) - 1, 0, 0), cost + 3 + width / 8


def _with_odd_lengths(frame: Shape, cost: float) -> Iterator[Entry]:
    """For two whole bytes: a length in the middle of one, or with a part in each."""
    if frame.bytes != 2 or frame.after or frame.mask & 0xFFFF:
        return
    for low, width in product((0, 8), range(1, 9)):
        for shift in range(low + 1, low + 8 - width):
            yield (*frame[:4], 4, frame.kind, shift, width, 1, 0, 0, 0), cost + 4 + width / 8
        for shift, high_width in product({low, low + 8 - width}, range(1, 5)):
            for high in (8 - low, 16 - low - high_width):
                yield (
                    (*frame[:4], 4, frame.kind, shift, width, 1, 0, high, high_width),
                    cost + 6 + (width + high_width) / 8,
                )


@lru_cache(maxsize=256)
def other_lengths(shape: Shape) -> Catalogue:
    """The same codes with their length elsewhere, to take the shape's place."""
    return Catalogue([*_with_lengths(shape, 0, 20), *_with_odd_lengths(shape, 0)])


@lru_cache(maxsize=256)
def exceptions(style: int, shape: Shape, mask: int, extreme: bool) -> Catalogue:
    """Shapes for the codes of a shape that have one value under `mask`, such as a length that means "more"."""
    ends = sorted((shape.base, shape.base + shape.sign * ((1 << len(shape.length_bits)) - 1)))
    same = shape.without_length._replace(mask=shape.mask | mask)
    entries: list[Entry] = [(same._replace(base=1, wanted=300), 12.0)]
    if extreme and not shape.after and (style != BITS or shape.size <= 24):
        longer = same._replace(
            mask=same.mask << 8, **{"before": same.before + 8} if style == BITS else {"bytes": same.bytes + 1}
        )
        for shift in (0, 8):
            if not longer.mask >> shift & 255:
                entries.append((longer._replace(shift=shift, width=8, base=0, wanted=300), 5 + shift / 8))
        entries += _with_lengths(longer, 13, 20)
        if style != BITS and same.bytes < 4:  # or two more bytes, in either order
            longest = same._replace(mask=same.mask << 16, bytes=same.bytes + 2, base=0, wanted=300)
            entries += [(longest._replace(width=16), 9), (longest._replace(shift=8, width=8, high_width=8), 9)]
        if same.bytes > 1 and not same.mask & 255:
            entries += _with_lengths(same._replace(bytes=same.bytes - 1, mask=same.mask >> 8), 13, 20)
    if extreme:
        entries += _with_lengths(same, 13, 20)
    if extreme and style == BITS and (after := (same.mask & -same.mask).bit_length() - 1) > 0:
        for kept in {0, 8} - {after}:  # the code stops after the special value, or a byte later
            cut = same._replace(before=same.before - after + kept, mask=same.mask >> after << kept)
            entries += _with_lengths(cut, 11, 20)
    return Catalogue(entries, (0, 1, 2, 3, ends[1], ends[1] + 1))
