"""Packed sizes beside the best other encoder on each file, as the corpus's targets record it."""

import json
from collections import defaultdict
from collections.abc import Iterator

from harness import SHARED, table, targets

import retropack


def rows() -> Iterator[list[object]]:
    groups = defaultdict(list)
    for row in targets("sizes.tsv"):
        groups[row["format"], row["options"]].append(row)
    for format in retropack.formats():
        for (name, text), group in groups.items():
            if name != format.name:
                continue
            options = json.loads(text)
            raws = [(SHARED / row["file"]).read_bytes() for row in group]
            sizes = [len(retropack.compress(raw, name, **options)) for raw in raws]
            met = sum(size <= int(row["target"]) for size, row in zip(sizes, group, strict=True))
            yield [
                " ".join([f"`{name}`", *(f"{key}={value}" for key, value in options.items())]),
                sum(map(len, raws)),
                sum(sizes),
                sum(int(row["peer_size"]) for row in group),
                ", ".join(sorted({row["peer"].split("-")[0] for row in group})),
                f"{met} of {len(group)}",
            ]


def report() -> None:
    table("Size", ("Format", "Raw", "retropack", "Best other", "Others", "Targets met"), rows())
