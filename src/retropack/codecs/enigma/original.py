"""The header and the tokens that Sega's Enigma encoder writes, as Clownacy recovered it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_

from retropack.codecs.enigma import COMMON, COUNTER, EQUAL, FALLING, RISING, VALUES
from retropack.codecs.enigma.header import LOW, Header


def sega_header(entries: Sequence[int]) -> Header:
    counts = Counter(entries)
    common = min(counts, key=lambda word: (-counts[word], word), default=0)
    counter = min((word for word in counts if word & LOW), default=0xFFFF)
    rising = next((word for word, following in pairwise(entries) if following == word + 1), LOW)
    if not rising & LOW:
        counter = min(counter, entries[0])
    return Header.covering(reduce(or_, counts, 0), counter, common)


def sega_tokens(entries: Sequence[int], header: Header) -> Iterator[tuple[int, int]]:
    """(kind, length) for each token."""
    counter = header.counter
    pos = 0
    while pos < len(entries):
        kind, length = _run(entries, pos, counter, header.common)
        if kind == COUNTER:
            counter = (counter + length) & 0xFFFF
        elif kind != COMMON and length == 1:
            while length < 15 and pos + length < len(entries):
                following, reach = _run(entries, pos + length, counter, header.common)
                if following == COUNTER or reach >= (2 if following == COMMON else 3):
                    break
                length += 1
            alone = length == 1 and (pos + 1 == len(entries) or entries[pos + 1] == counter)
            kind = EQUAL if alone else VALUES
        yield kind, length
        pos += length


def _run(entries: Sequence[int], pos: int, counter: int, common: int) -> tuple[int, int]:
    """The (kind, length) that Sega's encoder sees at a position."""
    word = entries[pos]
    if word == counter:
        return COUNTER, _reach(entries, pos, 1)
    if word == common:
        return COMMON, _reach(entries, pos, 0)
    step = (entries[pos + 1] - word + 1 & 0xFFFF) - 1 if pos + 1 < len(entries) else 0
    if step > 1:
        return EQUAL, 1
    return (EQUAL, RISING, FALLING)[step], _reach(entries, pos, step, counter if step == 1 else -1)


def _reach(entries: Sequence[int], pos: int, step: int, stop: int = -1) -> int:
    length = 1
    for word in entries[pos + 1 : pos + 16]:
        if word != (entries[pos] + step * length) & 0xFFFF or word == stop:
            break
        length += 1
    return length
