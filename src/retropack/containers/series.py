"""Numbered series of files, as the loader of Micro Machines for DOS sees them.

It sets the name's last character to 0, 1, 2... until a file is missing, and unpacks file k to k * 0xC000.
"""

import os
from pathlib import Path
from typing import NamedTuple

from retropack.codecs.api import pack_checked, read
from retropack.codecs.codec import Stream
from retropack.codecs.options import Options
from retropack.core.buffers import Buffer, as_view
from retropack.core.errors import DataError, Error, OptionError, too_large
from retropack.core.files import read_file, write_files

FORMAT = "micro-machines"
PART_SIZE = 0xC000
MAX_PACKED = 0x4000  # a file is read into what a 64 KiB segment has left above the output
MAX_TILE_BANK = 0x20000  # more overwrites the world map
MAX_PARTS = 10


class Plan(NamedTuple):
    """What writing a series comes to."""

    files: dict[Path, bytes]
    stale: list[Path]
    stream: Stream


def read_series(path: str | os.PathLike[str], dialect: str = "game") -> Stream:
    """Join the series to which `path` belongs, in any letter case."""
    path = Path(path)
    parts = find_parts(path)
    if 0 not in parts:
        raise DataError(f"{path.name[:-1]}0, where the series starts, is not in {path.parent}")
    count = next(k for k in range(MAX_PARTS + 1) if k not in parts)
    warnings = [f"the game never loads {parts[k].name}: part {count} is missing" for k in parts if k > count]
    streams = []
    for k in range(count):
        packed = read_file(parts[k])
        _check_packed(parts[k], len(packed))
        try:
            stream = read(packed, FORMAT, dialect=dialect)
        except Error as error:
            error.args = (f"{parts[k].name}: {error.args[0]}",)
            raise
        size = len(stream.data)
        if size > PART_SIZE:
            raise too_large(f"{parts[k].name}, unpacked,", size, PART_SIZE, "it overwrites its own input")
        if size < PART_SIZE and k < count - 1:
            raise DataError(
                f"{parts[k].name} unpacks to {size:,} bytes, but every part before the last must fill "
                f"{PART_SIZE:,}; is {parts[k + 1].name} left over from a longer series?"
            )
        streams.append(stream)
        warnings += stream.warnings
    data = b"".join(stream.data for stream in streams)
    _check_total(path, len(data))
    return Stream(data, sum(stream.packed_size for stream in streams), FORMAT, (*warnings, *dropped(data)))


def write_series(data: Buffer, path: str | os.PathLike[str], long_counts: bool = False) -> Stream:
    """Split `data` over the series to which `path` belongs and remove stale parts: all of that, or nothing."""
    plan = plan_series(data, Path(path), "smallest", {"long_counts": long_counts})
    write_files(plan.files, plan.stale)
    return plan.stream


def plan_series(data: Buffer, path: Path, goal: str, options: Options) -> Plan:
    raw = bytes(as_view(data))
    parts = find_parts(path)
    _check_total(path, len(raw))
    files = {}
    for k, start in enumerate(range(0, len(raw) or 1, PART_SIZE)):
        part = parts.get(k, path.with_name(f"{path.name[:-1]}{k}"))
        if k in parts and part.name.lower() != path.name.lower() and not is_part(part):
            raise DataError(f"{part} is in the way of part {k}, and is no part of a series; move it")
        files[part] = pack_part(part, raw[start : start + PART_SIZE], goal, options)
    stale, warnings = stale_parts(path, len(files))
    return Plan(files, stale, Stream(raw, sum(map(len, files.values())), FORMAT, warnings + dropped(raw)))


def stale_parts(path: Path, count: int) -> tuple[list[Path], tuple[str, ...]]:
    """What is left of a longer series after `count` parts, which the game would load too; and warnings.

    The loader stops at the first gap, so what lies beyond one is no part of the series. Nor is a file of another kind.
    """
    parts = find_parts(path)
    stale: list[Path] = []
    for k in range(count, MAX_PARTS):
        if k not in parts:
            break
        if not is_part(parts[k]):
            return stale, (f"{parts[k].name} is no part of a series and is left alone, but the game would load it",)
        stale.append(parts[k])
    return stale, ()


def is_part(path: Path) -> bool:
    """Whether a file is one stream and, but for a little padding, nothing else."""
    try:
        packed = read_file(path, MAX_PACKED) if path.is_file() else b""
        stream = read(packed, FORMAT)
    except Error:
        return False
    return len(stream.data) <= PART_SIZE and len(set(packed[stream.packed_size :])) <= 1


def pack_part(part: Path, raw: bytes, goal: str, options: Options) -> bytes:
    packed, _ = pack_checked(raw, FORMAT, goal, options)
    _check_packed(part, len(packed))
    return packed


def find_parts(path: Path) -> dict[int, Path]:
    """The existing files of the series, by number."""
    if not path.name.endswith(tuple("0123456789")):
        raise OptionError(f"the name of a series ends in a digit, as ROUND1BR.PR0 does, and {path.name} does not")
    numbers = {f"{path.name[:-1]}{k}".lower(): k for k in range(MAX_PARTS)}
    parts: dict[int, Path] = {}
    for entry in sorted(path.parent.iterdir()) if path.parent.is_dir() else ():
        k = numbers.get(entry.name.lower())
        if k in parts:
            raise DataError(f"{parts[k].name} and {entry.name} are one name to DOS; remove one of them")
        if k is not None:
            parts[k] = entry
    return parts


def _check_packed(part: Path, size: int) -> None:
    if size > MAX_PACKED:
        raise too_large(f"{part.name}, packed,", size, MAX_PACKED, "the DOS loader has no room for it")


def _check_total(path: Path, size: int) -> None:
    if path.suffix.upper().startswith(".PR") and size > MAX_TILE_BANK:
        raise too_large("the tile bank", size, MAX_TILE_BANK, "it would overwrite the game's world map")
    if size > MAX_PARTS * PART_SIZE:
        raise too_large("the series", size, MAX_PARTS * PART_SIZE, "parts are numbered with one digit")


def dropped(data: bytes) -> tuple[str, ...]:
    lost = len(data) & 0xFF
    return (f"the DOS loader copies whole blocks of 256 bytes, so it drops the last {lost}",) if lost else ()
