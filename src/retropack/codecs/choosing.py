"""Tries every format that suits some data."""

import os
from collections.abc import Iterable, Iterator

from retropack.codecs import CODECS, gba_cost, named
from retropack.codecs.api import inspect, pack
from retropack.codecs.codec import Codec, Facts
from retropack.codecs.options import Options, checked
from retropack.core.buffers import Buffer, Bytes, as_view
from retropack.core.errors import DataError, LimitError


def compare(
    data: Buffer, *, source: str = "ewram", destination: str = "ewram", formats: Iterable[str | os.PathLike[str]] = ()
) -> list[Facts]:
    """A row for each format, variant and filter that takes the data, smallest first.

    A filtered row is unpacked in two calls, by way of a buffer in EWRAM; its cycles are those of both. `formats` adds
    rows for descriptions, and for the formats that are left out unless they are asked for.
    """
    raw = as_view(data)
    memories = {"source": source, "destination": destination}
    for option in gba_cost.MEMORY_OPTIONS:
        checked(option, memories[option.name])
    asked = map(named, [formats] if isinstance(formats, str | os.PathLike) else formats)
    variants = {codec: codec.variants for codec in CODECS.values()} | {codec: codec.variants or [{}] for codec in asked}
    rows = [row for codec, each in variants.items() for row in _rows(raw, codec, each, memories)]
    for codec in CODECS.values():
        if codec.behind and len(raw) <= codec.format.max_size:
            rows += _filtered_rows(raw, codec, source, destination)
    return sorted(rows, key=lambda row: (row["packed_size"], row["cycles"] is None, row["cycles"]))


def _rows(raw: Bytes, codec: Codec, variants: Iterable[Options], memories: Options) -> Iterator[Facts]:
    earlier: list[tuple[Options, int]] = []
    for options in variants:
        try:
            packed, _ = pack(raw, codec.name, "smallest", options)
        except (DataError, LimitError):
            continue  # the format does not suit
        # A variant that only adds options to an earlier one is left out if they gain nothing.
        if not any(size == len(packed) and plainer.items() <= options.items() for plainer, size in earlier):
            earlier.append((options, len(packed)))
            reading = {**codec.extent(len(raw), len(packed)), **codec.only("read", options)}
            facts = inspect(packed, codec.name, 0, reading | codec.only("info", memories), None)
            row = {"format": codec.name, "options": dict(options), "filter": None, "packed_size": len(packed)}
            yield row | {key: facts.get(key) for key in ("cycles", "frames", "t_states", "vram_safe")}


def _filtered_rows(raw: Bytes, filter: Codec, source: str, destination: str) -> Iterator[Facts]:
    filtered, _ = pack(raw, filter.name, "smallest", {})
    second = inspect(filtered, filter.name, 0, {"destination": destination}, None)
    if second["room"] > len(raw):  # the filter would write past the end of the data
        return
    for name in filter.behind:
        for row in _rows(filtered, CODECS[name], CODECS[name].variants, {"source": source}):
            row["filter"] = filter.name
            if row["cycles"] is not None:  # otherwise no BIOS reads the first stage, and nothing is known of it
                row["cycles"] += second["cycles"]
                row |= {"frames": gba_cost.frames(row["cycles"]), "vram_safe": second["vram_safe"]}
            yield row
