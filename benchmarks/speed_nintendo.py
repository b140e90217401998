"""Yaz0, Yay0, MIO0 and BLZ beside oead and crunch64."""

from collections.abc import Iterator

import crunch64
import oead
from harness import corpus, each, race

from retropack import compress, decompress


def rows() -> Iterator[list[object]]:
    raws = corpus("gba/*")
    size = sum(map(len, raws))
    packing = each(oead.yaz0.compress, raws, 0, 9)
    unpacking = each(oead.yaz0.decompress, [bytes(oead.yaz0.compress(raw, 0, 9)) for raw in raws])
    for name in ("yaz0", "yay0", "mio0", "blz"):
        yield race(f"`{name}` pack", size, each(compress, raws, name), "oead 9", packing, 1)
        if name != "blz":
            theirs = each(getattr(crunch64, name).compress, raws)
            yield race(f"`{name}` original", size, each(compress, raws, name, "original"), "crunch64", theirs, 3)
        ours = each(decompress, [compress(raw, name) for raw in raws], name)
        yield race(f"`{name}` unpack", size, ours, "oead", unpacking, 1.5)
    theirs = each(oead.yaz0.compress, raws, 0, 6)
    yield race("`yaz0` fast", size, each(compress, raws, "yaz0", "fast"), "oead 6", theirs, 1)
