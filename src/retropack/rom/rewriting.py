"""Puts new data in the place of an image's files, and writes each container around them again."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from retropack.codecs import RAW, named
from retropack.codecs.api import pack_checked, read_with
from retropack.codecs.matching import matching_with
from retropack.codecs.options import Options
from retropack.containers.container import Packing, Stored
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, Error, OptionError
from retropack.platforms.image import Image
from retropack.records.hits import Replacement
from retropack.rom.files import File, Tree


class Rewriter:
    """Any number of replacements among the files of one image."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.new: dict[File, Stored] = {}
        self.goals: dict[File, str] = {}
        self.notes: dict[File, tuple[str, ...]] = {}

    def replace(self, file: File, raw: Bytes, format: str | None, goal: str, options: Options) -> None:
        """Pack a file's new content as the old is packed, or in the `format` that is named."""
        allowed = file.member.formats
        if allowed and format not in (None, *allowed):
            raise OptionError(f"the game reads {file.path} as {' or '.join(allowed)}, not {format}")
        old = file.read_as(None if allowed else format)
        format = format or old.format
        stored = _as_it_is(file, raw) if format == RAW else None
        notes: tuple[str, ...] = ()
        if stored is None:
            stored, notes = _packed(file, old, raw, format, goal, options)
        elif options:
            named(RAW).refuse_unknown(options, "read", "write")
        self.new[file], self.goals[file] = stored, goal
        self.notes[file] = (*notes, *size_doubts(len(old.raw), stored.size))

    def finish(self) -> tuple[bytes, dict[str, Replacement], tuple[str, ...]]:
        """The new image, in which each new file has been read back; the changes by path; and warnings on all of it."""
        image, edits = self.tree.image, dict(self.new)
        levels: dict[int, dict[File | None, list[File]]] = defaultdict(lambda: defaultdict(list))
        for file in edits:
            levels[file.depth][file.parent].append(file)
        rom, warnings = bytes(image.rom), []
        for depth in range(max(levels, default=0), 0, -1):
            for archive, files in levels[depth].items():
                rom, notes = files[0].container.replaced({file.name: self.new[file] for file in files})
                warnings += notes
                if archive is None:
                    continue
                if archive in edits:
                    raise DataError(f"{archive.path} and {files[0].path}, which lies in it, cannot both be replaced")
                goals = {self.goals[file] for file in files}
                self.replace(archive, rom, None, goals.pop() if len(goals) == 1 else "smallest", {})
                levels[depth - 1][archive.parent].append(archive)
        data = bytes(image.data[: image.start]) + rom if image.start else rom
        after = Tree(Image(data, image.kind)) if any(file.path for file in edits) else None
        changes = {file.path: self._verified(file, after) for file in edits}
        return image.platform.as_given(data, image.file), changes, tuple(warnings)

    def _verified(self, file: File, after: Tree | None) -> Replacement:
        stored, offset = self.new[file], file.offset
        if after:
            now = after.find(file.path)
            offset, skip = now.offset, file.member.managed
            if any(now.stored[part] != stored.data[part] for part in (slice(skip.start), slice(skip.stop, None))):
                raise Error(f"{file.path} does not read back; this is a bug in retropack")
        sizes = len(stored.data), stored.size, len(file.stored)
        return Replacement(file.offset, offset, stored.format, *sizes, (), self.notes[file])


def _as_it_is(file: File, data: Bytes) -> Stored:
    """Bytes to store without packing. They may be packed already, and then a table that says so must stay true."""
    for format in file.member.formats:
        with suppress(Error):
            stream = read_with(data, format, 0, {})
            if len(stream.data) > len(data):
                return Stored(bytes(data), format, len(stream.data))
    return Stored(bytes(data), RAW, len(data))


def _packed(
    file: File, old: Packing, raw: Bytes, format: str, goal: str, options: Options
) -> tuple[Stored, tuple[str, ...]]:
    """The file's new bytes, and warnings."""
    codec = named(format)
    codec.refuse_unknown(options, "read", "write")
    implied: Options | None = None
    if format == old.format:
        implied = matching_with(file.stored, format, old.head, {}) if goal == "original" else None
        implied = codec.successor(file.stored, old.head, goal) if implied is None else implied
    writing = {**(implied or {}), **(file.member.writing or {}), **codec.only("write", options)}
    packed, stream = pack_checked(raw, format, goal, writing)
    if len(packed) >= len(raw) and RAW in file.member.formats:
        return Stored(bytes(raw), RAW, len(raw)), ()
    return Stored(bytes(file.stored[: old.head]) + packed, stream.format, len(raw)), stream.warnings


def size_doubts(old: int, new: int) -> Iterator[str]:
    if new > old:
        yield f"the data grows from {old:,} to {new:,} bytes; the game must have room for it"
    elif new < old:
        yield f"the data shrinks from {old:,} to {new:,} bytes; check that it is whole and not packed"
