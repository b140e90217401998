"""NARC, the archive of DS games. See docs/ds.md.

A header of 16 bytes has the file's size at 8 and its own at 12. Three sections follow, each with a magic and its size:

    BTAF   the count of members, and then the start and end of each within GMIF's content
    BTNF   a table of names, which is most often empty
    GMIF   the members, each at a multiple of 4
"""

import struct
from collections.abc import Mapping

from retropack.containers.container import Member, Stored
from retropack.containers.ds_header import number, put
from retropack.containers.name_table import read_names
from retropack.containers.nitro import Nitro
from retropack.containers.placing import check_extents, place
from retropack.core.errors import DataError
from retropack.core.names import Names

HEADER = 16
SECTION = 8  # a section's magic and size
ENTRY = struct.Struct("<II")
ALIGNMENT = 4


class Narc(Nitro):
    def __init__(self, data: memoryview) -> None:
        self.data = data
        files = self._section(max(HEADER, number(data, 12, 2)), b"BTAF")
        names = self._section(files.stop, b"BTNF")
        self.body = self._section(names.stop, b"GMIF")
        count = number(data, files.start, 2)
        self.table = files.start + 4
        if self.table + ENTRY.size * count > files.stop:
            cause = f"the NARC is said to have {count:,} members, more than its table holds"
            raise DataError(f"at 0x{files.start:X}, {cause}", files.start)
        entries = ENTRY.iter_unpack(data[self.table : self.table + ENTRY.size * count])
        self.extents = {k: range(start, end) for k, (start, end) in enumerate(entries)}
        in_file = {k: range(self.body.start + at.start, self.body.start + at.stop) for k, at in self.extents.items()}
        check_extents(in_file, self.body.stop, lambda k: (f"member {k} of the NARC", self.table + ENTRY.size * k))
        paths = read_names(data, names, count)
        top = Names(path.partition("/")[0] for path in paths.values())
        self.numbers = {paths.get(k) or top.claim(f"{k:04}"): k for k in range(count)}
        self.members = {path: Member(in_file[k].start, len(in_file[k])) for path, k in self.numbers.items()}

    def replaced(self, new: Mapping[str, Stored]) -> tuple[bytes, list[str]]:
        head, body = bytearray(self.data[: self.body.start]), bytearray(self.data[self.body.start : self.body.stop])
        written = place(body, self.extents, {self.numbers[path]: each.data for path, each in new.items()}, ALIGNMENT)
        for k, part in written.items():
            ENTRY.pack_into(head, self.table + ENTRY.size * k, part.start, part.stop)
        if len(body) != len(self.body):
            put(head, 8, len(head) + len(body))
            put(head, self.body.start - 4, SECTION + len(body))
        return b"".join((head, body, self.data[self.body.stop :])), []

    def _section(self, at: int, magic: bytes) -> range:
        """Where its content lies."""
        name, size = magic.decode(), number(self.data, at + 4)
        if at + SECTION <= len(self.data) and (self.data[at : at + 4] != magic or size < SECTION):
            raise DataError(f"at 0x{at:X}, the NARC's section {name} should start, and does not", at)
        # Some tools count padding after the last member that they do not write.
        if at + SECTION > len(self.data) or at + size >= len(self.data) + ALIGNMENT:
            cause = f"the NARC's section {name} runs past the end of the data, 0x{len(self.data):X}"
            raise DataError(f"at 0x{at:X}, {cause}; check that the file is whole", at)
        return range(at + SECTION, min(at + size, len(self.data)))
