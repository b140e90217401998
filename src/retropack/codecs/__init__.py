"""The formats, and their registry. A new format is one more line in CODECS."""

import os

from retropack.codecs.codec import Codec
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, OptionError
from retropack.core.registry import Registry

CODECS: Registry[Codec] = Registry(
    __name__,
    {
        "micro-machines": "micro_machines:CODEC",
        "gba-huffman": "gba_huffman:CODEC",
        "dkc3-tilemap": "dkc3_tilemap:CODEC",
        "zx-delta": "zx_delta:CODEC",
        "lz10": "gba_lz:LZ10",
        "lz11": "gba_lz:LZ11",
        "gba-rle": "gba_rle:CODEC",
        "gba-diff8": "gba_diff:DIFF8",
        "gba-diff16": "gba_diff:DIFF16",
        "gba-bitunpack": "gba_bitunpack:CODEC",
        "dkc-graphics": "dkc_graphics:CODEC",
        "zx0": "zx0:CODEC",
        # Nintendo's later formats.
        "yaz0": "yaz0:CODEC",
        "yay0": "yay0:YAY0",
        "mio0": "yay0:MIO0",
        "blz": "blz:CODEC",
        # SNES and Game Boy games, and RNC.
        "lc-lz2": "snes_lz:LC_LZ2",
        "lc-lz3": "snes_lz:LC_LZ3",
        "hal": "snes_lz:HAL",
        "rnc": "rnc:CODEC",
        # Mega Drive games.
        "kosinski": "kosinski:CODEC",
        "nemesis": "nemesis:CODEC",
        "enigma": "enigma:CODEC",
        # Formats that a description defines.
        "okumura": "described.shipped:OKUMURA",
        "szdd": "described.shipped:SZDD",
        "saxman": "described.shipped:SAXMAN",
        "comper": "described.shipped:COMPER",
        "prs": "described.shipped:PRS",
        "lzf": "described.shipped:LZF",
        "heatshrink": "described.shipped:HEATSHRINK",
        # No packing at all.
        "raw": "raw:CODEC",
    },
)
# Names for packing only: each writes whichever of several formats comes out smallest.
CHOOSERS: Registry[Codec] = Registry(__name__, {"gba-auto": "gba_auto:CODEC"})
RAW = "raw"


def named(name: str | os.PathLike[str]) -> Codec:
    """The format with that name, or the one that a file whose name ends in .toml describes."""
    if isinstance(name, str):
        if name in CODECS:
            return CODECS[name]
        if name in CHOOSERS:
            return CHOOSERS[name]
    if isinstance(name, str | os.PathLike) and str(os.fspath(name)).lower().endswith(".toml"):
        from retropack.codecs.described import from_file

        return from_file(name)
    raise OptionError(f"there is no format {name!r}; the formats are: {', '.join(CODECS)}, and any FILE.toml")


def reader_of(name: str | None, src: Bytes, offset: int) -> Codec:
    """The format that was named, or else the one that the header at `offset` names."""
    if isinstance(name, str) and name in CODECS.loaded:  # a small stream takes only a few microseconds to unpack
        return CODECS.loaded[name]
    if name is not None and not (isinstance(name, str) and name in CHOOSERS):
        return named(name)
    for codec in CODECS.values():
        if codec.is_named_at(src, offset):
            return codec
    at = max(codec.header_at(src, offset) for codec in CODECS.values())
    found = f"the byte 0x{src[at]:02X} at 0x{at:X} names no format" if at < len(src) else "there is no header"
    headless = ", ".join(name for name, codec in CODECS.items() if not codec.magic)
    advice = "check the offset (`retropack scan` lists those in a ROM), or name a format without a type byte"
    raise DataError(f"{found}; {advice}: {headless}", at)
