"""Packs Enigma streams. This chooses the header, and `search` finds the shortest tokens for one.

Every width, mask and common word is considered, and bounds rule out nearly all of them without a search.
"""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import or_

from retropack.codecs.enigma.header import Header, words_of
from retropack.codecs.enigma.original import sega_header, sega_tokens
from retropack.codecs.enigma.search import ANY, Search
from retropack.codecs.enigma.writer import write
from retropack.core.buffers import Bytes, Ints
from retropack.core.errors import DataError

# The steps that the search may take: so many for any map, and so many more for each word. Noise would need far more.
STEPS, STEPS_EACH = 1 << 20, 64


def encode(raw: Bytes, goal: str) -> bytes:
    if len(raw) & 1:
        raise DataError(f"a tilemap is 2-byte words, but the input is {len(raw):,} bytes")
    entries = array("H", words_of(raw))
    if goal == "original" or not entries:
        stream = _pack_as_sega(entries)
        return stream + bytes(len(stream) & 1) if goal == "original" else stream
    chooser = Chooser(entries, 0 if goal == "fast" else STEPS + STEPS_EACH * len(entries))
    header, tokens = chooser.choose()
    stream = write(entries, header, tokens)
    if goal == "smallest" and chooser.search.steps <= 0:  # an unfinished search may have missed what Sega's finds
        return min(stream, _pack_as_sega(entries), key=len)
    return stream


def _pack_as_sega(entries: Ints) -> bytes:
    header = sega_header(entries)
    return write(entries, header, list(sega_tokens(entries, header)))


class Chooser:
    """Finds the best header. The result is exactly minimal unless `search.steps` has run out."""

    def __init__(self, entries: Ints, steps: int) -> None:
        self.search = Search(entries, steps)
        # The tokens that each word would need as the common one. Each saves at most a value and a bit.
        self.uses: Counter[int] = Counter(self.search.common_tokens())
        self.candidates = [word for word, _ in self.uses.most_common()]
        self.best = Header.covering(reduce(or_, self.candidates), 0, self.candidates[0])
        self.tokens: list[tuple[int, int]] = []
        self.wanted = 1 << 30  # the most bits that would save a byte

    def choose(self) -> tuple[Header, list[tuple[int, int]]]:
        widest = self.best
        self._try(widest, [widest.common])
        for header in _narrowings(widest):
            if self.search.steps <= 0:
                break
            needed = self.search.needed_common(header.cover)
            if needed >= 0:
                self._try(header, [needed])
            elif needed == ANY:
                self._try_all(header)
        return self.best, self.tokens

    def _try_all(self, header: Header) -> None:
        cover, saving = header.cover, header.value_bits + 1
        without = self.search.shortest(cover, header.value_bits, [])
        groups = [self.candidates]
        while groups and self.search.steps > 0:
            # No bound is known for a word that a value cannot hold.
            group = [
                word for word in groups.pop() if word & ~cover or without - self.uses[word] * saving <= self.wanted
            ]
            # With a whole group as common words, the stream is no longer than with any one of them.
            if group and self._try(header, group) and len(group) > 1:
                groups += [group[len(group) // 2 :], group[: len(group) // 2]]

    def _try(self, header: Header, commons: Sequence[int]) -> bool:
        """Whether these common words save a byte. If so, and there is only one, it is the best so far."""
        bits = self.search.shortest(header.cover, header.value_bits, commons)
        if bits > self.wanted:
            return False
        if len(commons) == 1:
            counter, self.tokens = self.search.tokens()
            self.best = header._replace(counter=counter, common=commons[0])
            self.wanted = (bits + 6) // 8 * 8 - 7  # the end mark has 7 bits
        return True


def _narrowings(widest: Header) -> list[Header]:
    """Only the words that are written as values must fit them. The narrowest headers come first."""
    headers = [
        Header(width, mask, 0, 0)
        for width in range(1, widest.width + 1)
        for mask in range(32)
        if not mask & ~widest.mask
    ]
    return sorted(headers, key=lambda header: header.value_bits)
