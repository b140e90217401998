"""Gathers an animation from files of any kind that `retropack anim` takes."""

import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from retropack.core.errors import DataError, Error, OptionError
from retropack.spectrum import sca
from retropack.spectrum.animation import MAX_FRAMES, SCREEN_SIZE, TICK, Animation, Frame, to_delays, too_many_frames

if TYPE_CHECKING:
    from retropack.spectrum.convert import Converter

PICTURES = {".gif", ".png", ".apng", ".bmp", ".jpg", ".jpeg", ".webp"}
PICTURE_MAGIC = (b"GIF87a", b"GIF89a", b"\x89PNG\r\n")
IN_FOLDERS = {*PICTURES, ".scr", ".sca"}
BITMAP_SIZE = 6144
PLAIN_ATTRIBUTES = b"\x38" * 768  # black on white, as the machine starts


class Reading(NamedTuple):
    """How to read the input. `frames` keeps only so many."""

    fps: Fraction | None = None
    frames: int | None = None
    mono: bool = False
    dither: bool = False
    interlace: bool = False
    frame_size: int = SCREEN_SIZE


def list_files(names: Iterable[str]) -> list[Path]:
    """The files named, and the screens and pictures in the folders named, in natural order."""
    files = []
    for path in map(Path, names):
        if str(path) == "-" or not path.is_dir():
            files.append(path)
            continue
        found = [
            file
            for file in path.iterdir()
            if file.suffix.lower() in IN_FOLDERS and not file.name.startswith(".") and file.is_file()
        ]
        if not found:
            raise DataError(f"{path}: the folder holds no .scr, .sca or picture files")
        files += found
    return sorted(files, key=lambda path: ([_natural(part) for part in path.parts], path))


def _natural(name: str) -> list[str | int]:
    return [int(piece) if k & 1 else piece for k, piece in enumerate(re.split("([0-9]{1,255})", name.casefold()))]


def read_animation(
    files: Iterable[tuple[Path, bytes]], reading: Reading, advance: Callable[[], object] = lambda: None
) -> Animation:
    """Join the frames of files, given by name and content. `advance` is called after each frame."""
    gatherer = _Gatherer(reading)
    for path, data in files:
        try:
            for screens, duration in gatherer.read(path, data):
                gatherer.add(screens, 1 / reading.fps if reading.fps else duration)
                advance()
                if gatherer.wanted() == 0:
                    break
        except Error as error:
            error.args = (f"{path}: {error.args[0]}",)
            raise
        if gatherer.wanted() == 0:
            break
    frames = list(map(Frame, gatherer.screens, to_delays(gatherer.durations)))
    return Animation(_paired(frames) if reading.interlace else frames, gatherer.border)


class _Gatherer:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.screens: list[tuple[bytes, ...]] = []
        self.durations: list[Fraction] = []
        self.fields = 0
        self.border = 0
        self.converter: Converter | None = None  # one for all the files, so that stills stay still between them

    def add(self, screens: tuple[bytes, ...], duration: Fraction) -> None:
        if self.count() == MAX_FRAMES:
            raise too_many_frames()
        self.screens.append(screens)
        self.durations.append(duration)
        self.fields += len(screens)

    def count(self) -> int:
        return self.fields // 2 if self.reading.interlace else self.fields

    def wanted(self) -> int | None:
        return None if self.reading.frames is None else self.reading.frames - self.count()

    def read(self, path: Path, data: bytes) -> Iterator[tuple[tuple[bytes, ...], Fraction]]:
        suffix = path.suffix.lower()
        size = self.reading.frame_size
        if not data:
            raise DataError("the file is empty")
        if suffix in (".tap", ".tzx"):
            raise DataError("a tape is no input; give pictures or screens")
        # Screens can start with any bytes, so the name decides first.
        unnamed = suffix not in IN_FOLDERS
        is_sca = suffix == ".sca" or (unnamed and data.startswith(sca.MAGIC) and len(data) % size != 0)
        is_picture = suffix in PICTURES or (unnamed and data.startswith(PICTURE_MAGIC))
        if (is_sca or is_picture) and size != SCREEN_SIZE:
            raise OptionError("--frame-size is for raw screens; this file gives Spectrum screens of 6,912 bytes")
        if is_picture:
            yield from self._convert(data)
        elif is_sca:
            screens, delays, self.border = sca.read_sca(data)
            for screen, delay in zip(screens, delays, strict=True):
                yield (screen,), max(1, delay) * TICK
        else:
            if suffix == ".scr" and size == SCREEN_SIZE:
                data = _whole_screen(data)
            if len(data) % size:
                raise DataError(
                    f"{len(data):,} bytes are not a whole number of {size:,}-byte screens, nor a picture or a .sca "
                    "file; for a delta stream use --unpack, and for other screens --frame-size"
                )
            for at in range(0, len(data), size):
                yield (data[at : at + size],), TICK

    def _convert(self, data: bytes) -> Iterator[tuple[tuple[bytes, ...], Fraction]]:
        from retropack.spectrum.clips import read_pictures
        from retropack.spectrum.convert import Converter

        self.converter = self.converter or Converter(self.reading.mono, self.reading.dither, self.reading.interlace)
        for picture, duration in read_pictures(data, self.wanted()):
            yield self.converter.convert(picture), duration or TICK


def _whole_screen(data: bytes) -> bytes:
    """A .scr file may have the +3's disk header, or lack attributes."""
    if data.startswith(b"PLUS3DOS") and len(data) == 128 + SCREEN_SIZE:
        return data[128:]
    return data + PLAIN_ATTRIBUTES if len(data) == BITMAP_SIZE else data


def _paired(frames: list[Frame]) -> list[Frame]:
    """Pictures have two fields already; screens are joined two by two."""
    paired: list[Frame] = []
    for frame in frames:
        if paired and len(paired[-1].screens) == len(frame.screens) == 1:
            paired[-1] = Frame(paired[-1].screens + frame.screens, paired[-1].delay + frame.delay)
        else:
            paired.append(frame)
    if any(len(frame.screens) == 1 for frame in paired):
        raise DataError("interlace takes screens in pairs, one for each field, and one is left over")
    return paired
