"""The calls that work on one stream of any format."""

import warnings
from collections.abc import Callable
from mmap import mmap
from typing import Any

from retropack.codecs import AUTO, CODECS, named, recognise
from retropack.codecs.codec import Codec, Format, Stream, as_view
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, Error, HardwareWarning, OptionError, too_large
from retropack.core.trace import Trace


def formats() -> tuple[Format, ...]:
    """Every format, with its limit, goals and options."""
    return tuple(codec.format for codec in CODECS.values())


def compress(data: Any, format: str, goal: str = "smallest", **options: Any) -> bytes:
    """Pack any buffer. Issues a HardwareWarning if the original machine would not reproduce all of it."""
    packed, caution = pack(data, format, goal, options)
    if caution:
        warnings.warn(caution, HardwareWarning, stacklevel=2)
    return packed


def decompress(data: Any, format: str | None = None, offset: int = 0, **options: Any) -> bytes:
    """The raw bytes of the stream at `offset`. The format may be left out where a header names it."""
    src, codec = _locate(data, format, offset)
    return _decode(codec, src, offset, None, options)[0]


def read(data: Any, format: str | None = None, offset: int = 0, **options: Any) -> Stream:
    """Like decompress, with the packed size, the format and any warnings."""
    src, codec = _locate(data, format, offset)
    raw, end, notes = _decode(codec, src, offset, None, options)
    return Stream(raw, end - offset, codec.name, notes)


def info(
    data: Any, format: str | None = None, offset: int = 0, *, tokens: bool = False, **options: Any
) -> dict[str, Any]:
    """Sizes, warnings and the cost on the original machine, as `retropack info --json` prints them."""
    listing: list[dict[str, int | str]] = []
    facts = inspect(data, format, offset, options, listing.append if tokens else None)
    return {**facts, "tokens": listing} if tokens else facts


def inspect(
    data: Any,
    format: str | None,
    offset: int,
    options: dict[str, Any],
    listener: Callable[[dict[str, int | str]], object] | None,
) -> dict[str, Any]:
    src, codec = _locate(data, format, offset)
    trace = Trace(listener)
    reading = {name: value for name, value in options.items() if name not in codec.defaults["info"]}
    raw, end, notes = _decode(codec, src, offset, trace, reading)
    facts: dict[str, Any] = {"format": codec.name, "offset": offset, "packed_size": end - offset, "size": len(raw)}
    if codec.describe:
        settled = codec.settle("read", reading) | codec.settle("info", codec.only("info", options))
        facts |= codec.describe(src, offset, Stream(raw, end - offset, codec.name, notes), trace, **settled)
    more = facts.pop("warnings", [])
    return {**facts, "warnings": [*notes, *more]}


def pack(data: Any, format: str, goal: str, options: dict[str, Any]) -> tuple[bytes, str | None]:
    """The stream and its caution, if any: for callers on threads, where `warnings` cannot be caught."""
    codec = named(format)
    try:
        raw = _as_bytes(data)
        if goal not in codec.format.goals:
            raise OptionError(f"the goal must be {' or '.join(map(repr, codec.format.goals))}, not {goal!r}")
        settled = codec.settle("write", options)
        if len(raw) > codec.format.max_size:
            raise too_large("the input", len(raw), codec.format.max_size)
        packed = codec.encode(raw, goal, **settled)
        caution = codec.caution(raw, packed, **settled) if codec.caution else None
        return packed, caution and f"{format}: {caution}"
    except Error as error:
        _claim(error, format)
        raise


def pack_checked(data: Bytes, format: str, goal: str, options: dict[str, Any]) -> tuple[bytes, Stream]:
    """Pack, unpack again and compare. The Stream is what was read back, with the caution among its warnings."""
    packed, caution = pack(data, format, goal, options)
    stream = read(packed, format, **named(format).only("read", options))
    if stream.data != data:
        raise Error(f"{format}: the packed stream does not unpack to the input; this is a bug in retropack")
    return packed, stream._replace(warnings=(*stream.warnings, caution)) if caution else stream


def _locate(data: Any, format: str | None, offset: int) -> tuple[Bytes, Codec]:
    src = _as_bytes(data)
    if not isinstance(offset, int) or offset < 0:
        raise OptionError(f"the offset must be a whole number from 0 up, not {offset!r}")
    if offset > len(src):
        advice = "; a place as the console sees it is an address" if offset >= 0x800000 else ""
        raise DataError(f"offset 0x{offset:X} is past the end of the input, at 0x{len(src):X}{advice}", offset)
    return src, recognise(src, offset) if format is None or format == AUTO else named(format)


def _decode(
    codec: Codec, src: Bytes, offset: int, trace: Trace | None, options: dict[str, Any]
) -> tuple[bytes, int, tuple[str, ...]]:
    try:
        return codec.decode(src, offset, trace, **codec.settle("read", options))
    except Error as error:
        _claim(error, codec.name)
        raise


def _as_bytes(data: Any) -> Any:
    """An mmap cannot be closed while a view of it lives, as one would in the traceback of an error."""
    return data if type(data) in (bytes, bytearray, mmap) else as_view(data)


def _claim(error: Error, format: str) -> None:
    """Name the format, and drop the views that the finished frames hold."""
    import traceback

    error.format = format
    traceback.clear_frames(error.__traceback__)
