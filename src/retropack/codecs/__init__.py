"""The formats, and their registry. A new format is one more entry in CODECS."""

from retropack.codecs import (
    dkc3_tilemap,
    dkc_graphics,
    gba_auto,
    gba_bitunpack,
    gba_diff,
    gba_huffman,
    gba_lz,
    gba_rle,
    micro_machines,
    nintendo,
    zx0,
    zx_delta,
)
from retropack.codecs.codec import Codec
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, OptionError

CODECS = {
    codec.name: codec
    for codec in (
        micro_machines.CODEC,
        gba_huffman.CODEC,
        dkc3_tilemap.CODEC,
        zx_delta.CODEC,
        gba_lz.LZ10,
        gba_lz.LZ11,
        gba_rle.CODEC,
        gba_diff.DIFF8,
        gba_diff.DIFF16,
        gba_bitunpack.CODEC,
        dkc_graphics.CODEC,
        zx0.CODEC,
    )
}
AUTO = gba_auto.CODEC.name
BY_TYPE_BYTE = {kind: codec for codec in CODECS.values() for kind in codec.type_bytes}


def named(name: str) -> Codec:
    if name == AUTO:
        return gba_auto.CODEC
    if not isinstance(name, str) or name not in CODECS:
        raise OptionError(f"there is no format {name!r}; the formats are: {', '.join(CODECS)}")
    return CODECS[name]


def recognise(src: Bytes, offset: int) -> Codec:
    """The format that the header at `offset` names."""
    at = nintendo.skip_prefix(src, offset)
    if at < len(src) and src[at] in BY_TYPE_BYTE:
        return BY_TYPE_BYTE[src[at]]
    found = f"the byte 0x{src[at]:02X} at 0x{at:X} names no format" if at < len(src) else "there is no header"
    headless = ", ".join(name for name, codec in CODECS.items() if not codec.type_bytes)
    advice = "check the offset (`retropack scan` lists those in a ROM), or name a format without a type byte"
    raise DataError(f"{found}; {advice}: {headless}", at)
