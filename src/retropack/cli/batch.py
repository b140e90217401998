"""Turns many inputs into many outputs, on threads, without losing a file."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from retropack.cli.console import FAILURES, STDOUT, check_json, print_json, progress, report_failure, warn, write_stdout
from retropack.cli.drawing import Look, files_read
from retropack.cli.params import FILE, F, json_option, stacked
from retropack.codecs.codec import Stream
from retropack.core.errors import Error
from retropack.core.files import identity, keep_apart, read_file, spare_inputs, write_files

LONG_WORK = 1 << 20  # bytes of input from which one file gets a progress bar


class Result(NamedTuple):
    files: dict[Path, bytes]
    stream: Stream
    stale: Sequence[Path] = ()


Report = dict[str, Any]
Work = Callable[[str, Path], Result]


class Batch(NamedTuple):
    """The inputs, and what the flags of `batch_options` say."""

    inputs: Sequence[str]
    output: str | None
    force: bool
    quiet: bool
    as_json: bool
    jobs: int | None
    into_folder: bool
    other_inputs: Sequence[Path] = ()  # palettes and the like

    @classmethod
    def take(cls, flags: dict[str, Any]) -> "Batch":
        output = flags["output"]
        flags["into_folder"] = output not in (None, "-") and (
            len(flags["inputs"]) > 1 or output.endswith(("/", os.sep)) or Path(output).is_dir()
        )
        return cls(*(flags.pop(name) for name in cls._fields if name in flags))

    def also_reading(self, look: Look | None, flags: dict[str, Any]) -> "Batch":
        """Note the files that other flags name, so that no output is written over them."""
        return self._replace(other_inputs=files_read(look, flags))

    def run(self, doing: str, name_output: Callable[[Path], str], work: Work) -> None:
        """Call `work(input, output)` for each input and write what it returns. A failure spares the others."""
        targets = self._targets(name_output)
        check_json(self.as_json, targets)
        status = 0
        reports = []
        for name, target, done in zip(self.inputs, targets, self._complete(doing, targets, work), strict=True):
            if isinstance(done, BaseException):
                status = max(status, report_failure(done, name))
                continue
            reports.append(done)
            warn(done["warnings"], name)
            if not (self.quiet or self.as_json or target == STDOUT):
                summary = f"{done['format']}, {done['size']:,} bytes raw, {done['packed_size']:,} packed"
                click.echo(f"{name} -> {', '.join(done['outputs'])}: {summary}")
                for path in done["removed"]:
                    click.echo(f"  removed {path}, which the game would have loaded too")
        if self.as_json:
            print_json(reports)
        if status and self.output is None and len(self.inputs) == 2 and _forgot_output(*self.inputs):
            click.echo(f"Both names were taken as inputs. To write to {self.inputs[1]}, put -o before it.", err=True)
        if status:
            sys.exit(status)

    def _targets(self, name_output: Callable[[Path], str]) -> list[Path]:
        targets: dict[Path, str] = {}
        for name in self.inputs:
            if self.output is None:
                target = STDOUT if name == "-" else Path(name).parent / name_output(Path(name))
            elif self.into_folder:
                target = Path(self.output, name_output(Path("stdin" if name == "-" else name)))
            else:
                target = Path(self.output)
            if target in targets:
                raise click.UsageError(f"{targets[target]} and {name} would both be written to {target}")
            targets[target] = name
        return list(targets)

    def _complete(self, doing: str, targets: list[Path], work: Work) -> list[Report | BaseException]:
        """The report or the failure of each input. This thread writes while the others go on working."""
        inputs = {identity(Path(name)) for name in self.inputs} - {None}
        written: dict[object, Path] = {}

        def finish(name: str, outcome: Callable[[], Result]) -> Report | BaseException:
            try:
                result = outcome()
                keep_apart(result.files, written)
                self._write(result, inputs)
            except BrokenPipeError:
                raise
            except FAILURES as failure:
                return failure
            stream = result.stream
            return {
                "input": name,
                "outputs": [str(path) for path in result.files],
                "removed": [str(path) for path in result.stale],
                "format": stream.format,
                "size": len(stream.data),
                "packed_size": stream.packed_size,
                "warnings": stream.warnings,
            }

        jobs = [partial(work, name, target) for name, target in zip(self.inputs, targets, strict=True)]
        first = Path(self.inputs[0])
        if len(jobs) == 1 and not (first.is_file() and first.stat().st_size >= LONG_WORK):
            return [finish(self.inputs[0], jobs[0])]
        # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise each file's tables are
        # returned to the system and faulted in again, and threads queue for that.
        bytes(8 << 20)
        reports = []
        with progress(doing, len(jobs)) as advance, _started(jobs, self.jobs or os.cpu_count() or 1) as outcomes:
            for name in self.inputs:
                reports.append(finish(name, outcomes.popleft()))
                advance()
        return reports

    def _write(self, result: Result, inputs: set[tuple[int, int] | None]) -> None:
        if STDOUT in result.files:
            write_stdout(result.files[STDOUT])
            return
        named = None if self.output is None or self.into_folder else Path(self.output)
        spare_inputs(self.other_inputs, [*result.files, *result.stale])
        for path in (*result.files, *result.stale):
            # Only an input's own name shows that the user means to lose it. A link to it does not.
            if identity(path) in inputs and not (path == named and _is_one_of(path, self.inputs)):
                raise Error(f"{path} is an input, and is written over only if -o names it")
            if self.output is None and not self.force and path.exists() and read_file(path) != result.files[path]:
                raise Error(f"{path} exists and differs; use --force to replace it, or name an output with -o")
        write_files(result.files, result.stale, make_folders=self.into_folder)


def _forgot_output(first: str, second: str) -> bool:
    return second != "-" and os.path.exists(first) and not os.path.exists(second)  # noqa: PTH110


def _is_one_of(path: Path, names: Sequence[str]) -> bool:
    return os.path.normcase(os.path.abspath(path)) in {os.path.normcase(os.path.abspath(name)) for name in names}  # noqa: PTH100


@contextmanager
def _started(jobs: Sequence[Callable[[], Result]], threads: int) -> Iterator[deque[Callable[[], Result]]]:
    """For each job, a call that gives its result. Jobs not yet begun are dropped on the way out."""
    if threads == 1:
        yield deque(jobs)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        yield deque(pool.submit(job).result for job in jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def batch_options(function: F) -> F:
    return stacked(
        function,
        click.option("-o", "--output", type=FILE, metavar="OUT", help="The file to write; a folder for many inputs."),
        click.option("--force", is_flag=True, help="Replace a file that -o does not name."),
        click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors."),
        click.option("-j", "--jobs", type=click.IntRange(1), metavar="N", help="Threads; one a core by default."),
        json_option,
    )
