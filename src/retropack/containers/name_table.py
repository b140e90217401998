"""The table of names that DS cartridges and NARCs share.

Each folder has 8 bytes, the root first: the offset of its listing, the number of its first file, and its parent. A
listing is a run of entries that ends at a 0. An entry is a byte with the length of a name in its low 7 bits, and that
name. If the top bit is set, it is a folder, and 0xF000 plus its index follows; otherwise it is the next file.
"""

import re
import struct
from collections.abc import Iterable, Iterator

from retropack.containers.ds_header import number
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, LimitError
from retropack.core.names import Names

FOLDER = struct.Struct("<IH2x")
ROOT = 0xF000
MAX_PATH = 512
NOT_IN_PATHS = re.compile(r"[/\\\0-\x1f\x7f-\x9f]|^\.\.?$")


def read_names(data: Bytes, table: range, count: int, reserved: Iterable[str] = ()) -> dict[int, str]:
    """The path of each file that has one, by its number. No path starts with one of the `reserved` names."""
    # Where nothing has a name, the root's listing is said to start within its own entry.
    if len(table) <= FOLDER.size or number(data, table.start) < FOLDER.size:
        return {}
    paths: dict[int, str] = {}
    seen = {0}
    waiting = [(0, "")]
    while waiting:
        index, prefix = waiting.pop()
        listing, file = FOLDER.unpack_from(data, table.start + FOLDER.size * index)
        names = Names(() if index else reserved)
        for at, name, folder in _entries(data, table, table.start + listing):
            path = prefix + names.claim(NOT_IN_PATHS.sub("_", name))
            if len(path) > MAX_PATH:
                raise LimitError(f"at 0x{at:X}, a path passes the limit of {MAX_PATH} characters")
            if folder is None:
                if file >= count or file in paths:
                    cause = f"which is {paths[file]} already" if file in paths else f"but there are {count:,} files"
                    raise DataError(f"at 0x{at:X}, {path} is said to be file number {file}, {cause}", at)
                paths[file] = path
                file += 1
            elif folder in seen:
                raise DataError(f"at 0x{at:X}, the folders loop: {path} is one that was listed before", at)
            elif not 0 < folder < len(table) // FOLDER.size:
                raise DataError(f"at 0x{at:X}, the folder {path} has no entry in the table of names", at)
            else:
                seen.add(folder)
                waiting.append((folder, path + "/"))
    return paths


def _entries(data: Bytes, table: range, at: int) -> Iterator[tuple[int, str, int | None]]:
    """Each entry's offset and name, and its index if it is a folder."""
    while at < table.stop:
        if not data[at]:
            return
        is_folder, length = divmod(data[at], 128)
        end = at + 1 + length
        if end + 2 * is_folder > table.stop:
            break
        name = bytes(data[at + 1 : end]).decode("cp932", "replace") or "_"
        yield at, name, number(data, end, 2) - ROOT if is_folder else None
        at = end + 2 * is_folder
    raise DataError(f"at 0x{at:X}, a folder's listing runs past the end of the table of names, 0x{table.stop:X}", at)
