"""Unpacks and packs Yaz0 streams, whose tokens are those of LZ11 in another spelling."""

from retropack.codecs.codec import Decoded
from retropack.codecs.gba_lz import decoder, encoder
from retropack.codecs.gba_lz.spelling import Spelling
from retropack.codecs.nintendo import past_size
from retropack.codecs.yaz0 import MAGIC, MAX_SIZE
from retropack.codecs.yaz0.header import HEADER, read_header
from retropack.core import lzss
from retropack.core.buffers import Bytes
from retropack.core.trace import Trace

SPELLING = Spelling((2, 18), copy_flag=0, length_last=True)
GRAMMAR = lzss.Grammar(1, 4096, SPELLING.longest)


def decode(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    size = read_header(src, offset, MAGIC, MAX_SIZE)[0]
    raw, end, extra = decoder.unpack(src, offset + HEADER.size, size, SPELLING, trace)
    if extra:
        raise past_size(end - 1, extra)
    return raw, end, ()


def choose_tokens(raw: Bytes, grammar: lzss.Grammar, goal: str) -> lzss.Path:
    """Nintendo's packers for Yaz0, Yay0 and MIO0 all chose alike."""
    if goal == "original":
        return lzss.greedy(raw, grammar, far=True, look_ahead=True)
    return lzss.parse(raw, grammar, goal)


def encode(raw: Bytes, goal: str, alignment: int) -> bytes:
    return HEADER.pack(MAGIC, len(raw), alignment, 0) + encoder.write(raw, choose_tokens(raw, GRAMMAR, goal), SPELLING)
