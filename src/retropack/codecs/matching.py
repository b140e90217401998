"""Finds the options with which the goal "original" writes a given stream."""

from typing import SupportsIndex

from retropack.codecs import named
from retropack.codecs.api import locate, pack, read_with
from retropack.codecs.codec import Facts
from retropack.codecs.options import Options, Value
from retropack.core.buffers import Buffer
from retropack.core.errors import Error

MOST_FOR_INFO = 1 << 20  # raw bytes; each try packs them all


def matching(
    packed: Buffer, format: str | None = None, offset: SupportsIndex = 0, **options: Value
) -> dict[str, Value] | None:
    """The options with which goal="original" writes the stream at `offset`, padding included, or None if none do.

    Options that have their default are left out, so test the result with `is None`. `options` are those for reading.
    """
    return matching_with(packed, format, offset, options)


def matching_with(data: Buffer, format: str | None, offset: SupportsIndex, reading: Options) -> dict[str, Value] | None:
    src, offset, codec = locate(data, format, offset)
    stream = read_with(src, codec.name, offset, reading)
    if "original" not in codec.format.goals:
        return None
    if codec.originals:
        candidates = codec.originals(src, offset, stream.data, **codec.settle("read", reading))
    else:
        candidates = [codec.successor(src, offset, "original")]
    start = codec.header_at(src, offset)
    for candidate in candidates:
        options = {**candidate, **codec.only("write", reading)}
        try:
            again, _ = pack(stream.data, codec.name, "original", options)
        except Error:
            continue  # the original packer cannot have made this stream
        if start + len(again) >= offset + stream.packed_size and src[start : start + len(again)] == again:
            return {
                name: value for name, value in options.items() if not _is_default(value, codec.defaults["write"][name])
            }
    return None


def original_facts(data: Buffer, facts: Facts, options: Options, any_size: bool = False) -> Facts:
    """What `info` adds to the other facts about a stream, if its format has the goal "original"."""
    codec = named(facts["format"])
    if "original" not in codec.format.goals:
        return {}
    if facts["size"] > MOST_FOR_INFO and not any_size:
        return {"original": "untried", "original_options": None}
    found = matching_with(data, codec.name, facts["offset"], codec.only("read", options))
    if found is None:
        return {"original": "differs", "original_options": None}
    # Buffers are left out: JSON cannot hold them, and the caller gave them.
    plain = {name: value for name, value in found.items() if isinstance(value, int | str)}
    return {"original": "matches", "original_options": plain}


def _is_default(value: Value, default: Value) -> bool:
    return value is default or (isinstance(value, int | str) and value == default)
