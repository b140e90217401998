"""Codemasters' LZ, from Micro Machines on DOS and the Master System. See docs/formats/micro-machines.md.

No header. A control byte gives eight flags, top bit first: 0 is a literal, 1 an opcode v with operands a b c.

    00-0E  v+8 literals           0F  a+30 literals, or FF and a 16-bit count   (an opcode follows, flag-free)
    10-1E  repeat, (v&15)+2       1F  repeat, a+17
    20-4F  copy (v&15)+3 from ((v>>4)-2)*256+a+2 back
    50-5E  copy b+4 from (v&15)*256+a+1 back          5F  copy c+4 from a*256+b+1 back
    60-6F  copy (v&15)+3 backwards, from a+1 back
    70-7E  count up, (v&15)+2     7F  count up, a+17 in 8 bits
    80-FE  copy L=(v>>5&3)+2 from (v&31)+L back       FF  end
"""

from retropack.codecs.codec import GOALS, Codec, Format, Probe, deferred
from retropack.codecs.options import Option

MAX_SIZE = 0x10000  # addresses are 16 bits
DIALECT = Option("dialect", str, "game", ("read",), "Whose reading of opcode 7F to follow.", ("game", "article"))
LONG_COUNTS = Option(
    "long_counts", bool, False, ("write",), "Use opcode 7F, which decoders that follow the article misread."
)

CODEC = Codec(
    Format("micro-machines", "Micro Machines LZ (DOS, Master System)", MAX_SIZE, GOALS, (DIALECT, LONG_COUNTS)),
    suffix=".mm",
    decode=deferred("micro_machines.decoder", "decode"),
    encode=deferred("micro_machines.encoder", "encode"),
    probe=Probe(deferred("micro_machines.probe", "judge"), deferred("micro_machines.probe", "sift")),
)
