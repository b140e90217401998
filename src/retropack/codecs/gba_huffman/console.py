"""What a call of HuffUnComp does on the console: its cost, and its effect on memory and registers."""

from typing import NamedTuple

from retropack.codecs import gba_cost, nintendo
from retropack.codecs.codec import Facts, Stream
from retropack.codecs.gba_huffman.reading import Reading, read
from retropack.core.buffers import Buffer, Bytes, as_view
from retropack.core.errors import OptionError
from retropack.core.numbers import as_integer
from retropack.core.trace import Trace

REGIONS = {2: "ewram", 3: "iwram", 6: "vram"} | dict.fromkeys(range(8, 14), "rom")  # by an address's top byte


class HuffUnComp(NamedTuple):
    """`data` is the whole words written at r1. `cycles` is None where no model covers the call."""

    refused: bool
    data: bytes
    r0: int
    r1: int
    r3: int
    cycles: int | None
    warnings: tuple[str, ...]


def huff_uncomp(
    data: Buffer, r0: int = 0x02000000, r1: int = 0x02020000, r3: int = 0, *, fast_rom: bool = False
) -> HuffUnComp:
    """Model SWI 0x13. `data` is the memory from the address r0 on. Other registers and the flags do not change."""
    r0, r1, r3 = _register("r0", r0), _register("r1", r1), _register("r3", r3)
    if not r0 & 0x0E000000:  # the BIOS refuses to read from its own addresses
        return HuffUnComp(True, b"", r0, r1, r3, None, ())
    if (r0 | r1) & 3:
        raise OptionError("gba-huffman: r0 and r1 must be word aligned")
    src = as_view(data)
    reading = read(src, 0, None, bios=True)
    source, destination = REGIONS.get(r0 >> 24), REGIONS.get(r1 >> 24)
    if source == "rom" and fast_rom:
        source = "fast-rom"
    table = nintendo.skip_prefix(src, 0) + 4
    code_bits = table + 2 * (int.from_bytes(src[table : table + 1]) + 1)
    return HuffUnComp(
        False,
        reading.data,
        r0 + code_bits + 4 * _input_words(reading),
        r1 + len(reading.data),
        int.from_bytes(reading.data[-4:], "little"),
        _cycles(reading, source, destination) if source and destination else None,
        reading.warnings,
    )


def describe(src: Bytes, offset: int, stream: Stream, trace: Trace, bios: bool, source: str, destination: str) -> Facts:
    reading = read(src, offset, None, bios=True)
    width = src[nintendo.skip_prefix(src, offset)] & 15
    # Only this case has been measured on a console: one 8-bit stream, and the empty one.
    verified = source == destination == "ewram" and width == 8
    cycles = _cycles(reading, source, destination)
    return {"bits": width, **gba_cost.facts(0x13, len(reading.data), True, cycles, destination, verified)}


def _register(name: str, value: object) -> int:
    number = as_integer(value)
    if number is None or not 0 <= number <= 0xFFFFFFFF:
        raise OptionError(f"gba-huffman: {name} must be a 32-bit number, not {value!r}")
    return number


def _input_words(reading: Reading) -> int:
    return (reading.bits + 31) // 32


def _cycles(reading: Reading, source: str, destination: str) -> int:
    byte, word = gba_cost.MEMORIES[source]
    if not reading.data:
        return 110 + 2 * byte + word
    return (
        (107 + 2 * byte + word)
        + reading.bits * (25 + 2 * byte)
        + reading.symbols * (14 + byte)
        + _input_words(reading) * (9 + word)
        + len(reading.data) // 4 * gba_cost.MEMORIES[destination].word
    )
