"""Formats that a short TOML file describes. See docs/formats/described.md.

`description` parses the file, with `header` and `tokens`. `reading` runs the table-driven `decoder`. `spelling` turns
the tokens into the shared parser's rules, and `packing` runs the `encoder` on them.
"""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from retropack.codecs.codec import Codec, Format, Probe, deferred
from retropack.codecs.options import Option, Options
from retropack.core.errors import Error, OptionError
from retropack.core.files import read_file

if TYPE_CHECKING:
    from retropack.codecs.described.description import Description

MAX_SIZE = 16 << 20
MAX_TEXT = 1 << 20
SIZE = Option("size", int, None, ("read",), "Raw bytes, where the stream does not store that.", range(MAX_SIZE + 1))

parse = deferred("described.description", "parse")
_decode = deferred("described.reading", "decode")
_encode = deferred("described.packing", "encode")
_judge = deferred("described.probe", "judge")
_sift = deferred("described.probe", "sift")


def codec_of(
    format: Format,
    suffix: str,
    description: Callable[[], "Description"],
    magic: bytes,
    knows_its_end: bool,
    variants: Sequence[Options] = ({},),
) -> Codec:
    """`description` is not called until the format is used. A stream with no end of its own cannot be found."""
    probe = Probe(
        lambda data, offset: _judge(description(), data, offset),
        lambda data, step, least: _sift(description(), data, step, least),
    )
    return Codec(
        format,
        suffix=suffix,
        decode=lambda src, offset, trace, size: _decode(description(), src, offset, trace, size),
        encode=lambda raw, goal: _encode(description(), raw, goal),
        extent=lambda size, packed_size: {} if knows_its_end else {"size": size},
        magic=(magic,) if magic else (),
        probe=probe if knows_its_end else None,
        variants=variants,
    )


@lru_cache(maxsize=64)
def from_text(name: str, text: bytes) -> Codec:
    try:
        description: Description = parse(text)
    except Error as error:
        error.format = name
        raise
    format = Format(name, "A described LZ format", description.header.most_raw(MAX_SIZE), options=(SIZE,))
    return codec_of(format, ".lz", lambda: description, description.header.magic, description.knows_its_end)


def from_file(path: str | os.PathLike[str]) -> Codec:
    """The file is read each time, since a quick edit may leave its date and size as they were."""
    name = os.fspath(path)
    try:
        text = read_file(Path(name), MAX_TEXT)
    except (OSError, ValueError) as error:
        raise OptionError(f"the description {name} cannot be read: {getattr(error, 'strerror', error)}") from None
    return from_text(name, text)
