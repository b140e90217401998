"""Turns the manifest's TOML tables into records and back. A record's fields say which keys there are."""

import difflib
import typing
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

import tomli_w

from retropack.core.errors import DataError

Record = TypeVar("Record", bound=tuple[object, ...])

WANTED = {
    int: "a whole number",
    bool: "true or false",
    str: "text in quotes",
    list: "a list of tables",
    dict: "a table",
}


def to_record(kind: type[Record], table: object, where: str) -> Record:
    if not isinstance(table, dict):
        raise DataError(f"{where}: it must be a table, not {table!r}")
    hints = kind.__annotations__
    check_keys(table, *_keys_of(kind), where)
    return kind(**{key: _to_field(hints[key], value, f"{where}, {key}") for key, value in table.items()})


def check_keys(
    table: Mapping[str, object], types: Mapping[str, tuple[type, ...]], required: list[str], where: str
) -> None:
    for key, value in table.items():
        if key not in types:
            close = difflib.get_close_matches(key.lower(), types, 1)
            advice = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(types)}"
            raise DataError(f"{where}: there is no key {key!r}; {advice}")
        if type(value) not in types[key] or (isinstance(value, int) and not 0 <= value < 1 << 32):
            raise DataError(f"{where}: {key} must be {WANTED[types[key][0]]}, not {value!r}")
    for key in required:
        if key not in table:
            raise DataError(f"{where}: the key {key!r} is missing")


def to_table(record: Any) -> object:
    """The reverse of `to_record`, for a record without options."""
    if hasattr(record, "_asdict"):
        return {key: to_table(value) for key, value in record._asdict().items() if not _is_default(record, key)}
    return [to_table(each) for each in record] if isinstance(record, tuple) else record


def lines_of(record: Any, always: tuple[str, ...] = ()) -> Iterator[str]:
    """`key = value` for each field that differs from its default. Offsets are written in hex."""
    for key, value in record._asdict().items():
        if key in always or not _is_default(record, key):
            in_hex = key == "offset" or (key.endswith("start") and hasattr(record, "offset"))
            yield f"{key} = 0x{value:X}" if in_hex else f"{key} = {_spelt(value)}"


def _is_default(record: Any, key: str) -> bool:
    return key in record._field_defaults and getattr(record, key) == record._field_defaults[key]


def _spelt(value: Any) -> str:
    if hasattr(value, "_asdict"):
        return "{ " + ", ".join(lines_of(value)) + " }"
    if isinstance(value, tuple) and all(hasattr(each, "_asdict") for each in value):
        return "[" + ", ".join(map(_spelt, value)) + "]"
    if isinstance(value, tuple):
        return "{ " + ", ".join(tomli_w.dumps({key: each}).strip() for key, each in value) + " }"
    return tomli_w.dumps({"key": value}).removeprefix("key = ").strip()


@cache
def _keys_of(kind: Any) -> tuple[dict[str, tuple[type, ...]], list[str]]:
    """The types that each key of a record takes, and the keys that are required."""
    hints = kind.__annotations__
    required = [key for key in hints if key not in kind._field_defaults]
    return {key: _toml_types(hint) for key, hint in hints.items()}, required


def _inner_record(hint: object) -> Any:
    return next((kind for kind in typing.get_args(hint) if hasattr(kind, "_fields")), None)


def _toml_types(hint: Any) -> tuple[type, ...]:
    """A tuple of records is a list of tables; one record, or a tuple of pairs, is a table."""
    if typing.get_origin(hint) is tuple:
        return (list,) if _inner_record(hint) else (dict,)
    return (dict,) if _inner_record(hint) else typing.get_args(hint) or (hint,)


def _to_field(hint: object, value: object, where: str) -> object:
    if not isinstance(value, list | dict):
        return value
    inner = _inner_record(hint)
    if isinstance(value, list):
        return tuple(to_record(inner, each, where) for each in value)
    if inner:
        return to_record(inner, value, where)
    for key, each in value.items():
        if not isinstance(each, bool | int | str):
            raise DataError(f"{where}: {key} must be a number, true, false or text in quotes, not {each!r}")
    return tuple(value.items())
