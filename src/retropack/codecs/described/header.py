"""A described format's header: fixed bytes, skipped bytes and named numbers."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from retropack.core.buffers import Bytes
from retropack.core.errors import LimitError, OptionError, cut_short, damaged

NAMES = ("size", "packed", "flags_at", "curly_at", "square_at")
_NUMBER = re.compile(r"(\w+):(le|be)([1-4])([+-](?:0x[0-9a-f]{1,8}|[0-9]{1,9}))?", re.ASCII | re.IGNORECASE)
_BYTES = re.compile(r"(?:[0-9a-fA-F]{2}|\?\?)+")


class Number(NamedTuple):
    """Its value is what is stored, plus `bias`."""

    at: int
    width: int
    order: Literal["little", "big"]
    bias: int

    @property
    def most(self) -> int:
        return (1 << 8 * self.width) - 1 + self.bias


class Header:
    def __init__(self, text: str) -> None:
        self.size = 0
        self.fixed: dict[int, int] = {}  # the bytes that must match, by their place
        self.numbers: dict[str, Number] = {}
        for item in text.split():
            if _BYTES.fullmatch(item):
                for pair in re.findall("..", item):
                    if pair != "??":
                        self.fixed[self.size] = int(pair, 16)
                    self.size += 1
            else:
                self._add_number(item)

    def _add_number(self, item: str) -> None:
        match = _NUMBER.fullmatch(item)
        if not match:
            raise OptionError(f"header: {item!r} is not pairs of hex digits, ??, or a number such as size:le2")
        name, order, width, bias = match.groups("0")
        if name not in NAMES:
            raise OptionError(f"header: there is no number {name!r}; the names are: {', '.join(NAMES)}")
        if name in self.numbers:
            raise OptionError(f"header: {name} is there twice")
        added = int(bias, 16 if "x" in bias.lower() else 10)
        self.numbers[name] = Number(self.size, int(width), "little" if order.lower() == "le" else "big", added)
        self.size += int(width)

    @property
    def magic(self) -> bytes:
        """The fixed bytes at the very start."""
        return bytes(byte for count, (at, byte) in enumerate(self.fixed.items()) if at == count)

    def most_raw(self, limit: int) -> int:
        return max(0, min(limit, self.numbers["size"].most)) if "size" in self.numbers else limit

    def read(self, src: Bytes, offset: int) -> dict[str, int]:
        head = bytes(src[offset : offset + self.size])
        for at, byte in self.fixed.items():
            if at < len(head) and head[at] != byte:
                raise damaged(offset + at, f"the header has 0x{head[at]:02X}, not 0x{byte:02X}")
        if len(head) < self.size:
            raise cut_short(len(src), f"the {self.size}-byte header")
        values = {}
        for name, (at, width, order, bias) in self.numbers.items():
            values[name] = int.from_bytes(head[at : at + width], order) + bias
            if values[name] < (0 if name == "size" else self.size):
                raise damaged(offset + at, f"the header gives {name} as {values[name]:,}, which is too small")
        return values

    def write(self, values: Mapping[str, int]) -> bytes:
        head = bytearray(self.fixed.get(at, 0) for at in range(self.size))
        for name, number in self.numbers.items():
            value = values[name]
            if not number.bias <= value <= number.most:
                raise LimitError(
                    f"the header would give {name} as {value:,}, but holds {max(0, number.bias):,} to {number.most:,}",
                    value - number.most if value > number.most else None,
                )
            head[number.at : number.at + number.width] = (value - number.bias).to_bytes(number.width, number.order)
        return bytes(head)
