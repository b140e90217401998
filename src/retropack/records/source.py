"""What extracting and building need of a game, and what they hand to it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, SupportsIndex

from retropack.codecs.options import Options
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, LimitError
from retropack.records.assets import Asset, Contents
from retropack.records.hits import Replacement

MANIFEST = "retropack.toml"


class Target(NamedTuple):
    output: Path | None
    patch: Path | None
    relocate: bool
    free: Sequence[tuple[SupportsIndex, SupportsIndex]]


class Built(NamedTuple):
    files: dict[Path, bytes]
    changes: dict[str, Replacement]
    stale: Sequence[Path] = ()
    make_folders: bool = False


class SourceStream(NamedTuple):
    """A stream as the game has it, with the options for `reading` it. `place` tells it from the game's others."""

    place: str
    data: Bytes
    format: str
    offset: int
    reading: Options
    is_file: bool = False  # `data` is a file of its own, and is replaced as a whole


class Faults:
    """Gathers what is wrong with each file, so that one run reports it all."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.limits = 0

    def add(self, file: str, error: Exception) -> None:
        self.lines.append(f"{file}: {error.strerror if isinstance(error, OSError) else error}")
        self.limits += isinstance(error, LimitError)

    def check(self) -> None:
        if self.lines:
            kind = LimitError if self.limits == len(self.lines) else DataError
            heading = [f"{len(self.lines)} assets need attention, and nothing was written:"] * (len(self.lines) > 1)
            raise kind("\n  ".join(heading + self.lines))


class Source(Protocol):
    path: Path
    kind: str
    sha256: str
    warnings: list[str]

    def inputs(self) -> Iterable[Path]:
        """Its files, which no output may reach."""

    def discover(self) -> Contents:
        """The assets and scenes for a new manifest."""

    def raw(self, asset: Asset) -> bytes:
        """An asset as the game has it."""

    def streams_of(self, asset: Asset) -> list[SourceStream]:
        """The streams that hold an asset: none if it is stored unpacked, and several if it spans packed files."""

    def colours_at(self, place: int, size: int) -> bytes:
        """The palette at an offset or address, whose colours have `size` bytes each."""

    def build(self, assets: Iterable[Asset], changed: Mapping[Asset, bytes], target: Target, faults: Faults) -> Built:
        """The files of the new game. Raises if there are faults, earlier ones included."""
