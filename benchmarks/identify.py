"""`identify` on seeded random formats, and on formats of other kinds that games have."""

import statistics
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from harness import corpus, table

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from identify_formats import FORMATS
from identify_support import Case, background, make_case, trial

IMAGE_SIZE = 4 << 20
VERDICTS = ("recovered", "unusable", "not found", "wrong")
METHOD = """\
Each trial packs 1,000 to 16,000 bytes of a file and hides the stream in 4 MiB of noise, padding and other streams.
Seven dumps in ten may have other bytes around the data. "Recovered" means that the stream's place and bytes are right,
and that the true description reads new data packed with the found one; "unusable" means only the first."""


def row(name: str, cases: Iterable[Case]) -> list[object]:
    verdicts, times = zip(*map(trial, cases), strict=True)
    counts = Counter(verdicts)
    seconds = [f"{statistics.median(times):.2f}", f"{max(times):.1f}"]
    return [name, len(times), *(counts[each] for each in VERDICTS), *seconds]


def report() -> None:
    files = [file for pattern in ("gba/*", "snes/*.chr", "snes/*.map", "dos/slab*") for file in corpus(pattern)]
    files = [file for file in files if len(set(file)) >= 4]
    image = background(files, IMAGE_SIZE)
    groups = {
        "Seeded random formats, packed greedily": (make_case(seed, files, image) for seed in range(200)),
        "Other kinds, packed minimally": (
            make_case(seed, files, image, text) for seed, text in enumerate(2 * list(FORMATS.values()))
        ),
    }
    header = ("Formats", "Trials", *(each.capitalize() for each in VERDICTS), "Median CPU seconds", "Most")
    table("Identifying formats", header, (row(*group) for group in groups.items()), METHOD)
