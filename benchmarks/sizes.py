"""Packed sizes for each goal, beside another packer's where one installs."""

from harness import Rows, goals, table
from peers import installed
from subjects import SUBJECTS

from retropack import compress

GOALS = ("smallest", "fast", "original")
METHOD = "Bytes, summed over the files that the format can hold."


def rows() -> Rows:
    for subject in SUBJECTS:
        raws, peer = subject.raws(), subject.peer
        sizes = [
            sum(len(compress(raw, subject.format, goal, **subject.options)) for raw in raws)
            if goal in goals(subject.format)
            else ""
            for goal in GOALS
        ]
        other = f"{sum(len(peer.pack(raw)) for raw in raws):,} ({peer.name})" if peer and installed(peer) else ""
        yield [subject.label, len(raws), sum(map(len, raws)), *sizes, other]


def report() -> None:
    table("Size", ("Format", "Files", "Raw", *(f"`{goal}`" for goal in GOALS), "Another packer"), rows(), METHOD)
