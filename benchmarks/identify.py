"""`identify` on seeded random formats, and on other encoders' streams while no format has a name.

Usage: python benchmarks/identify.py [COUNT [FIRST_SEED]]
"""

import statistics
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import SHARED, corpus, table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from identify_support import background, make_case, trial, vector_case, without_names

IMAGE_SIZE = 4 << 20
VERDICTS = ("recovered", "unusable", "not found", "wrong")


def seeded(files: list[bytes], image: bytes, seeds: range) -> list[object]:
    verdicts: Counter[str] = Counter()
    times = []
    for seed in seeds:
        verdict, seconds = trial(make_case(seed, files, image))
        verdicts[verdict] += 1
        times.append(seconds)
        if verdict != "recovered":
            print(f"seed {seed}: {verdict}", file=sys.stderr)
    return [len(seeds), *(verdicts[each] for each in VERDICTS), f"{statistics.median(times):.2f}", f"{max(times):.1f}"]


def vectors(image: bytes) -> Iterator[list[object]]:
    for path in sorted((SHARED / "vectors/described").glob("*.toml")):
        with without_names():
            verdict, seconds = trial(vector_case(path, image))
        yield [path.stem, verdict, f"{seconds:.2f}"]


def main(count: int = 200, first: int = 0) -> None:
    files = [file for name in ("gba/*", "snes/*.chr", "snes/*.map", "dos/*.raw") for file in corpus(name)]
    image = background(files, IMAGE_SIZE)
    table("Other encoders' streams", ("Format", "Verdict", "CPU seconds"), vectors(image))
    if count:
        header = ("Formats", *(each.capitalize() for each in VERDICTS), "Median CPU seconds", "Most")
        table("Random formats", header, [seeded(files, image, range(first, first + count))])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
