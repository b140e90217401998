"""How a format declares itself: its limits, its options and its two directions."""

import importlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from retropack.core.errors import OptionError

GOALS = ("smallest", "fast", "original")

# The raw bytes, the offset just past the stream, and warnings.
Decoded: TypeAlias = tuple[bytes, int, tuple[str, ...]]


class Stream(NamedTuple):
    """One unpacked stream. `packed_size` is what the decoder consumed, without trailing alignment."""

    data: bytes
    packed_size: int
    format: str
    warnings: tuple[str, ...] = ()


class Option(NamedTuple):
    """A keyword of the library and a flag of the command line. `uses` holds "read", "write" or "info"."""

    name: str
    type: type
    default: Any
    uses: tuple[str, ...]
    help: str
    choices: tuple[Any, ...] | range = ()


class Format(NamedTuple):
    """What users may know of a format. `max_size` is the most raw bytes that one stream holds."""

    name: str
    summary: str
    max_size: int
    goals: tuple[str, ...] = ("smallest", "fast")
    options: tuple[Option, ...] = ()


class Codec:
    """A format with its code. Each function gets the options of its use as keywords.

    decode(src, offset, trace) -> Decoded
    encode(raw, goal) -> bytes
    describe(src, offset, stream, trace) -> the format's own facts for `info`; gets "read" and "info" options
    caution(raw, packed) -> what the machine will get wrong about the stream, or None
    """

    def __init__(
        self,
        format: Format,
        *,
        suffix: str,
        decode: Callable[..., Decoded],
        encode: Callable[..., bytes],
        describe: Callable[..., dict[str, Any]] | None = None,
        caution: Callable[..., str | None] | None = None,
        type_bytes: tuple[int, ...] = (),
    ) -> None:
        self.format = format
        self.name = format.name
        self.suffix = suffix
        self.decode = decode
        self.encode = encode
        self.describe = describe
        self.caution = caution
        self.type_bytes = type_bytes  # first bytes of a header that name this format
        self.defaults = {
            use: {option.name: option.default for option in format.options if use in option.uses}
            for use in ("read", "write", "info")
        }

    def settle(self, use: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check the options given for one use, and fill in the defaults."""
        settled = self.defaults[use]
        if given:
            settled = settled.copy()
            for option in self.format.options:
                if option.name in given and option.name in settled:
                    settled[option.name] = _checked(option, given[option.name])
            for name in given.keys() - settled.keys():
                doing = "packing" if use == "write" else "unpacking"
                known = ", ".join(settled) or "none"
                raise OptionError(f"{name} is no option for {doing}; the options are: {known}")
        return settled

    def only(self, use: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the given options that belong to one use."""
        return {name: value for name, value in given.items() if name in self.defaults[use]}


def deferred(module: str, name: str) -> Callable[..., Any]:
    """A function of `codecs.MODULE`, imported at its first call. Loading every kernel would slow each start-up."""
    function = None

    def call(*args: Any, **options: Any) -> Any:
        nonlocal function
        function = function or getattr(importlib.import_module(f"{__package__}.{module}"), name)
        return function(*args, **options)

    return call


def as_view(data: Any, what: str = "the input") -> memoryview:
    """Any buffer as bytes in a row, without a copy unless it has gaps."""
    try:
        view = memoryview(data)
    except TypeError:
        raise OptionError(f"{what} must be bytes or another buffer, not {type(data).__name__}") from None
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())


def _checked(option: Option, value: Any) -> Any:
    if value is None and option.default is None:
        return None
    if option.type is bytes:
        return as_view(value, option.name)
    if type(value) is option.type and (not option.choices or value in option.choices):
        return value
    if isinstance(option.choices, range):
        wanted = f"{option.choices[0]:,} to {option.choices[-1]:,}"
    else:
        wanted = " or ".join(map(repr, option.choices or (True, False)))
    raise OptionError(f"{option.name} must be {wanted}, not {value!r}")
