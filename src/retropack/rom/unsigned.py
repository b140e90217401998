"""Finds the streams of formats that have no signature, and that are easily taken for each other.

Three things are in doubt about such a stream. Is it one at all? A pointer or a neighbour must vouch for it. Where does
it start? A start that is a few bytes out often leads to the same end, so the place with the best witnesses wins. And
which of the formats is it? The streams that only one of them explains speak for those around them. If they do not
settle it, the stream is listed once for each reading.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from retropack.codecs import named
from retropack.codecs.codec import POSSIBLE, TIDY, Codec
from retropack.core.ranges import Ranges
from retropack.platforms.image import Image
from retropack.records.hits import Hit, extent
from retropack.rom.tables import Named, names_of

LONG = 128  # packed bytes
UNTIDY_RUN = 3  # how many untidy streams in a row are followed
Reading = tuple[str, tuple[str, ...]]  # a format, and the names of its options


class Place(NamedTuple):
    """The streams that may start at an offset, with their verdicts, the best first."""

    hits: list[Hit]
    verdicts: list[int]

    @property
    def span(self) -> range:
        return extent(self.hits[0])

    @property
    def tidy(self) -> bool:
        return self.verdicts[0] >= TIDY

    @property
    def is_striking(self) -> bool:
        """Noise may pass for a tidy stream, but seldom for a very long one, or a long one that packs well."""
        size = len(self.span)
        return self.tidy and (size >= 3 * LONG or LONG <= size <= self.hits[0].size * 3 // 4)

    @property
    def likeliest(self) -> frozenset[Reading]:
        return frozenset(map(_reading, self.hits[: self.verdicts.count(self.verdicts[0])]))


def with_unsigned(image: Image, codecs: Sequence[Codec], known: Sequence[Hit], hits: Sequence[Hit]) -> list[Hit]:
    """The `hits` of other formats, with the pointers that tables hold to them, and the streams of these `codecs`."""
    sure = [*known, *(hit for hit in hits if hit.convincing)]
    # Packed bytes now and then pass for a short stream of another format without a signature.
    frail = {hit.offset for hit in hits if hit.packed_size < LONG and not named(hit.format).magic}
    search = _Search(image, codecs, sure, Ranges(extent(hit) for hit in sure if hit.offset not in frail))
    search.gather()
    chosen = search.choose()
    found = [hit for place in _settled(chosen) for hit in place]
    taken = Ranges(place.span for place in chosen)
    hits = [hit._replace(convincing=False) if taken.overlap(hit.offset, extent(hit).stop) else hit for hit in hits]
    for offset in search.best:
        span = search.places[offset].span
        if not taken.overlap(span.start, span.stop):
            found += [hit._replace(convincing=False) for hit in search.places[offset].hits]
    return [hit._replace(pointers=hit.pointers or search.names(hit.offset).pointers) for hit in [*hits, *found]]


class _Search:
    def __init__(self, image: Image, codecs: Sequence[Codec], sure: Sequence[Hit], taken: Ranges) -> None:
        self.image = image
        self.codecs = codecs
        self.sure = sure
        self.taken = taken
        self.places: dict[int, Place] = {}
        self.tried: set[int] = set()
        self.best: set[int] = set()  # the sift's choice among the starts that lead to each end
        self.named: dict[int, Named] = {}

    def names(self, offset: int) -> Named:
        # A file of no console vouches for a stream at its start, as a pointer does.
        first = not offset and not self.image.platform.header
        return self.named.get(offset, Named(loaded=first))

    def gather(self) -> None:
        """Sift the image, look after the end of each stream, and see how the image names what was found."""
        image = self.image
        for sift in dict.fromkeys(codec.probe.sift for codec in self.codecs if codec.probe and codec.probe.sift):
            for at, verdict in sift(image.rom, 1, POSSIBLE):
                if self._look_at(image.start + at) and verdict >= TIDY and self.places[image.start + at].tidy:
                    self.best.add(image.start + at)
        spans = [*map(extent, self.sure), *(self.places[at].span for at in self.best)]
        waiting = [(span.stop, 0) for span in spans]
        while waiting:
            end, untidy = waiting.pop()
            for at in self._following(end):
                if at not in self.tried and self._look_at(at) and untidy < UNTIDY_RUN:
                    waiting.append((self.places[at].span.stop, 0 if self.places[at].tidy else untidy + 1))
        ends = {span.start: span.stop for span in [*spans, *(place.span for place in self.places.values())]}
        tidy = {hit.offset for hit in self.sure} | {at for at, place in self.places.items() if place.tidy}
        self.named = names_of(image, ends, tidy, Ranges(span for span in spans if len(span) >= LONG))

    def choose(self) -> list[Place]:
        """The convincing streams, in order."""
        places = self.places
        after = {at: places.keys() & self._following(place.span.stop) for at, place in places.items()}
        after_sure = {at for hit in self.sure for at in self._following(extent(hit).stop)}
        follows = after_sure.union(*(after[at] for at in places if places[at].tidy))

        def rank(at: int) -> tuple[bool, ...]:
            return self.names(at).tabled, self.names(at).loaded, at in follows, places[at].tidy, at in self.best

        # Of the starts that lead to one end only one is true, and it takes the credit for the tokens that they share.
        starts = set({places[at].span.stop: at for at in sorted(sorted(places), key=rank)}.values())
        tidy_ends = {place.span.stop for place in places.values() if place.tidy}
        tidy = {at for at in starts if places[at].span.stop in tidy_ends}
        after = {at: after[at] & starts for at in starts}
        long = {at for at in tidy if len(places[at].span) >= LONG}
        sure_starts = {hit.offset for hit in self.sure}
        vouched = [at for at in starts if self.names(at).tabled]
        vouched += [
            at
            for at in tidy
            if self.names(at).loaded
            or (self.names(at).mentioned and places[at].is_striking)
            or (at in long and after[at] & long)
            or at in after_sure
            or sure_starts & self._following(places[at].span.stop)
        ]
        convincing = _with_neighbours(vouched, tidy, after)
        return _apart([places[at] for at in sorted(sorted(convincing), key=rank, reverse=True)])

    def _following(self, end: int) -> set[int]:
        """Where the next stream would start: at once, or after blank bytes that align it."""
        places = {end + (self.image.start - end) % step for step in (1, 2, 4, 8, 16, 32)}
        return {at for at in places if set(self.image.data[end:at]) in (set(), {0}, {0xFF})}

    def _look_at(self, offset: int) -> bool:
        """Try every reading of one place, and say whether any gives a stream."""
        self.tried.add(offset)
        image = self.image
        limit = image.start + image.platform.reach(offset - image.start).stop
        found = [
            (verdict, hit)
            for codec in self.codecs
            if codec.probe
            for reading in codec.probe.readings
            if (verdict := codec.probe.judge(image.data, offset, **reading)) >= POSSIBLE
            if (hit := image.hit_at(offset, codec.name, reading)) and hit.size
            if extent(hit).stop <= limit and not self.taken.overlap(offset, extent(hit).stop)
        ]
        if found:
            found.sort(key=lambda pair: -pair[0])
            most, first = found[0]
            found = [(verdict, hit) for verdict, hit in found if verdict == most or extent(hit) == extent(first)]
            self.places[offset] = Place([hit for _, hit in found], [verdict for verdict, _ in found])
        return bool(found)


def _with_neighbours(vouched: Iterable[int], tidy: set[int], after: Mapping[int, set[int]]) -> set[int]:
    """These starts, and those that chains of adjoining streams link to them. `after` says which starts follow each."""
    before = defaultdict(set)
    for at, following in after.items():
        for other in following:
            before[other].add(at)
    found = set(vouched)
    waiting = list(found)
    while waiting:
        at = waiting.pop()
        # An untidy stream, such as a very short one, is believed if it helps to fill the gap between two others.
        fresh = {other for other in after[at] if _leads_to(tidy, other, after)}
        fresh |= {other for other in before[at] if _leads_to(tidy, other, before)}
        waiting += fresh - found
        found |= fresh
    return found


def _leads_to(tidy: set[int], at: int, links: Mapping[int, set[int]], steps: int = UNTIDY_RUN) -> bool:
    return at in tidy or (steps > 0 and any(_leads_to(tidy, other, links, steps - 1) for other in links[at]))


def _apart(places: Iterable[Place]) -> list[Place]:
    """Those that overlap no earlier one of them, in the order of the image."""
    kept: list[Place] = []
    for place in places:
        k = bisect(kept, place.span.start, key=lambda each: each.span.start)
        if (not k or kept[k - 1].span.stop <= place.span.start) and (
            k == len(kept) or place.span.stop <= kept[k].span.start
        ):
            kept.insert(k, place)
    return kept


def _settled(places: Sequence[Place]) -> Iterator[list[Hit]]:
    """For each place, the readings that neither the streams beside it nor those of the whole image speak against."""
    runs: list[list[Place]] = []
    for place in places:
        if not runs or place.span.start - runs[-1][-1].span.stop >= 32:
            runs.append([])
        runs[-1].append(place)
    everywhere = Counter(place.likeliest for place in places)
    for run in runs:
        nearby = Counter(place.likeliest for place in run)
        for place in run:
            yield _unbeaten(_unbeaten(place.hits, nearby), everywhere)


def _unbeaten(hits: list[Hit], votes: Counter[frozenset[Reading]]) -> list[Hit]:
    """One reading beats another if two streams or more prefer it, and hardly any prefer the other."""

    def prefer(one: Hit, other: Hit) -> int:
        return sum(
            count for likely, count in votes.items() if _reading(one) in likely and _reading(other) not in likely
        )

    return [hit for hit in hits if all(prefer(other, hit) < max(2, 8 * prefer(hit, other)) for other in hits)] or hits


def _reading(hit: Hit) -> Reading:
    return hit.format, tuple(hit.options or ())
