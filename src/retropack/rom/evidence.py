"""Weighs the probes' verdicts against what else an image says about a place.

These are a stream's witnesses: a pointer that leads to it; that pointer standing in a table of pointers to other
streams; code before that pointer that calls the console's routine for the format; and a stream that it adjoins. An
EVIDENT stream needs none, a TIDY one needs one, and a POSSIBLE one needs a pointer and another.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from retropack.codecs.codec import EVIDENT, POSSIBLE, TIDY, Codec
from retropack.codecs.options import Options
from retropack.core.magics import magics_in
from retropack.core.ranges import Ranges
from retropack.platforms.image import Image
from retropack.records.hits import Hit, extent
from retropack.rom.false_starts import false_starts

# Once this many bytes, and eight for each of the image's, have been unpacked, overlapping candidates are passed over.
WORK = 16 << 20
LONG = 256  # packed bytes
TABLE_GAPS = [gap for gap in range(-24, 25) if gap]  # how far the pointers of neighbouring entries may be


class Candidate(NamedTuple):
    codec: Codec
    reading: Options
    verdict: int


def search(image: Image, codecs: Sequence[Codec], known: Sequence[Hit], doubtful: bool) -> list[Hit]:
    """The streams of these formats, but for the `known` ones."""
    unsigned = [codec for codec in codecs if codec.probe and codec.probe.relatives]
    hits = []
    if signed := [codec for codec in codecs if codec not in unsigned]:
        found = _Search(image, signed, known)
        found.gather(POSSIBLE if doubtful else TIDY)
        found.unpack(doubtful)
        hits = found.weigh()
    if unsigned or (hits and image.platform.short_pointers):
        from retropack.rom.unsigned import with_unsigned

        return with_unsigned(image, unsigned, known, hits)
    return hits


class _Search:
    def __init__(self, image: Image, codecs: Sequence[Codec], known: Sequence[Hit]) -> None:
        self.image = image
        self.codecs = codecs
        self.by_first_byte: list[list[Codec]] = [[] for _ in range(256)]
        for codec in codecs:
            for byte in {magic[0] for magic in codec.magic} or range(256):
                self.by_first_byte[byte].append(codec)
        self.known = known
        self.candidates: dict[int, list[Candidate]] = {}
        self.pointers: dict[int, list[int]] = {}
        self.hits: dict[int, list[tuple[Hit, Candidate]]] = {hit.offset: [] for hit in known}
        self.work = WORK + 8 * len(image.data)
        # A file of no console vouches for a stream at its start, as a pointer does.
        self.first = None if image.platform.header else max(codec.header_at(image.data, 0) for codec in codecs)

    def gather(self, least: int) -> None:
        """Sift the whole image, and look wherever a pointer leads."""
        image = self.image
        rom = _without_padding(image.rom)
        sharing = defaultdict(list)
        long_magics = [magic for codec in self.codecs for magic in codec.magic if len(magic) >= 3]
        absent = set(long_magics) - magics_in(rom, image.platform.alignment, long_magics)
        for codec in self.codecs:
            if not codec.magic or not absent.issuperset(codec.magic):
                sharing[codec.probe and codec.probe.sift].append(codec)
        for sift, codecs in sharing.items():
            by_first_byte = {magic[0]: codec for codec in codecs for magic in codec.magic}
            for at, verdict in sift(rom, image.platform.alignment, least) if sift else ():
                codec = by_first_byte.get(image.rom[at], codecs[0])
                readings = codec.probe.readings if codec.probe else ()
                found = [Candidate(codec, readings[0], verdict)] if len(readings) == 1 else None
                self.candidates.setdefault(image.start + at, []).extend(found or self._judge(image.start + at, [codec]))
        targets = image.pointers.leading_to(image.data, {byte for byte in range(256) if self.by_first_byte[byte]})
        for target in sorted(targets) + ([] if self.first is None else [self.first]):
            self._look_at(target)
        self.pointers = image.pointers.to(self.candidates.keys() & targets)

    def unpack(self, doubtful: bool) -> None:
        """Unpack the candidates that have a chance, in order, and look at the end of each for a neighbour."""
        furthest = signed = 0  # the ends of evident streams: of any format, and of one with a signature
        sites = {at for places in self.pointers.values() for at in places}
        following: set[int] = set()
        for offset in sorted(self.candidates):
            pointed = offset in self.pointers or offset == self.first
            if offset < furthest:
                rival = offset >= signed and any(each.verdict == EVIDENT for each in self.candidates[offset])
                if self.work < 0 or not (pointed or doubtful or rival):
                    continue
            hopeful = doubtful or (pointed and (offset in following or self._is_likely_pointed(offset, sites)))
            waiting = [(offset, POSSIBLE if hopeful else TIDY)]
            while waiting:
                at, least = waiting.pop()
                for hit, candidate in self._unpack_at(at, least):
                    if candidate.verdict == EVIDENT or self.work < 0:
                        end = extent(hit).stop
                        furthest = max(furthest, end)
                        if candidate.codec.magic and end > signed:
                            signed = end
                    if candidate.verdict >= TIDY:
                        neighbours = [after for after in _following(hit, self.image) if self._look_at(after)]
                        following.update(neighbours)
                        waiting += [(after, TIDY) for after in neighbours]

    def _is_likely_pointed(self, offset: int, sites: set[int]) -> bool:
        """Most words that lead to an unaligned place do so by chance, unless they stand in a table."""
        if not (offset - self.image.start) % self.image.platform.alignment:
            return True
        return any(at + gap in sites for at in self.pointers.get(offset, ()) for gap in TABLE_GAPS)

    def weigh(self) -> list[Hit]:
        """Every stream that unpacked, in order, marked as convincing if it has the witnesses that it needs."""
        pairs = [pair for offset in sorted(self.hits) for pair in self.hits[offset]]
        if not all(codec.magic for codec in self.codecs):
            pairs = self._doubting_false_starts(pairs)
        pairs = self._with_pointers(pairs)
        adjoined = self._adjoined(pairs)
        sure_sites = {at for hit, each in pairs if each.verdict >= TIDY for at in hit.pointers}
        result: list[Hit] = []
        end = 0  # of the convincing streams so far
        inside_known = Ranges(map(extent, self.known))
        for hit, candidate in pairs:
            pointed, tidy = bool(hit.pointers) or hit.offset == self.first, candidate.verdict >= TIDY
            witnesses = pointed + (hit.offset in adjoined) + (hit.offset == self.first)
            if candidate.verdict + witnesses < EVIDENT:  # these two are slow to ask
                witnesses += any(self.image.calls(at, hit.format) for at in hit.pointers[:8])
                witnesses += any(sum(at + gap in sure_sites for gap in TABLE_GAPS) >= 2 for at in hit.pointers)
            convincing = candidate.verdict + witnesses >= EVIDENT and (pointed or tidy)
            if hit.offset < end or inside_known.overlap(hit.offset, hit.offset + 1):  # it starts inside another
                is_other_reading = bool(result) and result[-1].offset == hit.offset
                convincing &= (pointed and tidy) or is_other_reading
            if convincing:
                end = max(end, extent(hit).stop)
            result.append(hit._replace(convincing=convincing))
        return result

    def _with_pointers(self, pairs: list[tuple[Hit, Candidate]]) -> list[tuple[Hit, Candidate]]:
        """Packed bytes look like anything, so what seems a pointer among them is none."""
        sure = (hit for hit, each in pairs if each.verdict + (hit.offset in self.pointers) >= EVIDENT)
        packed, size = Ranges(map(extent, [*self.known, *sure])), self.image.platform.pointer_size

        def pointers(hit: Hit) -> tuple[int, ...]:
            return tuple(at for at in self.pointers.get(hit.offset, ()) if not packed.overlap(at, at + size))

        return [(hit._replace(pointers=pointers(hit)), candidate) for hit, candidate in pairs]

    def _doubting_false_starts(self, pairs: list[tuple[Hit, Candidate]]) -> list[tuple[Hit, Candidate]]:
        evident = [hit for hit, each in pairs if each.verdict == EVIDENT]
        following = {at for hit in [*self.known, *evident] for at in _following(hit, self.image)}
        pointed = {*self.pointers, *([] if self.first is None else [self.first])}
        suspects = (hit for hit, each in pairs if each.verdict >= TIDY and not each.codec.magic)
        false = false_starts(suspects, evident, pointed, following)
        return [(hit, each._replace(verdict=POSSIBLE) if hit.offset in false else each) for hit, each in pairs]

    def _adjoined(self, pairs: list[tuple[Hit, Candidate]]) -> set[int]:
        """The offsets of streams that lie end to end with one that has other evidence, directly or through a chain."""
        starts = {hit.offset for hit, _ in pairs} | {hit.offset for hit in self.known}
        links = defaultdict(set)
        for hit in [*self.known, *(hit for hit, _ in pairs)]:
            for after in starts.intersection(_following(hit, self.image)):
                links[hit.offset].add(after)
                links[after].add(hit.offset)
        tidy = {hit.offset for hit, each in pairs if each.verdict >= TIDY}
        waiting = [hit.offset for hit in self.known]
        waiting += [hit.offset for hit, each in pairs if each.verdict == EVIDENT or hit.pointers]
        # Two long tidy streams do not meet by chance, even if nothing else speaks for either.
        long = {hit.offset for hit, _ in pairs if hit.packed_size >= LONG} & tidy
        waiting += [offset for offset in long if links[offset] & long]
        adjoined: set[int] = set()
        while waiting:
            fresh = links[waiting.pop()] - adjoined
            adjoined |= fresh
            waiting += fresh & tidy
        return adjoined

    def _look_at(self, offset: int) -> bool:
        """Ask the probes about one place, and say whether any of them thinks a stream may start there."""
        codecs = self.by_first_byte[self.image.data[offset]] if offset < len(self.image.data) and self.work >= 0 else []
        if offset in self.candidates:
            codecs = [codec for codec in codecs if all(each.codec is not codec for each in self.candidates[offset])]
        if found := self._judge(offset, codecs):
            self.candidates.setdefault(offset, []).extend(found)
        return offset in self.candidates

    def _judge(self, offset: int, codecs: Iterable[Codec]) -> list[Candidate]:
        data = self.image.data
        return [
            Candidate(codec, reading, verdict)
            for codec in codecs
            if codec.probe
            for reading in codec.probe.readings
            if (verdict := codec.probe.judge(data, offset, **reading)) >= POSSIBLE
        ]

    def _unpack_at(self, offset: int, least: int) -> list[tuple[Hit, Candidate]]:
        """The streams at an offset that has not been tried before. Of several, only the best judged are kept."""
        if offset in self.hits:
            return []
        found: list[tuple[Hit, Candidate]] = []
        for candidate in sorted(self.candidates[offset], key=lambda each: -each.verdict):
            if candidate.verdict >= max([least, *(each.verdict for _, each in found)]):
                hit = self.image.hit_at(offset, candidate.codec.name, candidate.reading)
                self.work -= hit.size + hit.packed_size if hit else 1 << 16
                if hit and hit.size and not any(self.image.raw(hit) == self.image.raw(other) for other, _ in found):
                    found.append((hit, candidate))
                self.hits[offset] = found
        return found


def _following(hit: Hit, image: Image) -> set[int]:
    """Where the next stream would start: at once, at the next word, or after blank bytes that align it further."""
    end = hit.offset + hit.packed_size
    after = image.data[end + 3 : end + 32].tobytes()
    blank = len(after) - len(after.lstrip(after[:1])) if after[:1] in b"\0\xff" else 0
    return {end + gap for step in (1, 2, 4, 8, 16, 32) if (gap := (image.start - end) % step) <= 3 + blank}


def _without_padding(rom: memoryview) -> memoryview:
    """Nothing starts in the FF that fills a cartridge up. A little of it is kept, since a stream may end so."""
    blank = b"\xff" * 0x10000
    end = len(rom)
    while end >= len(blank) and rom[end - len(blank) : end].tobytes() == blank:
        end -= len(blank)
    return rom[: end + len(blank)]
