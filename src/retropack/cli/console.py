"""What commands read from and say to the terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from retropack.core.errors import Error, OptionError
from retropack.core.files import MAX_FILE, read_file, read_stream, write_files

STDOUT = Path("-")
FAILURES = (Error, OSError, MemoryError)
ARCHIVES = {".zip", ".7z", ".rar", ".gz", ".xz", ".bz2"}
PICTURES = {".png", ".gif", ".bmp", ".jpg", ".jpeg", ".pcx", ".tga", ".webp"}


def read_input(name: str, limit: int = MAX_FILE) -> bytes:
    return read_stream(sys.stdin.buffer, limit) if name == "-" else read_file(Path(name), limit)


def write_stdout(data: bytes) -> None:
    # Through a buffer of its own, so that nothing is left to fail again when the interpreter exits.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        stdout.write(data)


def write_outputs(files: dict[Path, bytes], make_folders: bool = False) -> None:
    """Standard output, if it is among them, comes last: a pipe cannot be taken back when a file fails."""
    write_files({path: data for path, data in files.items() if path != STDOUT}, make_folders=make_folders)
    if STDOUT in files:
        write_stdout(files[STDOUT])


def warn(warnings: Iterable[str], subject: str | None = None) -> None:
    for warning in warnings:
        click.echo(f"warning: {subject}: {warning}" if subject else f"warning: {warning}", err=True)


def archive_warnings(path: str | Path) -> list[str]:
    """ROMs are often kept in archives, in which nothing can be found."""
    suffix = Path(path).suffix.lower()
    return [f"{path} is an archive; take the ROM out of it first"] if suffix in ARCHIVES else []


def misnamed(path: str | Path, suffix: str) -> tuple[str, ...]:
    """A warning if a picture of the kind `suffix` is written under the suffix of another kind."""
    if Path(path).suffix.lower() in PICTURES - {suffix}:
        return (f"{path} is a {suffix[1:].upper()} file, whatever its name says",)
    return ()


def report_failure(failure: BaseException, subject: str | None = None) -> int:
    """Print the one line, and return the exit status."""
    message = str(failure)
    if isinstance(failure, OSError) and failure.strerror:
        subject, message = failure.filename or subject, failure.strerror
    elif isinstance(failure, OptionError) and failure.with_flags:
        message = message.replace(failure.args[0], failure.with_flags)
    elif isinstance(failure, MemoryError):
        message = "out of memory"
    click.echo(f"error: {subject}: {message}" if subject else f"error: {message}", err=True)
    return 2 if isinstance(failure, OptionError) else 1


def check_json(as_json: bool, outputs: Iterable[Path | None]) -> None:
    if as_json and STDOUT in outputs:
        raise click.UsageError("--json and the data cannot share standard output; name an output with -o")


def print_json(value: Any) -> None:
    import json

    click.echo(json.dumps(value, indent=2))


def cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int | float) else "-" if value is None else str(value)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Plain columns that never wrap, so that they can be piped. Numbers go to the right."""
    lines = [header, *([cell(value) for value in row] for row in rows)]
    widths = [max(len(line[k]) for line in lines) for k in range(len(header))]
    sides = [">" if any(type(row[k]) in (int, float) for row in rows) else "<" for k in range(len(header))]
    for line in lines:
        columns = zip(line, sides, widths, strict=True)
        click.echo("  ".join(f"{text:{side}{width}}" for text, side, width in columns).rstrip())


@contextmanager
def progress(doing: str, total: int | None = None) -> Iterator[Callable[[], object]]:
    """A bar, on a terminal only. Call what it yields after each of the `total` steps."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=total)
        yield lambda: bar.advance(task)
