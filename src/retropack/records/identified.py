"""What `identify` finds."""

from typing import NamedTuple

from retropack.codecs.options import Options


class Identified(NamedTuple):
    """A stream at `offset` in the image, which unpacks to the `size` bytes at `dump_offset` in the dump.

    It has either the name of a `format`, or a `description` as TOML text. `options` are those that are needed to read
    it, and `notes` say what the stream left undetermined. `dump_offset` is negative if the dump starts within the data.
    """

    offset: int
    format: str | None
    description: str | None
    packed_size: int
    size: int
    dump_offset: int
    options: Options
    notes: tuple[str, ...] = ()
    address: int | None = None
