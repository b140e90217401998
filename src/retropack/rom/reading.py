"""The calls that read one stream, which may be named by its path in an image that holds files."""

from typing import SupportsIndex

from retropack.codecs import api
from retropack.codecs.codec import Facts, Stream
from retropack.codecs.options import Value
from retropack.core.buffers import Buffer


def decompress(
    data: Buffer, format: str | None = None, offset: SupportsIndex = 0, *, path: str | None = None, **options: Value
) -> bytes:
    """The raw bytes of the stream at `offset`. The format may be left out where a header names it.

    With a `path`, they are those of that file, unpacked if it is packed; or of the stream at `offset` within it.
    """
    if path is not None:
        data, format, offset = _within(data, path, format, offset)
    return api.decompress(data, format, offset, **options)


def read(
    data: Buffer, format: str | None = None, offset: SupportsIndex = 0, *, path: str | None = None, **options: Value
) -> Stream:
    """Like decompress, with the packed size, the format and any warnings."""
    if path is not None:
        data, format, offset = _within(data, path, format, offset)
    return api.read_with(data, format, offset, options)


def info(
    data: Buffer,
    format: str | None = None,
    offset: SupportsIndex = 0,
    *,
    tokens: bool = False,
    path: str | None = None,
    **options: Value,
) -> Facts:
    """Sizes, warnings and the cost on the original machine, as `retropack info --json` prints them."""
    if path is not None:
        data, format, offset = _within(data, path, format, offset)
    return api.info(data, format, offset, tokens=tokens, **options)


def _within(
    data: Buffer, path: str, format: str | None, offset: SupportsIndex
) -> tuple[Buffer, str | None, SupportsIndex]:
    # Imported here, to keep start-up short.
    from retropack.platforms.image import Image
    from retropack.rom.files import Tree

    return Tree(Image(data)).find(path).stream(format, offset)
