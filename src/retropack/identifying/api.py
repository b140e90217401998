"""`identify`: the quick ways first, and the slower ones only while much of the dump is not accounted for."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from heapq import nlargest
from typing import NamedTuple

from retropack.codecs import CODECS, RAW, described
from retropack.core.buffers import Buffer, as_view
from retropack.core.errors import DataError, Error, too_large
from retropack.identifying import known
from retropack.identifying.bounds import Reading
from retropack.identifying.headers import header_start, header_text, substance
from retropack.identifying.leads import BYTES, COMMON_VIEWS, RARE_VIEWS, Lead, find_leads, find_trails
from retropack.identifying.literals import Triples
from retropack.identifying.search import Search
from retropack.identifying.trails import Trails
from retropack.identifying.walking import Material
from retropack.identifying.writing import Writing, open_ends
from retropack.platforms.image import Image
from retropack.records.identified import Identified

MAX_DUMP = 16 << 20
LEADS = 6  # from each view
LEAST_SCORE = 28  # of a lead; chance gives this much
CLEAR_SCORE = 80  # and it does not give this much


class Outcome(NamedTuple):
    """The results, best first; and if there are none, sentences on what was learnt."""

    found: list[Identified]
    learnt: list[str]


def identify(rom: Buffer, dump: Buffer, *, image: str | None = None, careful: bool = True) -> list[Identified]:
    """The streams in an image that unpack to a dump or to parts of it, best first. The list is empty if none does.

    A new description keeps to what its stream showed. Without `careful`, its fields have all their likely values.
    """
    return examine(Image(rom, image), dump, careful).found


def examine(image: Image, dump: Buffer, careful: bool) -> Outcome:
    data = bytes(as_view(dump))
    if len(data) > MAX_DUMP:
        raise too_large("the dump", len(data), MAX_DUMP, "give a part of it, and check that the ROM is named first")
    if len(set(data)) < 2:
        raise DataError("the dump is empty or is one byte repeated, which could come from anywhere; dump more")
    inquiry = _Inquiry(image, data, careful)
    inquiry.run()
    found = [each._replace(address=inquiry.image.address(each.offset)) for each in inquiry.results()]
    return Outcome(found, [] if found else inquiry.learnt())


class _Inquiry:
    def __init__(self, image: Image, dump: bytes, careful: bool) -> None:
        self.image = image
        self.material = Material(bytes(image.data), dump)
        self.careful = careful
        self.found: list[Identified] = []
        self.failed: list[Lead] = []
        self.partial: list[Reading] = []

    def run(self) -> None:
        material = self.material
        self.found += known.stored_whole(material)
        if self.found:
            # Data that does not compress lies whole within its stream, too.
            self.found += known.by_probe(material, signed=True)
            return
        self.found += [*known.whole_file(material), *known.by_probe(material, signed=True)]
        if any(each.size >= len(material.dump) and not _is_vague(each) for each in self.found):
            return
        self.found += known.stored_parts(material)
        triples = Triples(material.dump)
        leads = [lead for view in COMMON_VIEWS for lead in find_leads(material.image, triples, view, LEADS)]
        self._follow(lead for lead in leads if lead.score >= CLEAR_SCORE)
        for stage in self._slower_stages(triples, leads):
            stage()
            if self._has_packed():
                break

    def _slower_stages(self, triples: Triples, leads: list[Lead]) -> Iterator[Callable[[], object]]:
        image = self.material.image
        if self._has_packed():
            return
        trails = [Trails(self.material.dump, self.material.matches, shortest) for shortest in (2, 3)]
        for views in (COMMON_VIEWS[:1], COMMON_VIEWS[1:]):
            faint = [lead for lead in leads if lead.view in views and LEAST_SCORE <= lead.score < CLEAR_SCORE]
            faint += [lead for view in views for lead in find_trails(image, trails, view, 3)]
            yield partial(self._follow, faint, 3)
        yield lambda: self.found.extend(known.by_probe(self.material, signed=False))
        if not any(lead.score >= 4 * CLEAR_SCORE and lead.view == BYTES for lead in self.failed):
            leads = [lead for view in RARE_VIEWS for lead in find_leads(image, triples, view, 1)]
            yield partial(self._follow, [lead for lead in leads if lead.score >= CLEAR_SCORE], 4)

    def _has_packed(self) -> bool:
        dump = self.material.dump
        return any(each.format != RAW or 2 * each.size > len(dump) for each in self.results())

    def _follow(self, leads: Iterable[Lead], most: int = LEADS) -> None:
        """The best leads, but none that is much fainter than the best or whose part of the dump is accounted for."""
        ranked = sorted(leads, key=lambda lead: -lead.score)
        for lead in ranked[:most]:
            sure = [each for each in self.found if not _is_vague(each) or _is_long_raw(each)]
            is_explained = any(_holds(each, lead) or _surrounds(each, lead) for each in sure)
            if 16 * lead.score >= ranked[0].score and not is_explained:
                found = self._at(lead)
                self.found += found
                self.failed += [] if found else [lead]

    def _at(self, lead: Lead) -> list[Identified]:
        """A named format wins over a description. The usual search comes first only since it tells where to look."""
        material = self.material
        stored = list(known.stored_at(material, lead)) if lead.view == BYTES else []
        if stored and _is_long_raw(stored[0]):
            return stored
        search = Search(material, lead)
        if found := self._first(search.usual()):
            return found
        is_worth_more = lead.score >= CLEAR_SCORE and len(self.failed) < 3
        reach = min(320 if is_worth_more else 48, 32 + 2 * lead.runs[0].pos)
        named = [each for each in known.near(material, lead.start + 8, reach + 8) if _holds(each, lead)]
        if any(not _is_vague(each) for each in named):
            return named
        found = self._first(search.doubtful())
        if not found and is_worth_more and not stored:
            found = self._first(search.thorough())
        found = found or self._first(search.rest()) or named or stored
        self.partial += [] if found else search.partial
        return found

    def _first(self, readings: Iterable[Reading]) -> list[Identified]:
        for reading in readings:
            if found := self._described(reading):
                named = [each for each in known.near(self.material, reading.body + 2, 24) if not _is_vague(each)]
                if named := [each for each in named if _overlap(each, found) and each.size >= found.size]:
                    return named
                is_open = not reading.fields and not reading.mark
                return [(is_open and known.open_ended_twin(self.material, found)) or found]
        return []

    def _described(self, reading: Reading) -> Identified | None:
        """The reading as a description, if the decoder that everyone uses agrees with it."""
        image, dump = self.material.image, self.material.dump
        sure = self.image.platform.pointer_size >= 4
        targets = self.image.pointers.to(range(reading.body - 32, reading.body + 1)) if sure else {}
        offset, pointed = header_start(image, reading.body, reading.fields, targets)
        writing = Writing(reading, header_text(image, offset, reading.body, reading.fields), self.careful)
        writing.notes += open_ends(self.material, reading, offset, pointed)
        try:
            codec = described.from_text("", writing.text.encode())
            options = codec.extent(reading.size, 0)
            raw, end, _ = codec.decode(image, offset, None, size=options.get("size"))
        except Error:
            return None
        if raw != dump[reading.first : reading.first + reading.size]:
            return None
        return Identified(
            offset, None, writing.text, end - offset, len(raw), reading.first, options, tuple(writing.notes)
        )

    def results(self) -> list[Identified]:
        """The best first, without those that are only a part of a better one or a scrap beside a lead that failed."""
        dump = self.material.dump
        spans = [(lead.runs[0].pos, lead.runs[-1].pos) for lead in self.failed if lead.score >= CLEAR_SCORE]
        least = max([0, *(substance(dump[start:stop]) for start, stop in spans)]) // 2
        kept: list[Identified] = []
        for each in sorted(self.found, key=self._rank):
            size = substance(dump[max(0, each.dump_offset) : each.dump_offset + each.size])
            is_scrap = size < least and each.size < len(dump) and (each.format == RAW or size < 256)
            is_scrap |= size < 48 and size < substance(dump) // 2
            if not is_scrap and not any(_overlap(each, other) for other in kept):
                kept.append(each)
        return kept

    def _rank(self, found: Identified) -> tuple[float, bool, bool, int]:
        dump = self.material.dump
        size = substance(dump[max(0, found.dump_offset) : found.dump_offset + found.size])
        part = found.format == RAW and found.size < len(dump)
        has_magic = found.format is not None and bool(CODECS[found.format].magic)
        return -size / (4 if part else 1), _is_vague(found), not has_magic, abs(len(dump) - found.size)

    def learnt(self) -> list[str]:
        leads = sorted((lead for lead in self.failed if lead.score >= CLEAR_SCORE), key=lambda lead: -lead.score)
        if not leads and not self.partial:
            return [
                "No literals of the dump lie in order anywhere in the image. The data may be packed with codes such as "
                "Huffman's, be changed after unpacking, or come from another image."
            ]
        told = [_told(lead) for k, lead in enumerate(leads) if not any(lead.meets(other) for other in leads[:k])][:3]
        for reading in nlargest(1, self.partial, key=lambda reading: reading.score):
            if part := self._described(reading):
                told.append(
                    f"From 0x{part.offset:X}, the description below gives the dump's bytes 0x{part.dump_offset:X} to "
                    f"0x{part.dump_offset + part.size:X}, but the stream seems to be longer. If that is all the data, "
                    f"cut the dump to it. Otherwise a kind of token is missing.\n\n{part.description}"
                )
        return told


def _told(lead: Lead) -> str:
    form = "whole bytes" if lead.view == BYTES else f"{lead.view.spacing} bits apart in a stream of bits"
    first, last = lead.runs[0], lead.runs[-1]
    return (
        f"{sum(run.length for run in lead.runs):,} literals of the dump's bytes 0x{first.pos:X} to "
        f"0x{last.pos + last.length:X} lie in order from 0x{lead.start:X} to 0x{lead.end:X} in the image, as {form}. "
        f"The longest run of them has {max(run.length for run in lead.runs):,}."
    )


def _is_vague(found: Identified) -> bool:
    """A named format with no end of its own may be a private one whose header was overlooked."""
    return found.format is not None and known.is_open_ended(CODECS[found.format])


def _is_long_raw(found: Identified) -> bool:
    return found.format == RAW and found.size > known.LONGEST_RUN


def _holds(found: Identified, lead: Lead) -> bool:
    """Whether a stream gives nearly all of a lead's literals."""
    inside = [run.length for run in lead.runs if found.dump_offset <= run.pos < found.dump_offset + found.size]
    return sum(inside) >= 0.9 * sum(run.length for run in lead.runs) - 3 and bool(inside)


def _surrounds(found: Identified, lead: Lead) -> bool:
    return found.offset <= lead.start and lead.end <= found.offset + found.packed_size


def _overlap(one: Identified, other: Identified) -> bool:
    """Whether they share most of the smaller one's bytes in the image."""
    shared = min(one.offset + one.packed_size, other.offset + other.packed_size) - max(one.offset, other.offset)
    return 2 * shared > min(one.packed_size, other.packed_size)
