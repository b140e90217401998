"""Follows paths through an image's containers and packed members."""

import difflib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import SupportsIndex

from retropack.codecs import RAW, named
from retropack.codecs.api import read_with
from retropack.codecs.options import Options
from retropack.containers.container import Container, Member, Packing
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, Error, LimitError, OptionError
from retropack.core.numbers import whole
from retropack.platforms.image import Image
from retropack.records.hits import Hit

MAX_DEPTH = 8  # containers within containers
MAX_FILES = 100_000
MAX_BYTES = 1 << 30  # of all the files, unpacked


class File:
    """A member of `container`, which is the file `parent`, or else the image."""

    def __init__(self, tree: "Tree", container: Container, name: str, parent: "File | None") -> None:
        self.tree = tree
        self.container = container
        self.name = name
        self.parent = parent
        self.member: Member = container.members[name]
        self.stored = container.read(name)
        self.path: str = f"{parent.path}/{name}" if parent and parent.path else name
        self.depth: int = parent.depth + 1 if parent else 1

    @cached_property
    def packing(self) -> Packing:
        declared = self.member.formats
        packing = self.read_as(declared[0]) if declared else self.container.packing(self.stored)
        if packing.format != RAW:
            self.tree.count(self, len(packing.raw))
        return packing

    def read_as(self, format: str | None) -> Packing:
        """Its content, if it is taken to be stored in a format; without one, in that which it seems to have."""
        if format is None or (not self.member.formats and format == self.packing.format):
            return self.packing
        if format == RAW:
            return Packing(RAW, self.stored)
        if self.member.formats[:1] == (RAW,):  # the format is one that it is to be packed in
            return self.packing
        with blaming(self.path):
            stream = read_with(self.stored, format, 0, {})
        return Packing(stream.format, stream.data, named(stream.format).header_at(self.stored, 0))

    def stream(self, format: str | None, offset: SupportsIndex | None) -> tuple[Bytes, str | None, int]:
        """The data, format and offset of the stream that is meant: the file itself, or one at an offset in it."""
        if at := whole("offset", offset or 0):
            return self.packing.raw, format, at
        packing = self.read_as(format)
        return self.stored, packing.format, packing.head

    @cached_property
    def inner(self) -> Container | None:
        """The container that it is, if it is one."""
        raw = memoryview(self.packing.raw)
        with blaming(self.path):
            inner = self.container.inner(raw)
            if inner and self.depth >= MAX_DEPTH:
                raise LimitError(f"archives lie more than {MAX_DEPTH} deep here, which is the limit")
        return inner

    @cached_property
    def in_packed(self) -> bool:
        """Whether it lies in a packed archive, so that the image does not hold its bytes as they are."""
        return self.parent is not None and (self.parent.in_packed or self.parent.packing.format != RAW)

    @cached_property
    def offset(self) -> int:
        """Where it is in the image, or else where the packed archive is that holds it."""
        start = self.parent.offset if self.parent else self.tree.image.start
        return start if self.in_packed else start + self.member.offset

    def hit(self, packing: Packing) -> Hit:
        sizes = len(self.stored) - packing.head, len(packing.raw)
        offset = self.offset + (0 if self.in_packed else packing.head)
        options: Options = {} if self.in_packed else named(packing.format).extent(sizes[1], sizes[0])
        address = self.member.address
        return Hit(offset, packing.format, *sizes, address=address, options=options or None, path=self.path or None)


class Tree:
    """The files of an image. Each is read when it is first asked for, and kept."""

    def __init__(self, image: Image) -> None:
        if image.container is None:
            raise OptionError(f"this {image.kind} image holds no files, so it has no paths; give an offset")
        self.image = image
        self.root = image.container
        self.warnings: list[str] = []
        self._files: dict[tuple[File | None, str], File] = {}
        self._bytes = 0

    def walk(self, parent: File | None = None) -> Iterator[tuple[File, Packing, bool]]:
        """Each file, how it is stored, and whether it is an archive, in which case its own files follow.

        A damaged file does not hide the others: it is given as the bytes that are stored, with a warning.
        """
        for name in self._members(parent):
            file = self._child(parent, name)
            try:
                packing, is_archive = file.packing, file.inner is not None
            except DataError as error:
                if not file.path:
                    raise
                self.warnings.append(f"{error}; it is taken as plain data")
                packing, is_archive = file.read_as(RAW), False
            if packing.format == RAW and not is_archive:
                self.count(file, len(file.stored))
            yield file, packing, is_archive
            if is_archive:
                yield from self.walk(file)

    def find(self, path: str) -> File:
        """The file at a path, which may have backslashes, another case, or numbers without their zeros."""
        if not isinstance(path, str):
            raise OptionError(f"a path must be text, such as 'data/title.bin', not {path!r}")
        parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
        file = self._child(None, "") if "" in self.root.members else None
        while parts or file is None:
            if file and file.inner is None:
                raise DataError(f"{file.path or 'the file'} is no archive, so there is no {'/'.join(parts)} in it")
            name = _member_named(self._members(file), parts, file.path + "/" if file and file.path else "")
            file, parts = self._child(file, name), parts[name.count("/") + 1 :]
        return file

    def holding(self, offset: int) -> File | None:
        """The innermost file whose stored bytes include an offset of the image."""
        file = None
        while file is None or (file.packing.format == RAW and file.inner):
            at = offset - (file.offset if file else self.image.start)
            members = self._members(file).items()
            name = next((name for name, member in members if 0 <= at - member.offset < member.size), None)
            if name is None:
                break
            file = self._child(file, name)
        return file

    def count(self, file: File, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_BYTES:
            raise LimitError(f"at 0x{file.offset:X}, {file.path} takes the files past the limit of {MAX_BYTES:,} bytes")

    def _members(self, parent: File | None) -> dict[str, Member]:
        container = parent.inner if parent else self.root
        return container.members if container else {}

    def _child(self, parent: File | None, name: str) -> File:
        if (parent, name) not in self._files:
            file = File(self, (parent and parent.inner) or self.root, name, parent)
            if len(self._files) >= MAX_FILES:
                raise LimitError(f"at 0x{file.offset:X}, {file.path} passes the limit of {MAX_FILES:,} files")
            self._files[parent, name] = file
        return self._files[parent, name]


@contextmanager
def blaming(path: str) -> Iterator[None]:
    """Put a file's path before the message of an error, whose offsets count within that file."""
    try:
        yield
    except Error as error:
        if path and not isinstance(error, OptionError):
            error.args, error.format = (f"{path}: {error}",), None
        raise


def _member_named(members: dict[str, Member], parts: list[str], folder: str) -> str:
    """The member whose path the `parts` start with."""
    starts = ["/".join(parts[: k + 1]) for k in range(min(len(parts), 256))]
    if exact := next((name for name in starts if name in members), None):
        return exact
    wanted = set(map(_loosely, starts))
    alike = [name for name in members if _loosely(name) in wanted]
    if len(alike) == 1:
        return alike[0]
    path = "/".join(parts)
    close = alike or difflib.get_close_matches(path, members, 2, 0.8)
    advice = f"did you mean {' or '.join(folder + name for name in close)}?"
    raise DataError(f"there is no file {folder + path!r}; {advice if close else '`retropack scan` lists the paths'}")


def _loosely(path: str) -> str:
    return re.sub(r"(?<![^/])0+(?=\d)", "", path.casefold())
