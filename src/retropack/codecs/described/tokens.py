"""One token of a description: its pattern of bits, and what it gives. Formulas are parsed, never run."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from retropack.core.errors import OptionError

# What a token gives.
END, VALUE, RUN, DISTANCE, POSITION = range(5)
# Where a bit comes from. Placed sources are written in this order.
SOURCES = FLAGS, CURLY, SQUARE = ("flags_at", "curly_at", "square_at")

KEYS = ("bits", "end", "distance", "position", "length", "value")
MOST_BITS = 64  # a token's bits are gathered in one machine word
WIDEST_FIELD = 24
FLAG_STEP = 16  # the most flag bits that are read or written at once
LARGEST = 1 << 25  # in a formula; twice the largest output

_FORMULA = re.compile(
    r"(?:(?P<start>{0})-)?(?P<field>[a-zA-Z])(?P<bias>[+-]{0})?".format("(?:0x[0-9a-fA-F]{1,8}|[0-9]{1,9})")
)


class Formula(NamedTuple):
    """table[field] if there is a table, or else base + sign * field."""

    base: int
    sign: int = 0
    table: tuple[int, ...] = ()

    @property
    def varies(self) -> bool:
        return bool(self.sign or self.table)

    def __call__(self, field: int) -> int:
        return self.table[field] if self.table else self.base + self.sign * field

    def most(self, width: int) -> int:
        return max(self(0), self((1 << width) - 1), *self.table)


class Token(NamedTuple):
    """`bits` has a character for each bit, and `sources` says where each comes from.

    `operand` is the distance, position or value. A RUN's last `each` bits are read once for each literal.
    """

    kind: int
    bits: str
    sources: tuple[str, ...]
    length: Formula
    operand: Formula
    each: int = 0

    @property
    def head(self) -> int:
        """How many bits are read just once."""
        return len(self.bits) - self.each

    @property
    def length_bits(self) -> list[int]:
        return places(self.bits, "l") if self.length.varies else []

    @property
    def operand_bits(self) -> list[int]:
        return places(self.bits, "d" if self.kind >= DISTANCE else "v") if self.operand.varies else []

    @property
    def ring(self) -> int:
        return 1 << len(places(self.bits, "d")) if self.kind == POSITION else 0

    @property
    def farthest(self) -> int:
        """The greatest distance that its bits can hold."""
        return self.ring or self.operand.most(len(self.operand_bits))

    @property
    def longest(self) -> int:
        return self.length.most(len(self.length_bits))

    def steps(self, cut: int, stop: int) -> list[tuple[int, int]]:
        """The first `stop` bits as spans that are handled at once: a byte, or flags that lie on one side of `cut`."""
        spans = []
        for (source, _), group in groupby(
            range(stop), lambda at: (self.sources[at], self.sources[at] == FLAGS and at < cut)
        ):
            first, *rest = group
            end = first + len(rest) + 1
            step = FLAG_STEP if source == FLAGS else 8
            spans += [(at, min(end, at + step)) for at in range(first, end, step)]
        return spans


def places(bits: str, field: str) -> list[int]:
    """Where a field's bits are in a pattern, the highest first."""
    return [at for letter in (field.upper(), field) for at, bit in enumerate(bits) if bit == letter]


def pieces(field: list[int], size: int) -> list[tuple[int, int]]:
    """A field as (shift, width) within a number of `size` bits, the highest piece first."""
    found: list[tuple[int, int]] = []
    for at in field:
        shift = size - 1 - at
        found.append((shift, found.pop()[1] + 1 if found and found[-1][0] == shift + 1 else 1))
    return found


