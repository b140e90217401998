"""The calls that work on one stream of any format."""

import warnings
from mmap import mmap
from typing import SupportsIndex, cast

from retropack.codecs import CODECS, named, reader_of
from retropack.codecs.codec import Codec, Decoded, Facts, Format, Stream
from retropack.codecs.options import Options, Value
from retropack.core.buffers import Buffer, Bytes, as_view
from retropack.core.errors import DataError, Error, HardwareWarning, OptionError, too_large
from retropack.core.numbers import whole
from retropack.core.trace import Listener, Token, Trace


def formats() -> tuple[Format, ...]:
    """Every format, with its limit, goals and options."""
    return tuple(codec.format for codec in CODECS.values())


def compress(data: Buffer, format: str, goal: str = "smallest", **options: Value) -> bytes:
    """Pack any buffer. Issues a HardwareWarning if the original machine would not reproduce all of it."""
    packed, caution = pack(data, format, goal, options)
    if caution:
        warnings.warn(caution, HardwareWarning, stacklevel=2)
    return packed


def decompress(data: Buffer, format: str | None = None, offset: SupportsIndex = 0, **options: Value) -> bytes:
    """The raw bytes of the stream at `offset`. The format may be left out where a header names it."""
    src, offset, codec = locate(data, format, offset)
    return _decode(codec, src, offset, None, options)[0]


def read(data: Buffer, format: str | None = None, offset: SupportsIndex = 0, **options: Value) -> Stream:
    """Like decompress, with the packed size, the format and any warnings."""
    return read_with(data, format, offset, options)


def read_with(data: Buffer, format: str | None, offset: SupportsIndex, options: Options) -> Stream:
    src, offset, codec = locate(data, format, offset)
    raw, end, notes = _decode(codec, src, offset, None, options)
    return Stream(raw, end - offset, codec.name, notes)


def info(
    data: Buffer, format: str | None = None, offset: SupportsIndex = 0, *, tokens: bool = False, **options: Value
) -> Facts:
    """Sizes, warnings and the cost on the original machine, as `retropack info --json` prints them."""
    from retropack.codecs.matching import original_facts  # which builds on this module

    listing: list[Token] = []
    facts = inspect(data, format, offset, options, listing.append if tokens else None)
    facts |= original_facts(data, facts, options)
    return {**facts, "tokens": listing} if tokens else facts


def inspect(
    data: Buffer, format: str | None, offset: SupportsIndex, options: Options, listener: Listener | None
) -> Facts:
    src, offset, codec = locate(data, format, offset)
    trace = Trace(listener)
    reading = {name: value for name, value in options.items() if name not in codec.defaults["info"]}
    raw, end, notes = _decode(codec, src, offset, trace, reading)
    facts: Facts = {"format": codec.name, "offset": offset, "packed_size": end - offset, "size": len(raw)}
    if codec.describe:
        settled = codec.settle("read", reading) | codec.settle("info", codec.only("info", options))
        facts |= codec.describe(src, offset, Stream(raw, end - offset, codec.name, notes), trace, **settled)
    more = facts.pop("warnings", [])
    return {**facts, "warnings": [*notes, *more]}


def pack(data: Buffer, format: str, goal: str, options: Options) -> tuple[bytes, str | None]:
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


def pack_checked(data: Bytes, format: str, goal: str, options: Options) -> tuple[bytes, Stream]:
    """Pack, unpack again and compare. The Stream is what was read back, with the caution among its warnings."""
    packed, caution = pack(data, format, goal, options)
    codec = named(format)
    stream = read_with(packed, format, 0, {**codec.extent(len(data), len(packed)), **codec.only("read", options)})
    if stream.data != data:
        raise Error(f"{format}: the packed stream does not unpack to the input; this is a bug in retropack")
    return packed, stream._replace(warnings=(*stream.warnings, caution)) if caution else stream


def locate(data: Buffer, format: str | None, offset: SupportsIndex) -> tuple[Bytes, int, Codec]:
    src = _as_bytes(data)
    if type(offset) is not int or offset < 0:
        offset = whole("offset", offset)
    if offset > len(src):
        advice = "; a place as the console sees it is an address" if offset >= 0x800000 else ""
        raise DataError(f"offset 0x{offset:X} is past the end of the input, at 0x{len(src):X}{advice}", offset)
    return src, offset, reader_of(format, src, offset)


def _decode(codec: Codec, src: Bytes, offset: int, trace: Trace | None, options: Options) -> Decoded:
    try:
        return codec.decode(src, offset, trace, **codec.settle("read", options))
    except Error as error:
        _claim(error, codec.name)
        raise


def _as_bytes(data: Buffer) -> Bytes:
    """An mmap is passed on as it is. A view of it would live on in an error's traceback, and stop it from closing."""
    return cast(Bytes, data) if type(data) in (bytes, bytearray, mmap) else as_view(data)


def _claim(error: Error, format: str) -> None:
    """Put the format's name on an error, and free the views of the input that its traceback still holds."""
    import traceback

    error.format = format
    traceback.clear_frames(error.__traceback__)
