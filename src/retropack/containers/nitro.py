"""What the members of a DS cartridge or a NARC may be: packed streams, more NARCs, and pictures."""

from collections.abc import Mapping
from contextlib import suppress

from retropack.codecs import RAW, named
from retropack.codecs.api import read_with
from retropack.containers import nitro_graphics
from retropack.containers.container import Container, Packing
from retropack.core.buffers import Bytes
from retropack.core.errors import Error
from retropack.records.assets import Asset, Contents

FORMATS = ("lz10", "lz11", "gba-huffman", "gba-rle", "yaz0")
HEAD = 4  # some games put a word of their own before a stream: four letters, or a small number
LEAST = 8  # bytes of plain data spell a shorter stream too often


def is_archive(file: Bytes) -> bool:
    return file[:4] == b"NARC"


def packing_of(stored: memoryview) -> Packing:
    """Nothing marks a packed member, so it is one if it unpacks and its stream ends with it, but for padding."""
    word = bytes(stored[:HEAD])
    for head in (0, HEAD) if word.isalnum() or not any(word[1:]) else (0,):
        for codec in map(named, FORMATS):
            if codec.is_named_at(stored, head):
                with suppress(Error):
                    stream = read_with(stored, codec.name, head, {})
                    rest = stored[head + stream.packed_size :]
                    padded = len(rest) < 4 or (len(rest) < 32 and len(stream.data) > len(stored) and not any(rest))
                    if padded and len(stream.data) >= LEAST:
                        return Packing(codec.name, stream.data, codec.header_at(stored, head))
    return Packing(RAW, stored)


class Nitro(Container):
    """Nitro was the code name of the DS, and names its family of files."""

    formats = FORMATS

    def packing(self, stored: memoryview) -> Packing:
        return packing_of(stored)

    def inner(self, raw: memoryview) -> Container | None:
        from retropack.containers.narc import Narc  # which builds on this class

        return Narc(raw) if is_archive(raw) else None

    def contents(self, files: Mapping[Asset, Bytes]) -> Contents:
        from retropack.containers.nitro_scenes import contents

        return contents(files)

    def part_at(self, file: Bytes, start: int) -> range:
        header = nitro_graphics.parse(file)
        return header.part if header and header.part.start == start else range(start, len(file))

    def spliced(self, file: Bytes, part: range, new: Bytes) -> bytes:
        return nitro_graphics.spliced(file, part, new)
