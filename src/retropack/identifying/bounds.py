"""Finds where a stream starts and ends, given a guess that follows its middle.

Padding in the image can read as tokens that fit zeros in the dump, so neither end is simply where the tokens stop
fitting. Every pair of ends is scored in bits, and sizes in a header or an end mark tip the balance.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise, takewhile
from typing import NamedTuple

from retropack.codecs.described.tokens import VALUE
from retropack.identifying import headers
from retropack.identifying.headers import Field, substance
from retropack.identifying.operands import Operand, solve
from retropack.identifying.shapes import BITS, COPY, NO_FLAGS, Guess, Shape
from retropack.identifying.walking import Material, State, Step

BYTE_BITS = 3  # for each byte of the stream that is not like padding
EDGE_BITS = 10  # for an end of the stream that is an end of the dump
MOST_STARTS = 5


class Fill(NamedTuple):
    """What lies before the output, how many bytes of it were reached, and whether such a copy gave nothing else."""

    byte: int
    reach: int
    whole: bool


class Mark(NamedTuple):
    """An end mark, as a shape whose bits are all fixed, with the offset after it. A weak one may be padding."""

    shape: Shape
    end: int
    bits: float
    weak: bool


class Reading(NamedTuple):
    """All that is known of a stream. Its tokens lie from `body` to `end`, and give `size` bytes from `first` on."""

    score: float
    guess: Guess
    operands: dict[int, Operand]
    steps: list[Step]
    body: int
    end: int
    first: int
    size: int
    fill: Fill | None
    fields: tuple[Field, ...]
    mark: Mark | None


def readings(material: Material, guess: Guess, origin: State) -> list[Reading]:
    """The likeliest ones for the stream that passes through `origin`."""
    tail = material.steps(guess, origin)
    starts = _starts(material, guess, origin, tail)
    if not starts:
        return []
    walks = [
        material.steps(guess, material.start(guess, body, first), until=origin.pos)[:-1]
        + tail[bisect_right(tail, first - 1, key=lambda step: step.pos) :]
        for body, first in starts
    ]
    operands = solve(material.dump, guess, walks[0][:-1])
    wider = _with_wider_length(guess, operands, walks[0][:-1])
    if wider and material.steps(wider, origin)[-1].pos >= tail[-1].pos and (found := readings(material, wider, origin)):
        return found
    found = []
    for (body, first), steps in zip(starts, walks, strict=True):
        missing = {step.shape for step in steps[:-1] if guess.shapes[step.shape].kind == COPY} - operands.keys()
        own = solve(material.dump, guess, steps[:-1]) if missing else operands
        count, fills = _check(material.dump, guess, own, steps)
        found += _endings(material, guess, own, steps[: count + 1], body, first, fills)
    best = nlargest(4, found, key=lambda reading: reading.score)
    return [reading for reading in best if reading.score > best[0].score - 24]


def _with_wider_length(guess: Guess, operands: dict[int, Operand], steps: list[Step]) -> Guess | None:
    """If the bit above a length varies and is no part of an operand, a guess in which it belongs to the length."""
    for number, operand in operands.items():
        shape = guess.shapes[number]
        bit = shape.shift + shape.width
        is_spare = shape.operand_mask >> bit & 1 and bit not in operand.bits and not shape.high_width
        if is_spare and len({step.code >> bit & 1 for step in steps if step.shape == number}) > 1:
            shapes = (*guess.shapes[:number], shape._replace(width=shape.width + 1), *guess.shapes[number + 1 :])
            return guess._replace(shapes=shapes)
    return None


def _starts(material: Material, guess: Guess, origin: State, tail: list[Step]) -> list[tuple[int, int]]:
    """Each is the offset of the first token and its place in the dump."""
    image = material.image
    walker = material.using(guess)
    for reach in (768, 12288):
        walker.go(*origin)
        starts = walker.starts(min(reach, 2 * origin.pos + 16))
        if reach > 2 * origin.pos or any(not first for _, first in starts):
            break
        if starts and substance(image[starts[-1][0] : origin.at]) and origin.at - starts[-1][0] < reach // 2:
            break
    # The origin itself may lie in padding before the stream.
    early = list(takewhile(lambda step: substance(image[origin.at : step.at]) <= 8, tail[1:-1][:2000]))
    starts = [(step.at, step.pos) for step in reversed(early) if not step.left] + starts
    stop = early[-1].at if early else origin.at
    merits: dict[tuple[int, int], float] = {
        start: BYTE_BITS * substance(image[start[0] : stop]) + EDGE_BITS * (not start[1]) for start in starts
    }
    places = {step.pos for step in tail}
    likely = nlargest(24, merits, key=merits.__getitem__)
    for body, first in likely:
        sizes = headers.size_fields(headers.numbers_before(image, body))
        merits[body, first] += max([0, *(each.bits for each in sizes if first + each.value in places)])
    # Numbers agree by chance too, so the start that is best without them stays.
    return list(dict.fromkeys([*nlargest(MOST_STARTS, likely, key=merits.__getitem__), *likely[:1]]))


def _check(
    dump: bytes, guess: Guess, operands: dict[int, Operand], steps: list[Step]
) -> tuple[int, list[tuple[int, Fill]]]:
    """How many tokens are exactly right, and what is known of the fill after each token that reads from it."""
    first, unit = steps[0].pos, guess.unit
    fills: list[tuple[int, Fill]] = []
    ways = {False, True}  # whether a copy that starts in the fill stays in it
    for count, step in enumerate(steps[:-1]):
        operand = operands.get(step.shape)
        if operand is None:
            continue
        outside = 0 if operand.kind == VALUE else first - step.pos + operand.distance(step, unit)
        if outside <= 0:
            if operand.agrees(dump, step, unit):
                continue
            return count, fills
        piece = dump[step.pos : step.pos + step.length]
        byte, reach, _ = fills[-1][1] if fills else (piece[0], 0, False)
        fill = bytes([byte]) * len(piece)
        ways &= {
            whole
            for whole in ways
            if piece == (fill if whole else fill[:outside] + dump[first : first + max(0, len(piece) - outside)])
        }
        if not ways:
            return count, fills
        fills.append((count, Fill(byte, max(reach, outside), False not in ways)))
    return len(steps) - 1, fills


def _endings(
    material: Material,
    guess: Guess,
    operands: dict[int, Operand],
    steps: list[Step],
    body: int,
    first: int,
    fills: list[tuple[int, Fill]],
) -> Iterator[Reading]:
    """A reading for each likely place among `steps` at which the stream may end."""
    image, dump = material.image, material.dump
    numbers = headers.numbers_before(image, body)
    places = [step.pos for step in steps]
    sizes: dict[tuple[int, int], list[Field]] = {}  # by the count of tokens, and the place at which they are cut
    for field in headers.size_fields(numbers):
        stop = first + field.value
        if stop <= places[-1]:
            sizes.setdefault((bisect_right(places, stop - 1), stop), []).append(field)
    packed: dict[int, list[Field]] = {}
    for field in headers.packed_fields(numbers, body):
        packed.setdefault(field.value, []).append(field)
    start_bits = EDGE_BITS * (not first) + (not body % 4) / 2 + first / len(dump)  # in a tie, the later start wins
    start_bits -= _doubt_of_start(material, steps, body, fills)
    last = len(steps) - 1
    least = last
    while least > 1 and last - least < 64 + 4096 * (not substance(image[steps[least].at : steps[-1].at])):
        least -= 1
    known = {(step.shape, step.code) for step in steps[:least]}
    counts = Counter(step.shape for step in steps[:least])
    for count, doubt in _doubts(material, guess, steps, max(1, least)):
        step, before = steps[count], steps[count - 1]
        if step.shape >= 0 and not counts[step.shape]:  # a shape that only this token has may be a mistake
            unused = guess.shapes[step.shape]._replace(mask=0, wanted=1)
            without = guess._replace(shapes=(*guess.shapes[: step.shape], unused, *guess.shapes[step.shape + 1 :]))
            mark = _mark(material, without, material.steps(without, step.state, 0)[0], known)
        else:
            mark = _mark(material, guess, step, known)
        known.add((step.shape, step.code))
        fill = next((fill for at, fill in reversed(fills) if at < count), None)
        score = BYTE_BITS * substance(image[body : step.at]) + start_bits - guess.cost - 4 * bool(fill) - doubt
        score -= sum(
            operands[shape].cost + 6 * (uses == 1) for shape, uses in counts.items() if shape in operands and uses
        )
        counts[step.shape] += 1
        for stop in {step.pos, *(stop for tokens, stop in sizes if tokens == count)}:
            cut = before.pos + before.length > stop
            for each in {None, None if cut else mark}:
                end = each.end if each else step.at
                fitting = _packed_to(image, packed, end, guess, step, (count, stop) in sizes or bool(each))
                bits, fields = headers.best_fields(sizes.get((count, stop), []), fitting)
                if stop != step.pos and not any(field.name == "size" for field in fields):
                    continue
                if each:
                    bits += each.bits if not fields else -1 if each.weak else each.bits - 11
                    bits -= (
                        max(0, steps[count + 1].evidence - step.evidence) if count < last else 0
                    )  # it also fits as a token
                elif not fields and count < last:
                    continue
                total = score + bits + EDGE_BITS * (stop == len(dump)) - 8 * cut - (last - count) / 1024
                yield Reading(total, guess, operands, steps[:count], body, end, first, stop - first, fill, fields, each)


def _doubt_of_start(material: Material, steps: list[Step], body: int, fills: list[tuple[int, Fill]]) -> float:
    """What to take off for first tokens that may be padding or other bytes before the stream.

    Amid a run of one byte, any bytes may read as short copies of a fill or as short runs. A packer writes one at most.
    """
    dump, first = material.dump, steps[0].pos
    reads_fill = bool(fills) and fills[0][0] <= 1
    in_padding = body > 1 and len(set(material.image[body - 2 : body + 8])) == 1
    doubt = 2.0 * EDGE_BITS * (reads_fill and in_padding)
    if not first:
        return doubt
    spared = not reads_fill
    longest = max((step.length for step in steps[:-1]), default=0)
    for step, after in pairwise(steps):
        if dump.count(dump[first - 1], first, after.pos) < after.pos - first:
            break
        if step.length >= longest:
            continue
        if spared:
            spared = step.length == 1
        else:
            doubt += (BYTE_BITS - 0.25) * substance(material.image[step.at : after.at])
    return doubt


def _doubts(material: Material, guess: Guess, steps: list[Step], least: int) -> Iterator[tuple[int, float]]:
    """For each count of tokens from `least` on, what to take off for those that only lengthen a run of one byte.

    Bytes after the stream often read as such tokens. A packer would use the longest copy, and one shorter at most.
    """
    dump = material.dump
    uses = Counter((step.shape, step.code) for step in steps[:-1])
    longest = max((step.length for step in steps[:-1]), default=0)
    last_run = len(dump[: steps[-1].pos].rstrip(dump[steps[-1].pos - 1 : steps[-1].pos]))
    proved = {step.shape for step in steps[:-1] if step.pos < last_run}
    doubt, short = 0.0, 0
    for count in range(least, len(steps)):
        step, after = steps[count - 1], steps[count]
        shape = guess.shapes[step.shape]
        run = dump[max(0, step.pos - 2) : after.pos]
        size = substance(material.image[step.at : after.at])
        if step.shape not in proved and shape.kind == COPY and not (shape.width and size):
            proved.add(step.shape)
            doubt += 2 * EDGE_BITS + BYTE_BITS * size  # the shape and its one length were made up to fit the run
        elif run.count(run[:1]) < len(run):
            short = 0
        elif shape.kind != COPY:
            doubt += 0.75
        elif step.length < longest and (short := short + 1) > 1:
            doubt += 1 + BYTE_BITS * size
        elif uses[step.shape, step.code] < 2:
            doubt += 0.75 * BYTE_BITS * size
        yield count, doubt


def _packed_to(
    image: bytes, packed: dict[int, list[Field]], end: int, guess: Guess, step: Step, ends: bool
) -> list[Field]:
    """The packed sizes that lead to `end`, or past padding or an unused flag word there.

    If something else `ends` the stream, a single byte that agrees is taken for chance.
    """
    fields = list(packed.get(end, []))
    for slack in range(1, 5):
        unused = slack == guess.flags.size and not step.left and guess.style != NO_FLAGS
        for field in packed.get(end + slack, []):
            rounded = ends and not field.number.stored % (2 if slack == 1 else 4) and slack < 4
            if (unused or rounded) and not substance(image[end : end + slack]):
                fields.append(field._replace(bits=field.bits - 2))
    return [field for field in fields if field.number.width > 1 or not ends]


def _mark(material: Material, guess: Guess, step: Step, known: set[tuple[int, int]]) -> Mark | None:
    """The token at `step`, or the start of it, as an end mark. Its fields must be plain: all zeros or all ones."""
    if (step.shape, step.code) in known:
        return None
    walker = material.using(guess)
    if step.shape >= 0:
        shape = guess.shapes[step.shape]
        masks = [shape.length_mask, shape.operand_mask]
    elif guess.style == NO_FLAGS:
        shape, masks = Shape(0, 1, 0, 0, 0, COPY), [255]
    else:  # these flags were not seen before
        shape = Shape(material.prefix(guess, step), 0, 0, 0, 0, COPY)
        masks = []
    frames = [shape]
    if guess.style == BITS:
        frames += [shape._replace(before=shape.before - bit) for bit in (shape.shift, shape.shift + shape.width) if bit]
    elif step.shape < 0:
        frames += [shape._replace(bytes=count) for count in (1, 2, 3) if count > shape.bytes]
    else:
        frames += [shape._replace(bytes=count, after=0) for count in range(shape.bytes + bool(shape.after))][1:]
    marks = []
    for frame in frames:
        walker.go(*step.state)
        code = walker.code_of(frame.before, frame.bytes, frame.after)
        end = walker.state()[0]
        dropped = shape.size - frame.size
        cuts = [each.size - frame.size for each in guess.shapes]
        if dropped > 0 and any(cuts[number] >= 0 and other >> cuts[number] == code for number, other in known):
            continue  # other tokens start like this
        fields = [mask >> dropped for mask in masks] if step.shape >= 0 else [(1 << 8 * frame.bytes) - 1]
        plain = sum(mask.bit_count() for mask in fields if code & mask in (0, mask))
        rough = sum(mask.bit_count() for mask in fields) - plain
        if step.shape >= 0:
            plain += max(0, abs((shape.mask >> dropped).bit_count() - 2 * (shape.wanted >> dropped).bit_count()) - 1)
        elif not frame.bytes:
            plain = 4 + frame.before
        around = material.image[step.at : end + 3]
        weak = not substance(around) and len(set(around)) == 1
        if plain >= 6 and end <= len(material.image):
            whole = frame._replace(mask=(1 << frame.size) - 1, wanted=code).without_length
            marks.append(Mark(whole, end, min(plain, 20) - rough / 4 + plain / 64 + 2 * (not dropped), weak))
    best = max(marks, key=lambda mark: mark.bits, default=None)
    return best._replace(bits=3) if best and best.weak else best
