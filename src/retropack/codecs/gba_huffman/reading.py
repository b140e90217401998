"""Reads a Huffman stream either as it was meant or as the console does."""

from typing import NamedTuple

from retropack.codecs import nintendo
from retropack.codecs.codec import Decoded
from retropack.codecs.gba_huffman.decoder import Walker, pack_words
from retropack.core.buffers import Bytes
from retropack.core.errors import cut_short, damaged
from retropack.core.trace import Trace


class Reading(NamedTuple):
    data: bytes
    end: int
    warnings: tuple[str, ...]
    symbols: int
    bits: int


def decode(src: Bytes, offset: int, trace: Trace | None, bios: bool) -> Decoded:
    return read(src, offset, trace, bios)[:3]


def read(src: Bytes, offset: int, trace: Trace | None, bios: bool) -> Reading:
    kind, size, table = nintendo.read_header(src, offset)
    width = kind & 15
    if width not in (4, 8) and not bios:
        raise damaged(table - 4, f"the symbol width is {width}, and the console garbles all but 4 and 8")
    if not size:
        return Reading(b"", table, (), 0, 0)
    if table >= len(src) or table + 2 * (src[table] + 1) > len(src):
        raise cut_short(len(src), "the tree table")

    warnings = []
    if not src[table] & 1:
        fault = "the table's length is no multiple of 4, so the console loads the code bits misaligned and garbles them"
        if not bios:
            raise damaged(table, fault)
        warnings.append(fault)
    per_word = (width & 7) + 4
    count = (size + 3) // 4 * per_word if bios else size * 8 // width
    # The console finishes its last word with whatever follows the stream.
    walker = Walker(src, table, count, count - per_word if bios else count, width, size, trace)
    data = walker.run(width == 4)
    if width not in (4, 8):
        data = pack_words(data, width, per_word)
        warnings.append(f"the console packs {width}-bit symbols wrongly, and this model of how is unverified")
    if walker.end > len(src):
        warnings.append("the last word needs bits from beyond the end of the input; zeros stand in for them")
    if walker.furthest_node >= walker.body:
        warnings.append("the tree leaves its declared table, which works on the GBA but not on the DS")
    return Reading(data, min(len(src), max(walker.end, walker.furthest_node + 1)), tuple(warnings), count, walker.bit)
