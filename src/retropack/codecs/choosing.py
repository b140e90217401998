"""Tries every format that suits some data."""

from collections.abc import Iterator
from typing import Any

from retropack.codecs import CODECS, gba_cost, gba_rle
from retropack.codecs.api import info, pack
from retropack.codecs.codec import as_view
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, LimitError

FILTERS = ("gba-diff8", "gba-diff16")
BEHIND_A_FILTER = ("gba-huffman", "lz10", "lz11", "gba-rle")
VARIANTS: dict[str, list[dict[str, Any]]] = {
    "gba-huffman": [{"bits": 4}, {"bits": 8}, {"bits": 8, "shared_table": True}],
    "lz10": [{}, {"vram_safe": False}],
    "gba-bitunpack": [
        {"source_bits": narrow, "output_bits": wide} for wide in (4, 8) for narrow in (1, 2, 4) if narrow < wide
    ],
    **{name: [] for name in FILTERS},
}


def compare(data: Any, *, source: str = "ewram", destination: str = "ewram") -> list[dict[str, Any]]:
    """A row for each format, variant and filter that takes the data, smallest first.

    A filtered row is unpacked in two calls, by way of a buffer in EWRAM; its cycles are those of both.
    """
    raw = as_view(data)
    memories = gba_rle.CODEC.settle("info", {"source": source, "destination": destination})
    rows = [row for name in CODECS for row in _rows(raw, name, memories)]
    for filter in FILTERS:
        if len(raw) <= CODECS[filter].format.max_size and not (filter == "gba-diff16" and len(raw) & 1):
            filtered, _ = pack(raw, filter, "smallest", {})
            second = info(filtered, filter, destination=destination)
            for name in BEHIND_A_FILTER:
                for row in _rows(filtered, name, {"source": source}):
                    row |= {"filter": filter, "vram_safe": second["vram_safe"]}
                    if row["cycles"] is not None:
                        row["cycles"] += second["cycles"]
                        row["frames"] = gba_cost.frames(row["cycles"])
                    rows.append(row)
    return sorted(rows, key=lambda row: (row["packed_size"], row["cycles"] is None, row["cycles"]))


def _rows(raw: Bytes, name: str, memories: dict[str, str]) -> Iterator[dict[str, Any]]:
    codec = CODECS[name]
    sizes = set()
    for options in VARIANTS.get(name, [{}]):
        try:
            packed, _ = pack(raw, name, "smallest", options)
        except (DataError, LimitError):
            continue  # the format does not suit
        if (options.get("bits"), len(packed)) not in sizes:  # a variant that gains nothing is left out
            sizes.add((options.get("bits"), len(packed)))
            facts = info(packed, name, **codec.only("read", options), **codec.only("info", memories))
            row = {"format": name, "options": dict(options), "filter": None, "packed_size": len(packed)}
            yield row | {key: facts.get(key) for key in ("cycles", "frames", "t_states", "vram_safe")}
