"""The four dialects and ZX0 behind one set of calls, with our players and the time that they take.

Times are T-states from a player's first instruction to the end of its RET, without contention.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files

from retropack.codecs.api import compress, info, read
from retropack.codecs.zx_delta import compact, prose
from retropack.codecs.zx_delta.frames import MODULES
from retropack.core.buffers import Bytes
from retropack.core.streams import Reader
from retropack.core.trace import Trace
from retropack.spectrum import code


def encode(dialect: str, raw: bytes, previous: bytes, screen: int) -> bytes:
    if dialect == "code":
        return code.encode(raw, previous, screen)
    if dialect == "compact":
        return compact.encode_by(raw, previous, compact.BALANCED)
    return compress(raw, "zx-delta", previous=previous, dialect=dialect, frame_size=len(raw))


def play(dialect: str, src: Bytes, offset: int, frame: bytearray, screen: int) -> tuple[int, int]:
    """Draw one delta on `frame`. Returns the offset after it, and the player's time."""
    if dialect == "code":
        return code.play(src, offset, frame, screen)
    reader = Reader(src, offset)
    if dialect == "compact":
        time = compact.play(reader, frame, None)
        return reader.at, time
    trace = Trace()
    MODULES[dialect].play(reader, frame, trace)
    if dialect == "prose":
        return reader.at, prose.t_states(trace, src[offset] == 1)
    runs, skips, copied = trace.counts["run"], trace.counts["skip"], trace.lengths["run"]
    return reader.at, 70 + 7 * (src[offset] == 1) + 50 * skips + 43 * runs + 21 * copied


def unpack(src: Bytes, offset: int, prefix: Bytes | None = None) -> tuple[bytes, int, int]:
    """A ZX0 stream's bytes, the offset after it, and the unpacker's time."""
    stream = read(src, "zx0", offset, prefix=prefix)
    return stream.data, offset + stream.packed_size, info(src, "zx0", offset, prefix=prefix)["t_states"]


@lru_cache(maxsize=8)
def pack_keyframe(screen: bytes, prefix: bytes = b"") -> bytes:
    """The full search is slow, and a budget packs the same keyframe again and again."""
    return compress(screen, "zx0", prefix=prefix)


def copying_time(size: int) -> int:
    """An LDIR or an LDDR."""
    return 21 * size - 5


def keeping_time(size: int) -> int:
    """Moving the last delta below the buffer, where it serves as a prefix."""
    return 160 + copying_time(size)


class Encoder:
    """Remembers its deltas, so that trying other settings is quick. It calls `advance` after each new one."""

    def __init__(self, advance: Callable[[], object] = lambda: None) -> None:
        self.advance = advance
        self.deltas: dict[tuple[str, bytes, bytes, int], bytes] = {}
        self.streams: dict[tuple[bytes, bytes], bytes] = {}
        self.times: dict[tuple[bytes, bytes], int] = {}

    def delta(self, dialect: str, raw: bytes, previous: bytes, screen: int) -> bytes:
        key = dialect, raw, previous, screen if dialect == "code" else 0
        if key not in self.deltas:
            self.deltas[key] = encode(*key)
            self.advance()
        return self.deltas[key]

    def shrunk(self, delta: bytes, prefix: bytes = b"") -> bytes:
        """A delta after the second stage."""
        if (delta, prefix) not in self.streams:
            self.streams[delta, prefix] = compress(delta, "zx0", "fast", prefix=prefix)
        return self.streams[delta, prefix]

    def unpacking_time(self, delta: bytes, prefix: bytes = b"") -> int:
        """What it takes to get a shrunk delta back, with moving its prefix into place."""
        if (delta, prefix) not in self.times:
            time = info(self.shrunk(delta, prefix), "zx0", prefix=prefix)["t_states"]
            self.times[delta, prefix] = time + (keeping_time(len(prefix)) if prefix else 0)
        return self.times[delta, prefix]

    def forget(self) -> None:
        self.times.clear()
        self.deltas.clear()
        self.streams.clear()


@cache
def player_file(name: str) -> bytes:
    return files("retropack.spectrum").joinpath("players", name).read_bytes()


def player_source(name: str) -> str:
    return player_file(name).decode("ascii").replace("\r\n", "\n")


@cache
def tape_symbols(player: str | None = "tape") -> dict[str, int]:
    """The addresses in a machine's player, from the assembler's lines of `name EQU 0XXXXH`."""
    lines = map(str.split, player_source(f"{player}.sym").splitlines())
    return {name: int(value[:-1], 16) for name, _, value in lines}
