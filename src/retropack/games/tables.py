"""The tables of facts that games keep beside their code."""

import csv
from collections.abc import Iterator
from importlib.resources import files


def rows(package: str | None, name: str) -> Iterator[list[str]]:
    """The rows of a tab-separated file in a package, without the heading."""
    return csv.reader(files(package or "").joinpath(name).read_text("utf-8").splitlines()[1:], delimiter="\t")
