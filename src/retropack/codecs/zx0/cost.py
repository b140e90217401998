"""What a ZX0 stream asks of the Z80: the time to unpack it, and the spare bytes to unpack it in place."""

import sys

from retropack.codecs.codec import Facts, Stream
from retropack.codecs.zx0.decoder import decode
from retropack.core.buffers import Bytes
from retropack.core.trace import Token, Trace


class _Meter:
    """Follows the tokens through players/zx0.asm or zx0back.asm, which differ in two places only."""

    def __init__(self, first_offset: int, version: int, backwards: bool) -> None:
        self.first_offset = first_offset
        self.high_bit = 40 if backwards or version == 1 else 44  # version 2 inverts each bit of a distance
        self.new_distance = 223 if backwards else 225
        self.time = 89 if backwards else 93  # setting out, and returning at the end mark
        self.lead = -sys.maxsize  # the most by which the bytes written are ahead of the bytes read, after any token
        self.before = ""

    def add(self, token: Token) -> None:
        kind, length = str(token["kind"]), int(token["length"])
        if self.before:
            self.lead = max(self.lead, int(token["position"]) - int(token["offset"]) + self.first_offset)
        if kind == "end":
            self.time += 8 * self.high_bit
        elif kind == "copy":
            self.time += self.new_distance + self.high_bit * _extra_bits((int(token["distance"]) + 127) >> 7)
            self.time += 48 * _extra_bits(length - 1) - 10 * (length > 2)
        else:
            self.time += (102 if kind == "repeat" else 45) + 48 * _extra_bits(length)
        # The jump that chooses a token is taken for a new distance after literals, and for literals after a copy.
        jumped = kind != "repeat" if self.before == "literals" else kind == "literals" and bool(self.before)
        self.time += 21 * length + 5 * jumped
        self.before = kind


def _extra_bits(number: int) -> int:
    return number.bit_length() - 1


def describe(
    src: Bytes, offset: int, stream: Stream, trace: Trace, version: int, backwards: bool, prefix: Bytes | None
) -> Facts:
    """`t_states` run from the unpacker's first instruction to the end of its RET, without contention."""
    meter = _Meter(0 if backwards else offset, version, backwards)
    decode(src, offset, Trace(meter.add), version, backwards, prefix)
    control_bytes = stream.packed_size - trace.lengths["literals"] - trace.counts["copy"]
    gap = max(0, meter.lead - (len(stream.data) - stream.packed_size))
    return {"t_states": meter.time + 12 * control_bytes, "gap": gap}
