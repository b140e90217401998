"""Gathers an animation from files of any kind that `retropack anim` takes."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, NamedTuple, TypeAlias

from retropack.core.errors import DataError, Error, OptionError
from retropack.spectrum import sca
from retropack.spectrum.animation import (
    MAX_FRAMES,
    SCREEN_SIZE,
    TICK,
    Animation,
    Frame,
    Reading,
    to_delays,
    too_many_frames,
)

if TYPE_CHECKING:
    from retropack.spectrum.reel import Reel

PICTURES = {".gif", ".png", ".apng", ".bmp", ".jpg", ".jpeg", ".webp"}
PICTURE_MAGIC = (b"GIF87a", b"GIF89a", b"\x89PNG\r\n")
IN_FOLDERS = {*PICTURES, ".scr", ".sca"}
BITMAP_SIZE = 6144
PLAIN_ATTRIBUTES = b"\x38" * 768  # black on white, as the machine starts
IN_MEMORY = 128 << 20  # bytes of pictures, beyond which they wait on the disk

Content: TypeAlias = tuple[bytes, ...] | int  # screens, or the number of a picture on the reel


class Shot(NamedTuple):
    content: Content
    seconds: Fraction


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
    """Join the frames of files, given by name and content. `advance` is called as each is read, and as converted."""
    with SpooledTemporaryFile(IN_MEMORY) as store:
        gatherer = _Gatherer(reading, store)
        for path, data in files:
            try:
                for content, seconds in gatherer.read(path, data):
                    gatherer.add(Shot(content, 1 / reading.fps if reading.fps else seconds))
                    advance()
                    if gatherer.wanted() == 0:
                        break
            except Error as error:
                error.args = (f"{path}: {error.args[0]}",)
                raise
            if gatherer.wanted() == 0:
                break
        if gatherer.unpaired:
            raise DataError("interlace takes screens in pairs, one for each field, and one is left over")
        shots = _at_most(gatherer.shots, reading.max_fps) if reading.max_fps else gatherer.shots
        delays = to_delays(shot.seconds for shot in shots)
        numbers = [shot.content for shot in shots if isinstance(shot.content, int)]
        converted: Iterator[tuple[bytes, ...]] = iter(())
        palette: tuple[int, ...] = ()
        if numbers or reading.mode_4:
            palette, converted = gatherer.reel().develop(numbers, len(numbers) < len(shots))
        frames = []
        for (content, _), delay in zip(shots, delays, strict=True):
            frames.append(Frame(next(converted) if isinstance(content, int) else content, delay))
            advance()
    return Animation(frames, gatherer.border, palette)


def _at_most(shots: list[Shot], rate: Fraction) -> list[Shot]:
    """What is on show at each instant of the rate, until the next. The running time stays as it is."""
    if all(shot.seconds * rate >= 1 for shot in shots):
        return shots
    total = sum(shot.seconds for shot in shots)
    instants = max(1, math.floor(total * rate))  # the last also takes what is left over
    kept = []
    elapsed = Fraction(0)
    taken = 0
    for content, seconds in shots:
        elapsed += seconds
        passed = min(instants, math.ceil(elapsed * rate))
        if passed > taken:
            kept.append(Shot(content, (total if passed == instants else passed / rate) - taken / rate))
            taken = passed
    return kept


class _Gatherer:
    def __init__(self, reading: Reading, store: IO[bytes]) -> None:
        self.reading = reading
        self.store = store
        self.shots: list[Shot] = []
        self.unpaired: tuple[tuple[bytes, ...], Fraction] | None = None
        self.border = _border(reading.background or (0, 0, 0))
        self.pictures: Reel | None = None  # one for all the files, so that stills stay still between them

    def add(self, shot: Shot) -> None:
        """For interlace, screens are joined two by two. A picture makes both fields."""
        if len(self.shots) == MAX_FRAMES:
            raise too_many_frames()
        if isinstance(shot.content, int) or not self.reading.interlace:
            if self.unpaired:
                raise DataError(
                    "interlace takes screens in pairs, one for each field, and one is left over before this"
                )
            self.shots.append(shot)
        elif self.unpaired:
            self.shots.append(Shot(self.unpaired[0] + shot.content, self.unpaired[1] + shot.seconds))
            self.unpaired = None
        else:
            self.unpaired = shot.content, shot.seconds

    def wanted(self) -> int | None:
        return None if self.reading.frames is None else self.reading.frames - len(self.shots)

    def reel(self) -> "Reel":
        from retropack.spectrum.reel import Reel

        self.pictures = self.pictures or Reel(self.store, self.reading)
        return self.pictures

    def read(self, path: Path, data: bytes) -> Iterator[tuple[Content, Fraction]]:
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
        if (is_sca or is_picture) and size != SCREEN_SIZE and not self.reading.mode_4:
            raise OptionError("--frame-size is for raw screens; this file gives Spectrum screens of 6,912 bytes")
        if is_picture:
            from retropack.spectrum.clips import read_pictures

            for picture, seconds in read_pictures(data, self.wanted(), self.reading.scale):
                yield self.reel().add(picture), seconds or TICK
        elif is_sca:
            screens, delays, self.border = sca.read_sca(data)
            for screen, delay in zip(screens, delays, strict=True):
                yield self._screen(screen), max(1, delay) * TICK
        else:
            if self.reading.mode_4 and len(data) % size and (suffix == ".scr" or not len(data) % SCREEN_SIZE):
                size = SCREEN_SIZE
            if suffix == ".scr" and size == SCREEN_SIZE:
                data = _whole_screen(data)
            if len(data) % size:
                raise DataError(
                    f"{len(data):,} bytes are not a whole number of {size:,}-byte screens, nor a picture or a .sca "
                    "file; for a delta stream use --unpack, and for other screens --frame-size"
                )
            for at in range(0, len(data), size):
                yield self._screen(data[at : at + size]), TICK

    def _screen(self, screen: bytes) -> Content:
        """To the SAM Coupé, a Spectrum screen is a picture like any other."""
        return (screen,) if len(screen) == self.reading.frame_size else self.reel().add_screen(screen)


def _border(colour: tuple[int, int, int]) -> int:
    red, green, blue = (channel >= 128 for channel in colour)
    return 4 * green + 2 * red + blue


def _whole_screen(data: bytes) -> bytes:
    """A .scr file may have the +3's disk header, or lack attributes."""
    if data.startswith(b"PLUS3DOS") and len(data) == 128 + SCREEN_SIZE:
        return data[128:]
    return data + PLAIN_ATTRIBUTES if len(data) == BITMAP_SIZE else data
