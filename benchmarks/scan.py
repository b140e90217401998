"""The scanner's speed, misses and false hits, on images built from real assets, noise and padding."""

import random
import struct
import zlib
from collections.abc import Callable
from itertools import accumulate

from harness import MIB, RACE_HEADER, Rows, corpus, fitting, peak_memory, race, table
from peers import hacktools, installed

from retropack import compress, scan

METHOD = """\
The images are the files, raw and at any alignment, mixed with noise. The GBA streams are the files `gba/*` packed seven
ways by retropack, and five by hacktools where it is installed. Without a pointer, a stream that is only filtered cannot
be told from other data."""
MOST_PLANTED = 1 << 20  # raw bytes, so that all their streams fit in an image
PACKERS: list[Callable[[bytes], bytes]] = [
    *(lambda raw, name=name: compress(raw, name) for name in ("lz10", "lz11", "gba-rle", "gba-huffman")),
    lambda raw: compress(raw, "gba-huffman", bits=8, shared_table=True),
    lambda raw: compress(raw, "gba-diff8"),
    lambda raw: compress(raw, "gba-diff16"),
    *(peer.pack for peer in map(hacktools, ("LZ10", "LZ11", "RLE", "Huff4", "Huff8")) if installed(peer)),
]


def that_fit(pattern: str) -> list[bytes]:
    """As many of the files as there is room for."""
    raws = [raw[: MOST_PLANTED // 4] for raw in corpus(pattern)[:100]]
    return [raw for raw, total in zip(raws, accumulate(map(len, raws)), strict=True) if total <= MOST_PLANTED]


def filler(rng: random.Random, size: int) -> bytearray:
    """Raw assets at every alignment, and about as much noise."""
    raws = corpus("gba/*") + corpus("snes/*.map") + corpus("snes/*.chr") + corpus("dos/slab*")
    data = bytearray()
    while len(data) < size:
        data += rng.choice(raws) + rng.randbytes(rng.randrange(32768))
    return data[:size]


def plant(rng: random.Random, data: bytearray, streams: list[bytes], end: int) -> set[int]:
    """Write the streams over the data at aligned offsets, well apart, between 64 KiB and `end`."""
    gap = (end - 0x10000 - sum(map(len, streams))) // len(streams)
    offsets = set()
    at = 0x10000
    for stream in rng.sample(streams, len(streams)):
        offsets.add(at)
        data[at : at + len(stream)] = stream
        at = (at + len(stream) + gap - 4) & ~3
    return offsets


def gba_image(seed: int, streams: list[bytes], size: int, padding: int, pointed: bool = True) -> tuple[bytes, set[int]]:
    rng = random.Random(seed)
    data = filler(rng, size - padding) + b"\xff" * padding
    data[3], data[0xB2] = 0xEA, 0x96
    offsets = plant(rng, data, streams, size - padding) if streams else set()
    if pointed:
        struct.pack_into(f"<{len(offsets)}I", data, 0x200, *(0x08000000 + offset for offset in offsets))
    return bytes(data), offsets


def snes_image(seed: int, goal: str) -> tuple[bytes, set[int]]:
    rng = random.Random(seed)
    data = filler(rng, 4 * MIB)
    data[0xFFC0:0xFFE0] = b"STAND-IN".ljust(21) + b"\x31\0\x0c" + bytes(4) + b"\xff\xff\0\0"
    maps = [compress(raw, "dkc3-tilemap", goal) for raw in fitting(that_fit("snes/*.map"), "dkc3-tilemap")]
    offsets = plant(rng, data, maps, 4 * MIB) if maps else set()
    return bytes(data), offsets


def accuracy(streams: list[bytes]) -> Rows:
    images = {
        "GBA, 32 MiB, streams pointed to": [gba_image(1, streams, 32 * MIB, 8 * MIB)],
        "GBA, 32 MiB, no pointers": [gba_image(1, streams, 32 * MIB, 8 * MIB, pointed=False)],
        "GBA, 8 MiB, no streams, 8 images": [gba_image(seed, [], 8 * MIB, 0) for seed in range(8)],
        "SNES, 4 MiB, Rare's rules, 2 images": [snes_image(seed, "original") for seed in range(2)],
        "SNES, 4 MiB, minimal streams, 2 images": [snes_image(seed, "smallest") for seed in range(2, 4)],
        "Plain, 8 MiB, no streams, 2 images": [(bytes(filler(random.Random(k), 8 * MIB)), set()) for k in range(2)],
    }
    for name, cases in images.items():
        results = [({hit.offset for hit in scan(image)}, planted) for image, planted in cases]
        yield [
            name,
            sum(len(planted) for _, planted in results),
            sum(len(planted - found) for found, planted in results),
            sum(len(found - planted) for found, planted in results),
        ]


def report() -> None:
    streams = [packer(raw) for raw in that_fit("gba/*") for packer in PACKERS]
    image, _ = gba_image(1, streams, 32 * MIB, 8 * MIB)
    deflated = zlib.compress(image)
    row = race("`scan`, 32 MiB", len(image), lambda: scan(image), "inflate", lambda: zlib.decompress(deflated))
    table("Scan speed", RACE_HEADER, [row])
    print(f"\nIt allocates {peak_memory(lambda: scan(image)) / MIB:.1f} MiB at most, beside the image itself.")
    table("Scan accuracy", ("Image", "Streams", "Missed", "False hits"), accuracy(streams), METHOD)
