"""Packs RNC streams: chooses the parse for a method and a goal, and has it written."""

from retropack.codecs.rnc import header
from retropack.codecs.rnc.propack import parse_as_propack
from retropack.codecs.rnc.search import parse_fixed, parse_huffman
from retropack.codecs.rnc.writer import write
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, LimitError


def encode(raw: Bytes, goal: str, method: int, key: int) -> bytes:
    if not len(raw):
        raise DataError("the input is empty, and the routines always unpack at least one byte")
    if goal == "original":
        parse = parse_as_propack(raw, method)
    else:
        parse = parse_huffman(raw, goal == "smallest") if method == 1 else parse_fixed(raw)
    if len(parse.ends) > header.MOST_CHUNKS:
        raise LimitError(
            f"ProPack cuts this input into {len(parse.ends)} chunks, and the header counts only {header.MOST_CHUNKS}; "
            "split it, or use another goal"
        )
    return write(raw, parse, method, key, goal == "original")
