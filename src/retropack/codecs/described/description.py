"""Reads and checks a description. Every fault is an OptionError that names the key, the token and the cause."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from retropack.codecs.described.header import Header
from retropack.codecs.described.tokens import (
    END,
    FLAGS,
    LARGEST,
    SOURCES,
    Token,
    number,
    parse_token,
    refuse_unknown,
)
from retropack.core.errors import OptionError
from retropack.core.streams import Flags

VERSION = 1
KEYS = ("version", "header", "flags", "unit", "fill", "fill_size", "fill_whole", "tokens")
MOST_TOKENS = 256


class Description:
    """`fill_size` is 0 without a fill. `cursors` numbers each source's cursor, where 0 is the shared one."""

    def __init__(self, table: Mapping[str, object]) -> None:
        version = table.get("version")
        if version is None:
            raise OptionError(f"version is missing; start the description with version = {VERSION}")
        if type(version) is not int or version != VERSION:
            raise OptionError(f"version is {version!r}, and this retropack reads version {VERSION}")
        refuse_unknown(table, KEYS)
        header = table.get("header", "")
        if not isinstance(header, str):
            raise OptionError(f'header must be text such as "10 size:le3", not {header!r}')
        self.header = Header(header)
        with _within("flags"):
            self.flags = _flags(table.get("flags", {}))
        self.unit = number("unit", table.get("unit", 1), 1, 4)
        self.fill = number("fill", table.get("fill", 0), 0, 255)
        self.fill_size = min(LARGEST, number("fill_size", table.get("fill_size", LARGEST), 0, 1 << 32))
        self.fill_whole = _is_second("fill_whole", table, False, True)
        if "fill" not in table:
            if "fill_size" in table or self.fill_whole:
                raise OptionError(f"{'fill_whole' if self.fill_whole else 'fill_size'} needs the key fill")
            self.fill_size = 0
        self.tokens = _tokens(table.get("tokens"), self.unit)
        self.cursors = {source: k + 1 if source in self.header.numbers else 0 for k, source in enumerate(SOURCES)}
        self.sources = {source for token in self.tokens for source in token.sources}
        if FLAGS not in self.sources:
            self.flags = Flags()
        self.has_end = any(token.kind == END for token in self.tokens)
        self.counted = self.has_end or "size" in self.header.numbers  # the tokens never go on until the input ends
        self.all_flags = self.sources == {FLAGS}
        # Where literals are all flag bits, the spare bits of the last word cannot be told from the last tokens.
        literals = [token for token in self.tokens if "v" in token.bits]
        self.needs_size = not self.counted and all(set(token.sources) == {FLAGS} for token in literals or self.tokens)
        self.knows_its_end = self.counted or ("packed" in self.header.numbers and not self.needs_size)


def parse(text: bytes) -> Description:
    try:
        table = tomllib.loads(text.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise OptionError("the description is not UTF-8 text; save it as that") from None
    except (ValueError, RecursionError) as error:
        raise OptionError(f"the description is not valid TOML: {error}") from None
    return Description(table)


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        raise OptionError(f"{place}: {error}") from None


def _is_second(key: str, table: Mapping[str, object], default: str | bool, other: str | bool) -> bool:
    value = table.get(key, default)
    if type(value) is not type(default) or value not in (default, other):
        choices = "true or false" if other is True else f'"{default}" or "{other}"'
        raise OptionError(f"{key} must be {choices}, not {value!r}")
    return value == other


def _flags(table: object) -> Flags:
    if not isinstance(table, dict):
        raise OptionError('it must be a table, such as { bytes = 2, first = "low" }')
    refuse_unknown(table, ("bytes", "endian", "first", "refill"))
    return Flags(
        number("bytes", table.get("bytes", 1), 1, 4),
        _is_second("first", table, "high", "low"),
        _is_second("endian", table, "little", "big"),
        _is_second("refill", table, "late", "early"),
    )


def _tokens(tables: object, unit: int) -> list[Token]:
    if not isinstance(tables, list) or not 0 < len(tables) <= MOST_TOKENS:
        raise OptionError(f'tokens must be a list of 1 to {MOST_TOKENS} tables, such as {{ bits = "0 [vvvvvvvv]" }}')
    tokens = []
    for count, table in enumerate(tables, 1):
        bits = table.get("bits") if isinstance(table, dict) else None
        with _within(f'token {count} ("{" ".join(bits.split())}")' if isinstance(bits, str) else f"token {count}"):
            tokens.append(parse_token(table, unit))
    return tokens
