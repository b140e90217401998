"""Where the pictures are in the DOS files. The layouts are VorticonCmdr's and emdzej's findings."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from retropack.core.errors import DataError
from retropack.games.micro_machines import dos_tracks

SERIES = re.compile(r"ROUND\dBR\.(PR|VH)0|COMPRESS\.PI0|BITSFILE\.PH0")
PARTS = re.compile(
    r"ROUND\dBR\.(PR|VH)\d|COMPRESS\.PI\d|BITSFILE\.PH\d|(ROUND\d|INTRO)\.PAL|" + dos_tracks.FILES.pattern
)
ALL = 1 << 20


class Sheet(NamedTuple):
    """Frames back to back, a byte a pixel. Without a height it is `width` bytes that are not pixels."""

    name: str
    start: int
    width: int
    height: int
    frames: int
    across: int | None = None


FRONT_END = (
    Sheet("fchappy", 0x00000, 48, 48, 22),
    Sheet("fcsad", 0x0C600, 48, 48, 22),
    Sheet("fcfrown", 0x18C00, 48, 48, 11),
    Sheet("fcnormal", 0x1EF00, 48, 48, 14),
    Sheet("thumb", 0x26D00, 48, 32, 3),
    Sheet("minature", 0x27F00, 32, 16, 38),
    Sheet("badge", 0x2CB00, 72, 32, 1),
    Sheet("case", 0x2D400, 8, 8, 100, across=10),
    Sheet("case_map", 0x2ED00, 674, 0, 1),
    Sheet("cup", 0x2EFB0, 96, 8, 10, across=1),
    Sheet("intro", 0x30D70, 96, 64, 9),
    Sheet("words", 0x3E570, 96, 16, 3, across=1),
    Sheet("selgam", 0x3F770, 96, 64, 6),
    Sheet("logo", 0x48780, 248, 96, 1),
    Sheet("nos", 0x4E480, 24, 32, 4),
    Sheet("font1", 0x4F080, 8, 8, 38),
    Sheet("font2", 0x4FA00, 8, 16, 38),
    Sheet("frame", 0x51630, 8, 8, 4),
)
BITSFILE = (
    Sheet("wheel_puffs", 0x0000, 8, 8, 24, across=8),
    Sheet("knock_out", 0x0600, 24, 24, 6),
    Sheet("ranking_icon", 0x1380, 16, 16, 1),
    Sheet("digits", 0x1480, 8, 16, 11),
    Sheet("lights_and_flag", 0x1A00, 16, 16, 3),
    Sheet("places", 0x1D00, 16, 8, 4),
    Sheet("splash", 0x1F00, 32, 32, 5),
    Sheet("projectile", 0x3300, 8, 8, 5),
    Sheet("banners", 0x3440, 88, 24, 6, across=1),
)
VEHICLES = {
    "8": (Sheet("vehicle", 0, 24, 24, 9), Sheet("rotor", 0x1440, 32, 32, ALL)),
    "9": (Sheet("vehicle", 0, 40, 40, ALL),),
}


def game_files(folder: Path) -> dict[str, Path]:
    """The packed files, palettes and tracks in the folder and its GAME1, by their names in capitals."""
    entries = sorted(folder.iterdir())
    entries += [
        path
        for entry in entries
        if entry.name.upper() == "GAME1" and entry.is_dir()
        for path in sorted(entry.iterdir())
    ]
    files: dict[str, Path] = {}
    for path in entries:
        if PARTS.fullmatch(path.name.upper()) and files.setdefault(path.name.upper(), path) != path:
            raise DataError(f"{files[path.name.upper()]} and {path} are the same file of the game; remove one")
    if not any(SERIES.fullmatch(name) for name in files):
        raise DataError(f"{folder} has none of Micro Machines' files, such as COMPRESS.PI0 or GAME1/ROUND1BR.PR0")
    return files


def palettes_for(series: str) -> list[str]:
    """The palette files that suit a series, best first. BITSFILE is shown in that of whichever round it is."""
    if series.startswith("ROUND"):
        return [f"{series[:6]}.PAL"]
    return ["INTRO.PAL"] if series.startswith("COMPRESS") else [f"ROUND{number}.PAL" for number in range(1, 10)]


def sheets(series: str, size: int) -> Iterator[Sheet]:
    """As much of each as `size` bytes hold, named with a folder."""
    folder, table = {"C": ("front_end", FRONT_END), "B": ("bitsfile", BITSFILE)}.get(
        series[0], (series[:6].lower(), ())
    )
    if series.endswith("PR0"):
        table = (Sheet("tiles", 0, 16, 16, ALL, across=16),)
    elif series.endswith("VH0"):
        table = VEHICLES.get(series[5], (Sheet("vehicle", 0, 24, 24, ALL),))
    for sheet in table:
        frames = min(sheet.frames, (size - sheet.start) // (sheet.width * (sheet.height or 1)))
        if frames > 0:
            yield sheet._replace(name=f"{folder}/{sheet.name}", frames=frames)
