"""A first guess at what unnamed GBA data is."""

import numpy as np

from retropack.core.buffers import Bytes

TEXT = bytes(range(32, 127)) + b"\t\r\n"


def gba_layout(raw: Bytes) -> str | None:
    """gba4, gba8 or bgr555; None for what is not whole tiles, or is text, or is 16-bit words as maps are."""
    sample = bytes(raw[:0x8000])
    if not sample or len(raw) % 32 or (b" " in sample and len(set(sample)) > 20 and not sample.translate(None, TEXT)):
        return None
    data = np.frombuffer(sample, np.uint8)

    def echo(distance: int) -> float:
        """How often a byte other than 0 recurs so far on."""
        drawn = data[:-distance] != 0
        return float(((data[distance:] == data[:-distance]) & drawn).sum() / max(1, drawn.sum()))

    if len(raw) in (32, 512) and data[1::2].max() < 128 and len(set(sample[1::2])) >= 8 and max(echo(1), echo(4)) < 0.1:
        return "bgr555"
    if echo(1) < 0.12 and echo(2) > echo(1) + 0.04 and len(set(sample[1::2])) * 2 < len(set(sample[::2])):
        return None
    # A pixel resembles the one below it, which is a row of 4 or 8 bytes on.
    return "gba8" if len(raw) % 64 == 0 and echo(8) > echo(4) + 0.05 else "gba4"
