"""Looks for a stream's sizes in the bytes before its tokens, and judges where its header begins."""

import re
from collections.abc import Container, Iterator
from itertools import product
from typing import NamedTuple

REACH = 16  # how far before the tokens a number may begin
MOST_UNEXPLAINED = 4  # the bytes after a short number that may be other fields, such as a checksum
WIDTH_BITS = {1: 5, 2: 14, 3: 15, 4: 17}  # the evidence of a number that agrees


class Number(NamedTuple):
    at: int
    width: int
    order: str  # "le" or "be"
    stored: int
    bits: float


class Field(NamedTuple):
    """A number with its meaning: `value` is the raw size, or the offset at which the stream ends.

    A packed size is counted from `origin`.
    """

    name: str
    number: Number
    value: int
    bits: float
    origin: int


def substance(data: bytes) -> int:
    """How many bytes are not like padding."""
    return len(data) - data.count(0) - data.count(255)


def numbers_before(image: bytes, body: int) -> list[Number]:
    numbers = []
    for at, width, order in product(range(max(0, body - REACH), body), WIDTH_BITS, ("le", "be")):
        gap = body - at - width
        if gap < 0 or (width == 1 and (gap or order == "be")):
            continue
        if width == 2 and substance(image[at + width : body]) > MOST_UNEXPLAINED:
            continue  # among so many places, two bytes agree by chance more often than they are a size
        stored = int.from_bytes(image[at : at + width], "little" if order == "le" else "big")
        bits: float = WIDTH_BITS[width]
        if width > 1 and stored < 256:
            bits -= 3  # its zeros are likelier than other bytes
        if width > 2 and not image[at] and not any(image[max(0, at - 2) : at]):
            bits -= 3 if width == 4 and not at % 4 else 5  # its first zeros may be padding
        bits -= 1.5 * (width == 4 and at % 4 > 0) + 2 * bool(gap) + gap / 3 + 2 * (gap > 1 and gap % 2)
        if stored > 3:
            numbers.append(Number(at, width, order, stored, bits))
    return numbers


def size_fields(numbers: list[Number]) -> Iterator[Field]:
    for number, bias in product(numbers, (0, 1)):
        yield Field("size", number, number.stored + bias, number.bits - 4 * bias, number.at)


def packed_fields(numbers: list[Number], body: int) -> Iterator[Field]:
    """A packed size may be counted from the tokens, from either end of itself, or from the start of the header."""
    for number in numbers:
        origins = {at: 3.0 if (number.at - at) % 2 == 0 else 5.0 for at in range(max(0, number.at - 8), body + 2)}
        origins |= {number.at + number.width: 1, number.at: 1, body: 0.5}
        for origin, cost in origins.items():
            yield Field("packed", number, origin + number.stored, number.bits - cost - (origin > number.at) / 8, origin)


def best_fields(sizes: list[Field], packed: list[Field]) -> tuple[float, tuple[Field, ...]]:
    """The likeliest header among fields that all agree with one end of the stream, and its evidence."""
    headers: list[tuple[float, tuple[Field, ...]]] = [(0, ()), *((each.bits, (each,)) for each in (*sizes, *packed))]
    for pair in product(sizes, packed):
        first, second = sorted(each.number for each in pair)
        gap = second.at - first.at - first.width
        if gap >= 0:
            alike = first.order == second.order, first.width == second.width, not gap, pair[1].origin == first.at
            headers.append((pair[0].bits + pair[1].bits + 3 * sum(alike) - 8, pair))
    return max(headers, key=lambda header: header[0])


def header_start(image: bytes, body: int, fields: tuple[Field, ...], targets: Container[int]) -> tuple[int, bool]:
    """Where the header begins, and whether a pointer says so. Fixed bytes before the numbers show only by hints."""
    start = min([body, *(min(each.number.at, each.origin) for each in fields)])
    for at in range(start, max(-1, start - 9), -1):
        if at in targets:
            return at, True
    before = image[max(0, start - 16) : start]
    if start <= 8 and before.strip(b"\0"):
        return 0, False
    if found := re.search(rb"(?:\0{6}|\xff{6})(?![\0\xff])(.{1,4})\Z", before, re.DOTALL):
        return start - len(found[1]), False
    if found := re.search(rb"(?:[A-Z][A-Za-z0-9]{3}|(?:LZ|lz)[ -~]{0,2}|[A-Z]{3}[\0\1\x1a ])\Z", before):
        at = start - len(found[0])
        if not at % 4 or not re.search(rb"[a-z]", found[0]):
            return at, False
    for at in range(max(0, start - 13) & -4, start - 4, 4) if fields else ():
        if re.match(rb"[A-Z]{3}[A-Z0-9]", image[at : at + 4]) and not re.search(
            rb"[ -~]{3}", image[max(0, at - 3) : at]
        ):
            return at, False  # a longer signature, which only a header with sizes is likely to have
    if any(each.number[:2] == (start, 3) for each in fields) and start % 4 == 1:
        return start - 1, False  # a type byte fills the word, as in Nintendo's formats
    return start, False


def header_text(image: bytes, start: int, body: int, fields: tuple[Field, ...]) -> str:
    items = []
    at = start
    for each in sorted(fields, key=lambda each: each.number.at):
        number = each.number
        bias = each.value - number.stored - (start if each.name == "packed" else 0)
        items.append(image[at : number.at].hex(" ").upper())
        items.append(f"{each.name}:{number.order}{number.width}" + (f"{bias:+}" if bias else ""))
        at = number.at + number.width
    return " ".join(filter(None, [*items, image[at:body].hex(" ").upper()]))
