"""Writes a reading as a description, and says what the stream left open.

A careful description keeps the encoder to what was seen. The top bits of a field that never changed are written as
fixed bits. The least and the greatest values of a field, which formats like to give another meaning, are ruled out
unless they were seen: a token with a distance of 0 comes first and takes their bits.
"""

import textwrap
from collections.abc import Iterator

from retropack.codecs.described.tokens import DISTANCE, POSITION, VALUE
from retropack.identifying.bounds import Reading
from retropack.identifying.headers import substance
from retropack.identifying.operands import Operand, field
from retropack.identifying.shapes import LITERAL, NO_FLAGS, RUN, Shape
from retropack.identifying.walking import Material

MOST_TABLE_BITS = 4  # a length this narrow may index a table, whose last entries grow faster than the first


class Writing:
    """`text` is the description, and `notes` say what is undetermined."""

    def __init__(self, reading: Reading, header: str, careful: bool) -> None:
        self.reading = reading
        self.careful = careful
        self.notes: list[str] = []
        self.codes: dict[int, set[int]] = {}
        for step in reading.steps:
            self.codes.setdefault(step.shape, set()).add(step.code)
        lines = ["version = 1", *([f'header = "{header}"'] if header else []), *self._settings()]
        tokens = [_line(reading.mark.shape, _fixed(reading.mark.shape), "end = true")] if reading.mark else []
        for number in sorted(self.codes):
            tokens += self._tokens(number)
        if not reading.operands:
            self.notes.append("The stream has no copies, so nothing is known of them; try a dump with more repeats.")
        self._lines = [*lines, "tokens = [", *tokens, "]", ""]

    @property
    def text(self) -> str:
        comments = [line for note in self.notes for line in textwrap.wrap(note, 116)]
        return "\n".join([*(f"# {line}" for line in ["Found by retropack identify.", *comments]), *self._lines])

    def _settings(self) -> Iterator[str]:
        guess, fill = self.reading.guess, self.reading.fill
        flags = guess.flags
        keys = [f"bytes = {flags.size}"] * (flags.size > 1) + ['endian = "big"'] * flags.big_endian
        keys += ['first = "low"'] * flags.low_first + ['refill = "early"'] * flags.early
        if keys and guess.style != NO_FLAGS:
            yield f"flags = {{ {', '.join(keys)} }}"
        if guess.unit > 1:
            yield f"unit = {guess.unit}"
        if fill:
            yield f"fill = {fill.byte}"
            yield from ["fill_whole = true"] * fill.whole
            yield from [f"fill_size = {-(-fill.reach // guess.unit)}"] * self.careful
            self.notes.append(
                f"Copies reached {fill.reach:,} bytes before the output; there may be more fill than that."
            )
        elif any(operand.kind == POSITION for operand in self.reading.operands.values()):
            self.notes.append("No copy read the ring before it was written, so what it is filled with is unknown.")

    def _tokens(self, number: int) -> list[str]:
        """The token of one shape, after those that rule out some of its codes."""
        shape, unit = self.reading.guess.shapes[number], self.reading.guess.unit
        letters = _fixed(shape)
        if shape.kind == LITERAL:
            return [_line(shape, letters | dict.fromkeys(range(8 * unit), "v"))]
        codes = self.codes[number]
        operand = self.reading.operands.get(number, Operand(VALUE, (), 1, 0))
        length_bits = shape.length_bits
        spare = [bit for bit in range(shape.size) if shape.operand_mask >> bit & 1 and bit not in operand.bits]
        while not self.careful and shape.sign > 0 and length_bits and length_bits[0] + 1 in spare:
            if any(code >> length_bits[0] + 1 & 1 for code in codes):
                break
            length_bits = (length_bits[0] + 1, *length_bits)
        for bit in spare:
            seen = {code >> bit & 1 for code in codes}
            letters[bit] = str(min(seen)) if len(seen) == 1 else "x"
        lengths = {field(code, length_bits) for code in codes}
        length = _Field("l", length_bits, shape.sign, shape.base, lengths, self.careful)
        keys = [f"length = {length.formula}"]
        fields = [length]
        remarks = [f"lengths {length.seen}"]
        if operand.kind == VALUE:
            letters |= dict.fromkeys(operand.bits, "v")
            keys += [] if operand.bits or shape.kind == RUN else [f"value = {operand.base}"]
        else:
            fields.append(self._operand_field(operand))
            keys.append(f"{'position' if operand.kind == POSITION else 'distance'} = {fields[1].formula}")
            remarks += [f"distances {fields[1].seen}"] if operand.kind == DISTANCE else []
        for each in fields:
            letters |= each.letters
        lines = []
        unseen = [(each, part) for each in fields for part in each.unseen_ends if self._may_differ(number, each, part)]
        for each, part in unseen if self.careful else ():
            fixed = {bit: letter if letter in "01" else "x" for bit, letter in letters.items()}
            lines.append(_line(shape, fixed | part, "distance = 0") + f" # not seen, so no {each.name} is written so")
        line = _line(shape, letters, *keys, each=unit * (shape.kind == RUN))
        if unseen or any(each.narrowed for each in fields) or set(spare) - set(length_bits):
            pattern = line.split('"')[1]
            self.notes.append(f'The token "{pattern}" was seen only with {" and ".join(remarks)}.')
        return [*lines, line]

    def _operand_field(self, operand: Operand) -> "_Field":
        """What was seen of it counts for all shapes that have the same formula."""
        values = {
            field(code, other.bits)
            for number, other in self.reading.operands.items()
            if other.formula == operand.formula
            for code in self.codes.get(number, ())
        }
        base = operand.base
        if operand.kind == POSITION:
            ring = 1 << len(operand.bits)
            base = (base - self.reading.first // self.reading.guess.unit) % ring
            base -= ring * (base > 1)  # so that it reads as the place where writing starts
        return _Field("d", operand.bits, operand.sign, base, values, self.careful and operand.kind == DISTANCE)

    def _may_differ(self, number: int, each: "_Field", part: dict[int, str]) -> bool:
        """Whether the codes with an unseen value might be something else, and no earlier token takes them."""
        reading = self.reading
        shape = reading.guess.shapes[number]
        mask = shape.mask | sum(1 << bit for bit in part)
        wanted = shape.wanted | sum(int(letter) << bit for bit, letter in part.items())
        for earlier in (reading.guess.shapes[k] for k in self.codes if k < number):
            more = earlier.size - shape.size
            if more >= 0 and (earlier.mask, earlier.wanted) == (mask << more, wanted << more):
                return False
        if each.letter == "l":
            return True
        # A distance field of zero is a common end mark, and some machines cannot copy from the byte just written.
        value = field(wanted, each.bits)
        in_mark = reading.mark and reading.mark.shape.size >= shape.size - min(part)
        if (
            in_mark
            and reading.mark
            and (reading.mark.shape.wanted << shape.size >> reading.mark.shape.size) & mask == wanted
        ):
            return True
        is_ring = reading.operands[number].kind == POSITION
        return (not value and not reading.mark) or (not is_ring and each.base + each.sign * value == 1)


def open_ends(material: Material, reading: Reading, offset: int, pointed: bool) -> Iterator[str]:
    """Sentences on what is not certain about where a stream starts and ends."""
    if offset + sum(each.number.width for each in reading.fields) < reading.body:
        yield "The header's other bytes are written as they are here; other streams may differ."
    if not pointed and offset:
        yield "Fixed bytes before the stream, such as a type byte, cannot be told from other data."
    if not pointed and not reading.fields and substance(material.image[offset : offset + 16]) <= 2:
        yield "The stream's first bytes look like padding, so it may start later; check with a read breakpoint."
    if not reading.fields and not reading.mark:
        yield "Nothing was found that says where the stream ends; the game may keep its size elsewhere."
    if not any(each.name == "size" for each in reading.fields):
        dump = material.dump
        for name, edge, is_fixed in (
            ("starts", reading.first, pointed or reading.fields),
            ("ends", reading.first + reading.size, reading.mark and not reading.mark.weak),
        ):
            if not is_fixed and 0 < edge < len(dump) and dump[edge - 1] == dump[edge]:
                yield f"The data {name} amid a run of one byte, so it may be shorter or longer; cut the dump to it."


class _Field:
    """A length or an operand, as the letters of its bits and a formula. If `narrow`, constant top bits are fixed."""

    def __init__(
        self, letter: str, bits: tuple[int, ...], sign: int, base: int, values: set[int], narrow: bool
    ) -> None:
        self.letter = letter
        self.name = "length" if letter == "l" else "distance"
        self.sign = sign
        low, high = min(values), max(values)
        ends = sorted((base + sign * low, base + sign * high))
        self.seen = f"from {ends[0]:,} to {ends[1]:,}" if low < high else f"of {ends[0]:,}"
        self.narrowed = (low ^ high).bit_length() < len(bits)
        width = (low ^ high).bit_length() if narrow else len(bits)
        top = low >> width << width
        self.letters = {bit: str(top >> k & 1) for k, bit in enumerate(reversed(bits))}
        self.bits = bits[len(bits) - width :]
        self.base = base + sign * top
        turn = next((k for k in range(1, width) if self.bits[k] > self.bits[k - 1]), 0)
        self.letters |= {bit: letter.upper() if k < turn else letter for k, bit in enumerate(self.bits)}
        self.unseen_ends: list[dict[int, str]] = []
        if width and not top and low and (letter == "d" or base > 0 or sign < 0):
            both = letter == "l" and low > 1  # 1 may be special too
            self.unseen_ends.append(dict.fromkeys(self.bits[: width - both], "0"))
        if letter == "l" and len(bits) <= MOST_TABLE_BITS:
            digits = f"{high - top:0{width}b}"
            above = (digits[:k] + "1" for k in range(width) if digits[k] == "0")
            self.unseen_ends += [dict(zip(self.bits, start, strict=False)) for start in above]
        elif width and high < top + (1 << width) - 1 == (1 << len(bits)) - 1:
            self.unseen_ends.append(dict.fromkeys(self.bits, "1"))

    @property
    def formula(self) -> str:
        if not self.bits:
            return str(self.base)
        if self.sign < 0:
            return f'"{self.base} - {self.letter}"'
        return f'"{self.letter} {"+" if self.base > 0 else "-"} {abs(self.base)}"' if self.base else f'"{self.letter}"'


def _fixed(shape: Shape) -> dict[int, str]:
    return {bit: str(shape.wanted >> bit & 1) for bit in range(shape.size) if shape.mask >> bit & 1}


def _line(shape: Shape, letters: dict[int, str], *keys: str, each: int = 0) -> str:
    bits = "".join(letters[bit] for bit in reversed(range(shape.size)))
    stop = shape.size - shape.after
    groups = [bits[: shape.before], *(f"[{bits[at : at + 8]}]" for at in range(shape.before, stop, 8)), bits[stop:]]
    groups.append(f"[{'v' * 8 * each}]*" if each else "")
    pattern = " ".join(filter(None, groups))
    return "  { " + ", ".join([f'bits = "{pattern}"', *keys]) + " },"
