"""Reading files within a limit, and writing them all or not at all."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from retropack.core.errors import Error, LimitError, OptionError, too_large
from retropack.core.signals import unwinding

MAX_FILE = 512 << 20  # the largest DS cartridge


def read_stream(stream: BinaryIO, limit: int = MAX_FILE) -> bytes:
    """Read to the end of something whose length is not known beforehand."""
    chunks = []
    size = 0
    while chunk := stream.read(1 << 20):
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            raise LimitError(f"the input is over the limit of {limit:,} bytes")
    return b"".join(chunks)


def read_file(path: Path, limit: int = MAX_FILE) -> bytes:
    with path.open("rb") as stream:
        status = os.fstat(stream.fileno())
        if status.st_size > limit:
            raise too_large(path.name, status.st_size, limit, "split it, or check that it is the right file")
        return stream.read() if stat.S_ISREG(status.st_mode) else read_stream(stream, limit)


def real(path: Path) -> Path:
    """The path with its links followed. Unlike Path.resolve, this leaves a loop of links to be reported on opening."""
    return Path(os.path.realpath(path))


def identity(path: Path) -> tuple[int, int] | None:
    """What all the names of one existing file have in common."""
    try:
        status = path.stat()
    except (OSError, ValueError):  # the fault is reported when the file is opened
        return None
    return status.st_dev, status.st_ino


def same_file(a: Path, b: Path) -> bool:
    return identity(a) == identity(b) if a.exists() else real(a) == real(b)


def spare_inputs(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    sources = set(map(identity, inputs)) - {None}
    for path in outputs:
        if identity(path) in sources:
            raise OptionError(f"{path} is an input, which is never written over; name another output")


def file_named(name: str | os.PathLike[str]) -> Path:
    """The path of an output that must be a file. Path itself would drop a slash at the end."""
    if os.fspath(name).endswith(("/", os.sep)):
        raise OptionError(f"{os.fspath(name)} names a folder, and a file is to be written; add the file's name")
    return Path(name)


def keep_apart(outputs: Iterable[Path], seen: dict[object, Path] | None = None) -> None:
    """Refuse two outputs that are one file, as links can make them. `seen` carries earlier outputs between calls."""
    seen = {} if seen is None else seen
    for path in outputs:
        if path.is_file() or not path.exists():  # a device may well take several
            other = seen.setdefault(os.path.normcase(real(path)), path)
            if other != path:
                raise OptionError(f"{other} and {path} are one file, so one output would be lost; remove the link")


def spare_foreign(path: Path, mark: str) -> None:
    """For source code that is written under a name which the user did not give. Ours has `mark` in its first line."""
    if path.is_file() and mark.encode() not in read_file(path).partition(b"\n")[0]:
        raise Error(f"{path} exists, and retropack did not write it; name another output")


def write_files(files: Mapping[Path, bytes], remove: Iterable[Path] = (), make_folders: bool = False) -> None:
    """Write `files` and delete `remove`. After any failure or interrupt, everything is as it was."""
    remove = list(remove)
    keep_apart([*files, *(path for path in remove if not path.is_symlink())])
    backups: list[Path] = []
    with unwinding(), ExitStack() as undo:
        staged = {}
        for path, data in files.items():
            with _naming(path):
                mode = path.stat().st_mode if path.exists() else None
                if mode is not None and not stat.S_ISREG(mode):  # a device or a pipe; a folder fails here
                    path.write_bytes(data)
                    continue
                target = real(path) if path.is_symlink() else path
                if make_folders and mode is None:
                    for folder in reversed(list(takewhile(lambda parent: not parent.exists(), target.parents))):
                        folder.mkdir(exist_ok=True)
                        undo.callback(folder.rmdir)
                staged[target] = _beside(target)
                undo.callback(_discard, staged[target])
                staged[target].write_bytes(data)
                if mode is not None:
                    staged[target].chmod(stat.S_IMODE(mode))
        doomed = [*staged, *remove]
        for target in doomed:
            with _naming(target):
                # One rename alone is atomic, and needs no way back. But Windows renames nothing onto a read-only file.
                if len(doomed) > 1 or target not in staged or _is_read_only(target):
                    if target.exists():
                        backups.append(_beside(target))
                        undo.callback(_restore, backups[-1], target)
                        target.replace(backups[-1])
                    else:
                        undo.callback(_discard, target)
                if target in staged:
                    staged[target].replace(target)
        done = ExitStack()
        for backup in backups:
            done.callback(_discard, backup)
        with done:  # even an interrupt now leaves no backup behind
            undo.pop_all()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Errors name the user's file, not a temporary one. On Windows, a file that an emulator has open gives one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _is_read_only(path: Path) -> bool:
    return path.exists() and not path.stat().st_mode & stat.S_IWUSR


def _beside(path: Path) -> Path:
    return path.with_name(f".retropack-{os.urandom(6).hex()}.tmp")


def _discard(path: Path) -> None:
    with suppress(OSError):  # it may never have been made, for the reason that is being reported
        try:
            path.unlink()
        except PermissionError:  # Windows deletes no read-only file
            path.chmod(stat.S_IWUSR)
            path.unlink()


def _restore(backup: Path, path: Path) -> None:
    if backup.exists():
        _discard(path)
        backup.replace(path)