def parse_token(table: object, unit: int) -> Token:
    if not isinstance(table, dict):
        raise OptionError('it must be a table, such as { bits = "0 [vvvvvvvv]" }')
    refuse_unknown(table, KEYS)
    if not isinstance(table.get("bits"), str):
        raise OptionError('bits must be given, as text such as "0 [vvvvvvvv]"')
    bits, sources, each = _pattern(table["bits"], unit)
    if type(table.get("end", False)) is not bool:
        raise OptionError("end must be true or false")
    given = [key for key in ("end", "distance", "position", "value") if table.get(key, False) is not False]
    if len(given := given + ["a group with *"] * bool(each)) > 1:
        raise OptionError(f"it has both {given[0]} and {given[1]}, and can have only one")
    length = _formula("length", table.get("length", 1), bits, "l")
    if length == Formula(0) and len(bits) == each:
        raise OptionError("bits: the token takes no bits")
    if table.get("end"):
        return Token(END, bits, sources, Formula(0), Formula(0))
    for kind, key in ((DISTANCE, "distance"), (POSITION, "position")):
        if key in table:
            if kind == POSITION and not places(bits, "d"):
                raise OptionError("position: bits has no d, so the ring has no size")
            return Token(kind, bits, sources, length, _formula(key, table[key], bits, "d"))
    if "value" in table:
        return Token(VALUE, bits, sources, length, Formula(number("value", table["value"], 0, 256**unit - 1)))
    if "v" not in bits and length != Formula(0):
        raise OptionError("it gives nothing: bits has no v, and there is no distance, position, value or end")
    return Token(RUN if each else VALUE, bits, sources, length, Formula(0, 1), each)


def refuse_unknown(table: Mapping[str, object], keys: tuple[str, ...]) -> None:
    if unknown := table.keys() - keys:
        raise OptionError(f"there is no key {min(unknown)!r}; the keys are: {', '.join(keys)}")


def number(key: str, value: object, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        raise OptionError(f"{key} must be a whole number from {least:,} to {most:,}, not {value!r}")
    return value


def _pattern(text: str, unit: int) -> tuple[str, tuple[str, ...], int]:
    text = "".join(text.split())
    bits = ""
    sources: list[str] = []
    group = ""
    for square, curly, bare, stray in re.findall(
        r"(\[[^][{}]*\])|(\{[^][{}]*\})|([^][{}]+)|(.)", text.removesuffix("*")
    ):
        if stray:
            raise OptionError(f"bits: a {stray} has no partner, or lies inside other brackets")
        group = bare or (square or curly)[1:-1]
        if wrong := group.strip("01xldvLD"):
            place = "may only be last" if wrong[0] == "*" else "is none of 0, 1, x, l, d, v, L and D"
            raise OptionError(f"bits: {wrong[0]!r} {place}")
        if not bare and len(group) % 8:
            raise OptionError(f"bits: {square or curly} has {len(group)} bits, and brackets hold whole bytes")
        bits += group
        sources += [FLAGS if bare else SQUARE if square else CURLY] * len(group)
    if not bits:
        raise OptionError("bits: the token takes no bits")
    if len(bits) > MOST_BITS:
        raise OptionError(f"bits: there are {len(bits)}, and a token may have {MOST_BITS}")
    for field, most in (("l", WIDEST_FIELD), ("d", WIDEST_FIELD), ("v", 8 * unit)):
        if (width := len(places(bits, field))) > most:
            why = f", since unit is {unit}" if field == "v" else ""
            raise OptionError(f"bits: the field {field} has {width} bits, and may have {most}{why}")
    each = len(group) - len(group.rstrip("v")) if text.endswith("*") else 0
    if text.endswith("*") and (not each or each != bits.count("v") or (sources[-1] != FLAGS and each % 8)):
        raise OptionError("bits: * must follow a group that has all the v and nothing else, as in [vvvvvvvv]*")
    return bits, tuple(sources), each


def _formula(key: str, value: object, bits: str, field: str) -> Formula:
    width = len(places(bits, field))
    if isinstance(value, list):
        if len(value) != 1 << width:
            raise OptionError(
                f"{key}: the list has {len(value)} entries, and {width} bits of {field} need {1 << width}"
            )
        return Formula(0, 0, tuple(number(f"{key}: each entry", entry, 0, LARGEST) for entry in value))
    if not isinstance(value, str):
        return Formula(number(key, value, 0, LARGEST))
    match = _FORMULA.fullmatch(re.sub(r"\s*([+-])\s*", r"\1", value.strip()))
    if not match or match["field"] != field or (match["start"] and match["bias"]):
        forms = f'"{field}", "{field} + N", "{field} - N" or "N - {field}"'
        raise OptionError(f"{key}: {value!r} is not one of {forms}; a number or a list goes without quotes")
    if not width:
        raise OptionError(f"{key}: {value!r} needs the field {field}, and bits has none")
    digits = match["start"] or match["bias"] or "0"
    base = number(f"{key}: N", int(digits, 16 if "x" in digits else 10), -LARGEST, LARGEST)
    return Formula(base, -1 if match["start"] else 1)
