"""Sifts an image for Nintendo streams, by whether a packer could have written what follows a header.

Noise decodes all too easily, but packers leave marks: they end exactly, waste little, and build whole trees.
A verdict is NO, POSSIBLE (it might decode), TIDY (convincing if pointed to) or EVIDENT (convincing alone).
"""

from array import array

from retropack.core import cython, words
from retropack.core.buffers import Bytes, Ints, ints

NO, POSSIBLE, TIDY, EVIDENT = range(4)
MOST_RAW = 0x40000  # all of EWRAM. Only LZ, whose noise fails at once, is followed further
SAMPLE = 1024


@cython.boundscheck(False)  # a header's 8 bytes are inside the image
def find_candidates(data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
    """(offset, verdict) for each multiple of `step` with a verdict of `least` or better."""
    found: list[tuple[int, int]] = []
    scratch = bytearray(SAMPLE + 64)
    seen = ints(1024)
    at = 0
    while True:
        verdict = 0
        with cython.nogil:
            while at + 6 <= len(data):
                header = words.load32(data, at)
                kind = header & 255
                size = header >> 8
                if size and (size <= MOST_RAW or kind >> 1 == 8):
                    if kind >> 1 == 8:
                        verdict = _lz(data, at + 4, size, kind == 0x11, scratch, seen)
                    elif kind == 0x30:
                        verdict = _rle(data, at + 4, size, least)
                    elif kind == 0x24 or kind == 0x28:
                        verdict = _huffman(data, at + 4, kind & 15, seen)
                    elif kind == 0x81 or kind == 0x82:  # a filter leaves no mark at all
                        verdict = TIDY if size <= len(data) - at - 4 else NO
                    if verdict >= least:
                        break
                at += step
        if verdict < least:
            return found
        found.append((at, verdict))
        at += step


@cython.boundscheck(False)  # whole words inside the image
def find_pointers(data: Bytes, base: int, targets: Bytes) -> Ints:
    """Offsets of the aligned words that hold `base` plus an aligned offset whose bit is set in `targets`."""
    found = array("i")
    limit = min(len(data), 32 * len(targets), 1 << 25)
    for at in range(0, min(len(data), 1 << 25) - 3, 4):
        target = words.load32(data, at) - base
        if 0 <= target < limit and not target & 3 and targets[target >> 5] >> (target >> 2 & 7) & 1:
            found.append(at)
    return found


def _lz(data: Bytes, at: int, size: int, lz11: bool, out: bytearray, seen: Ints) -> int:
    """Walk the tokens, and unpack the first few. Three literals that were there to be copied are waste."""
    start = at
    pos = literals = in_a_row = filled = wasted = flags = flags_left = 0
    distances = 0  # a bit for each one met, modulo 64
    while pos < size:
        if pos >= SAMPLE and 16 * wasted > literals:
            return POSSIBLE
        if not flags_left and at < len(data):
            flags = data[at]
            flags_left = 8
            at += 1
        if at >= len(data):
            return NO
        flags_left -= 1
        if flags >> flags_left & 1:
            token = words.swap64(words.peek64(data, at)) >> 32
            extra = 0 if not lz11 or token >> 29 else 1 + (token >> 28)
            token >>= 16 - 8 * extra
            length = (token >> 12 & 0xFFFF) + (3 if not lz11 else 1 if not extra else 17 if extra == 1 else 273)
            distance = (token & 0xFFF) + 1
            if distance > pos:
                return NO
            if pos < SAMPLE:
                words.copy_back(out, pos, distance, min(length, SAMPLE - pos))
            distances |= words.shift_left(1, distance & 63)
            in_a_row = 0
            at += 2 + extra
            pos += length
        elif pos >= SAMPLE:
            at += 1
            pos += 1
        else:
            out[pos] = data[at]
            literals += 1
            in_a_row += 1
            filled += data[at] != 0
            at += 1
            pos += 1
            if in_a_row >= 3:
                three = words.load32(out, pos - 3) & 0xFFFFFF
                key = (three * 2531 ^ three >> 11) & 1023
                earlier = seen[key]  # perhaps left by another probe, so it is checked
                if 0 <= earlier < pos - 4 and words.load32(out, earlier) & 0xFFFFFF == three:
                    wasted += 1
                if not pos - 5 < earlier < pos:
                    seen[key] = pos - 3
    if not distances:  # stored as it is, which hackers' tools do, or a stretch of zeros, which is no stream
        return TIDY if 4 * filled >= literals and (size >= 64 or not wasted) else POSSIBLE
    if 16 * wasted > literals or pos - size > 17 or (pos > size and lz11):
        return POSSIBLE
    variety = 0
    while distances:
        distances &= distances - 1
        variety += 1
    # Past its first 4 KiB any noise is valid, and as LZ11 it makes megabytes.
    shrinks = at - start < size and size >= 32 and (size <= MOST_RAW or size >> 5 < at - start)
    return EVIDENT if shrinks and variety >= (5 if pos == size else 32) else TIDY


def _rle(data: Bytes, at: int, size: int, least: int) -> int:
    """Waste is a long run among literals, or neighbouring blocks that would fit in fewer."""
    start = at
    pos = blocks = runs = wasted = 0
    last_value = last_length = older_length = -1  # the value is 256 for literals
    while pos < size:
        if at + 2 > len(data):
            return NO
        control = data[at]
        value = 256 if control < 128 else data[at + 1]
        length = control + 1 if control < 128 else control - 125
        at += 2 if control >= 128 else 1 + length
        if at > len(data):
            return NO
        longest = 128 if control < 128 else 130
        if value == last_value:
            wasted += last_length + length <= longest or older_length + last_length + length <= 2 * longest
        older_length = last_length if value == last_value else 1000
        last_value = value
        last_length = length
        if control >= 128:
            runs += 1
        else:
            for k in range(at - length, at - 5):
                if data[k] == data[k + 5] and words.load32(data, k) == words.load32(data, k + 1):
                    wasted += 1
                    break
        blocks += 1
        pos += length
        if wasted > 4 + (blocks >> 5) and least > POSSIBLE:
            return NO
    if 32 * wasted > blocks or (pos > size and blocks < 16):
        return POSSIBLE
    return EVIDENT if pos == size and at - start < size and runs >= 8 and blocks - runs >= 8 else TIDY


def _huffman(data: Bytes, table: int, width: int, seen: Ints) -> int:
    """A packer's tree stays inside its table, starts right after the root and has no symbol twice."""
    end = table + 2 * (data[table] + 1)
    if not data[table] & 1 or end + 4 > len(data):
        return NO
    if data[table + 1] & 63:
        return POSSIBLE
    for symbol in range(256):
        seen[symbol] = 0
    seen[256] = 1  # from here on, a stack of nodes
    waiting = 1
    leaves = repeats = 0
    while waiting:
        waiting -= 1
        node = seen[256 + waiting]
        children = (node | 1) + 2 * (data[table + node] & 63) + 1
        if table + children >= end or leaves + waiting > 256:
            return POSSIBLE
        for side in range(2):
            if data[table + node] & 128 >> side:
                symbol = data[table + children + side]
                repeats += seen[symbol] or symbol >> width
                seen[symbol] = 1
                leaves += 1
            else:
                seen[256 + waiting] = children + side
                waiting += 1
    tight = end - table <= 2 * leaves + 2
    if (repeats and leaves > 2) or not (tight or leaves >= 4 or data[table] == 255):
        return POSSIBLE
    return EVIDENT if leaves >= 8 or (tight and not repeats) else TIDY
