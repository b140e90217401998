"""Other packers that install from PyPI. Not every platform has each, and a missing one is left out of the tables."""

import importlib
import io
import zlib
from collections.abc import Callable
from importlib.util import find_spec
from typing import NamedTuple

from harness import Job, each, inflate_job, lzma_job


class Peer(NamedTuple):
    name: str
    module: str
    pack: Callable[[bytes], bytes]
    unpack: Callable[[bytes], object] | None = None


class Baseline(NamedTuple):
    """Work to time ours against. `job` makes it from the raw files."""

    name: str
    module: str
    job: Callable[[list[bytes]], Job]


def installed(peer: Peer | Baseline) -> bool:
    return find_spec(peer.module) is not None


def packing(peer: Peer) -> Baseline:
    return Baseline(peer.name, peer.module, lambda raws: each(peer.pack, raws))


def unpacking(peer: Peer) -> Baseline:
    return Baseline(peer.name, peer.module, lambda raws: each(peer.unpack, [bytes(peer.pack(raw)) for raw in raws]))


def _imported(name: str) -> object:
    return importlib.import_module(name) if find_spec(name.partition(".")[0]) else None


_nds, _common, _oead, _crunch64 = map(_imported, ("hacktools.nds", "hacktools.common", "oead", "crunch64"))


def hacktools(kind: str) -> Peer:
    def unpack(packed: bytes) -> None:
        stream = _common.Stream()
        stream.f = io.BytesIO(packed)
        _nds.decompress(stream, len(packed) - 4)

    return Peer("hacktools", "hacktools", lambda raw: _nds.compress(raw, _nds.CompressionType[kind]), unpack)


def oead(level: int) -> Peer:
    return Peer(
        f"oead {level}", "oead", lambda raw: _oead.yaz0.compress(raw, 0, level), _oead and _oead.yaz0.decompress
    )


def crunch64(format: str) -> Peer:
    return Peer("crunch64", "crunch64", lambda raw: getattr(_crunch64, format).compress(raw))


def deflate(level: int) -> Baseline:
    return Baseline(f"zlib {level}", "zlib", lambda raws: each(zlib.compress, raws, level))


LZMA = Baseline("lzma", "lzma", lzma_job)
INFLATE = Baseline("inflate", "zlib", inflate_job)
