"""Packing and unpacking speed beside the baselines."""

import importlib
import io
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

from hacktools import common, nds
from harness import RACE_HEADER, Job, corpus, each, inflate_job, lzma_job, race, table

from retropack import compress, decompress

Rows = Iterator[list[object]]


def hacktools_unpacking(streams: list[bytes]) -> Job:
    def unpack(packed: bytes) -> None:
        stream = common.Stream()
        stream.f = io.BytesIO(packed)
        nds.decompress(stream, len(packed) - 4)

    return each(unpack, streams)


def against_lzma(name: str, raws: list[bytes], packing: float, unpacking: float) -> Rows:
    size = sum(map(len, raws))
    yield race(f"`{name}` pack", size, each(compress, raws, name), "lzma", lzma_job(raws), packing)
    streams = [compress(raw, name) for raw in raws]
    yield race(f"`{name}` unpack", size, each(decompress, streams, name), "inflate", inflate_job(raws), unpacking)


def against_hacktools(label: str, name: str, kind: str, packing: float, unpacking: float, **options: int) -> Rows:
    raws = corpus("gba/*")
    size = sum(map(len, raws))
    theirs = nds.CompressionType[kind]
    ours = each(compress, raws, name, **options)
    yield race(f"{label} pack", size, ours, "hacktools", each(nds.compress, raws, theirs), packing)
    ours = each(decompress, [compress(raw, name, **options) for raw in raws], name)
    their_job = hacktools_unpacking([nds.compress(raw, theirs) for raw in raws])
    yield race(f"{label} unpack", size, ours, "hacktools", their_job, unpacking)


def deltas() -> Rows:
    pairs = [
        pair
        for frames in corpus("spectrum/*.frames")
        for pair in pairwise(frames[at : at + 6912] for at in range(0, len(frames), 6912))
    ]
    ours = each(lambda pair: compress(pair[1], "zx-delta", previous=pair[0]), pairs)
    yield race("`zx-delta` pack", 6912 * len(pairs), ours, "lzma", lzma_job(raw for _, raw in pairs), 20)


def rows() -> Rows:
    yield from against_lzma("micro-machines", corpus("dos/slab*"), 0.5, 2)
    for bits in (4, 8):
        yield from against_hacktools(f"`gba-huffman` {bits}-bit", "gba-huffman", f"Huff{bits}", 3, 4, bits=bits)
    yield from against_lzma("dkc3-tilemap", [raw for raw in corpus("snes/*.map") if len(raw) < 50000], 5, 1)
    yield from deltas()
    yield from against_hacktools("`lz10`", "lz10", "LZ10", 15, 1.5)
    yield from against_hacktools("`lz11`", "lz11", "LZ11", 8, 1.5)


def report() -> None:
    """The core formats come first. Each other family has its rows in a file speed_FAMILY.py."""
    families = [importlib.import_module(path.stem) for path in sorted(Path(__file__).parent.glob("speed_*.py"))]
    table("Speed", RACE_HEADER, chain(rows(), *(family.rows() for family in families)))
