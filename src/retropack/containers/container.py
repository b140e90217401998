"""What the rest of retropack may know of something that holds files."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from retropack.codecs.options import Options
from retropack.core.buffers import Bytes
from retropack.records.assets import Asset, Contents


class Member(NamedTuple):
    """A file, as the `size` bytes at `offset` of its container's data."""

    offset: int
    size: int
    # If the container's tables say how it is stored: that format, and then the others that they could say.
    formats: tuple[str, ...] = ()
    writing: Options | None = None  # the options that it must be packed with
    address: int | None = None  # where it is loaded
    managed: range = range(0)  # its bytes that the container keeps up to date, such as a checksum


class Stored(NamedTuple):
    """A member's new bytes. `size` is what they unpack to."""

    data: bytes
    format: str
    size: int


class Packing(NamedTuple):
    """How a file is stored: its stream starts after `head` bytes that are the game's own."""

    format: str
    raw: Bytes
    head: int = 0


class Container(ABC):
    """Making one reads and checks its tables, and raises a DataError if they are damaged."""

    data: memoryview
    # By path, with "/" after each folder. No path is also a folder of another.
    members: dict[str, Member]

    def read(self, path: str) -> memoryview:
        member = self.members[path]
        return self.data[member.offset : member.offset + member.size]

    @abstractmethod
    def replaced(self, new: Mapping[str, Stored]) -> tuple[bytes, list[str]]:
        """The container's bytes with some members replaced, and warnings."""

    # What its members may be in turn. A container's files are of its own family, however deep they lie.

    formats: tuple[str, ...]  # those that they are usually packed in

    @abstractmethod
    def packing(self, stored: memoryview) -> Packing:
        """How a member is stored, where no table says so."""

    @abstractmethod
    def inner(self, raw: memoryview) -> "Container | None":
        """The container that a member is, if it is one."""

    @abstractmethod
    def contents(self, files: Mapping[Asset, Bytes]) -> Contents:
        """Given each file as an asset of plain data: the same assets, with pictures described, and their scenes."""

    @abstractmethod
    def part_at(self, file: Bytes, start: int) -> range:
        """The part of a file that begins at `start`: as long as its header says, or else the rest of it."""

    @abstractmethod
    def spliced(self, file: Bytes, part: range, new: Bytes) -> bytes:
        """A file in which one part has new bytes of another size, with its header brought up to date."""
