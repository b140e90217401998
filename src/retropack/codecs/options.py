"""A format's options: how they are declared, and how what the user gives is checked."""

from collections.abc import Mapping
from typing import NamedTuple, SupportsIndex, TypeAlias

from retropack.core.buffers import Buffer, as_view
from retropack.core.errors import OptionError
from retropack.core.numbers import as_integer

Value: TypeAlias = bool | SupportsIndex | str | Buffer | None
Options: TypeAlias = Mapping[str, Value]


class Option(NamedTuple):
    """A keyword of the library and a flag of the command line. `uses` holds "read", "write" or "info"."""

    name: str
    type: type
    default: bool | int | str | None
    uses: tuple[str, ...]
    help: str
    choices: tuple[int | str, ...] | range = ()


def checked(option: Option, value: Value) -> Value:
    """The value in the form that the format's code expects."""
    if value is None and option.default is None:
        return None
    if option.type is bytes:
        return as_view(value, option.name)
    plain = as_integer(value) if option.type is int else value
    if type(plain) is option.type and (not option.choices or plain in option.choices):
        return plain
    if isinstance(option.choices, range):
        wanted = f"{option.choices[0]:,} to {option.choices[-1]:,}"
    else:
        wanted = " or ".join(map(repr, option.choices or (True, False)))
    raise OptionError.naming(lambda spell: f"{spell(option.name)} must be {wanted}, not {value!r}")


def flags_for(options: Options) -> list[str]:
    """Options as the command line spells them."""
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        words += [f"--{flag}"] if value is True else [f"--no-{flag}"] if value is False else [f"--{flag}", str(value)]
    return words
