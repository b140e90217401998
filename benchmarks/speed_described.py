"""Speed of the one decoder and encoder that serve all described formats."""

from harness import corpus
from speed import Rows, against_lzma


def rows() -> Rows:
    for name in ("okumura", "prs", "comper", "lzf"):
        yield from against_lzma(name, corpus("snes/*.chr"), 0.5, 0.3)
