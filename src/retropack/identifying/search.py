"""Works out the stream at one lead, from the first guesses to a reading that accounts for the lead."""

from collections.abc import Iterator

from retropack.identifying.bounds import Reading, readings, substance
from retropack.identifying.leads import BYTES, Lead
from retropack.identifying.learning import Rated, extend, learn
from retropack.identifying.seeds import Root, doubtful_roots, sure_roots
from retropack.identifying.shapes import Guess
from retropack.identifying.walking import ALL, Material, State

IN_STEP = 24  # the evidence that shows a seed to be right
ENOUGH = 48  # the evidence of its literals, less the cost of its guess, that a reading must have
MOST_ORIGINS = 3


class Search:
    """Each method gives readings, the likeliest first."""

    def __init__(self, material: Material, lead: Lead) -> None:
        self.material = material
        self.lead = lead
        self.sure = sure_roots(material, lead)
        self.tried: set[tuple[Guess, State]] = set()
        self.unbounded: list[Reading] = []

    def usual(self) -> Iterator[Reading]:
        yield from self._stage(self.sure, False)
        if self.lead.view == BYTES and not self.unbounded:
            yield from self._stage(list(doubtful_roots(self.material, self.lead)), False)

    def thorough(self) -> Iterator[Reading]:
        """With the rarer shapes from the start."""
        return self._stage(self.sure, True)

    def rest(self) -> list[Reading]:
        """Those that were held back, since one of their ends is in doubt."""
        return sorted(self.unbounded, key=lambda reading: -reading.score)

    def _stage(self, roots: list[Root], wide: bool) -> Iterator[Reading]:
        material = self.material
        for rated in learn(material, roots, wide) if roots else ():
            found = [
                each
                for each in _readings(material, rated, self.tried, self.lead.score // 24)
                if _is_whole(material, self.lead, each)
            ]
            found.sort(key=lambda reading: -reading.score)
            if found and _is_bounded(found[0], len(material.dump)):
                yield from found
            else:
                self.unbounded += found


def _is_bounded(reading: Reading, size: int) -> bool:
    """Whether both ends are beyond doubt, so that no better reading needs to be looked for."""
    if any(field.name == "size" and field.bits > 8 for field in reading.fields):
        return True
    has_end = reading.fields or (reading.mark and not reading.mark.weak) or reading.first + reading.size == size
    return bool(has_end and (reading.fields or not reading.first or not reading.fill))


def _readings(material: Material, rated: Rated, tried: set[tuple[Guess, State]], least: int) -> Iterator[Reading]:
    passed = -1
    for origin in _origins(material, rated):
        for guess in extend(material, rated.guess, origin) if origin.pos > passed else ():
            walker = material.using(guess)
            walker.go(*origin)
            walker.walk(ALL)
            passed = max(passed, walker.pos)
            if walker.evidence - guess.cost > least + 12 and (guess._replace(cost=0), origin) not in tried:
                tried.add((guess._replace(cost=0), origin))
                yield from readings(material, guess, origin)


def _origins(material: Material, rated: Rated) -> list[State]:
    """The first seeds from which the guess keeps in step, leaving out those that an earlier one leads to."""
    walker = material.using(rated.guess)
    walks = []
    for seed in sorted(rated.seeds, key=lambda seed: seed.pos):
        walker.go(*seed)
        walker.walk(ALL)
        walks.append((seed, walker.evidence, walker.pos))
    origins, passed = [], -1
    for seed, evidence, stop in walks:
        if evidence >= IN_STEP and stop > passed:
            origins.append(seed)
            passed = stop
    return origins[:MOST_ORIGINS]


def _is_whole(material: Material, lead: Lead, reading: Reading) -> bool:
    """Whether a reading is a whole stream, and not just the part of one that a flawed guess gets through."""
    walker = material.using(reading.guess)
    walker.start(reading.body, reading.first)
    walker.walk(len(reading.steps))
    if walker.evidence - reading.guess.cost < ENOUGH + lead.score // 24:
        return False
    if sum(field.bits for field in reading.fields) >= 12 and any(field.name == "size" for field in reading.fields):
        return True
    stop = reading.first + reading.size
    dump = material.dump
    before = [
        run
        for run in lead.runs
        if substance(dump[run.pos : min(run.pos + run.length, reading.first)]) > (run.length < 3)
    ]
    after = [run for run in lead.runs if substance(dump[max(run.pos, stop) : run.pos + run.length]) > 1]
    before = [run for run in before if lead.offset(run) < reading.body]
    after = [run for run in after if lead.offset(run) + run.length > reading.end]
    if after and (reading.mark or reading.fields) and _starts_anew(material, reading):
        after = []
    near_before = before and reading.body - lead.offset(before[-1]) < 32
    near_after = after and lead.offset(after[0]) - reading.end < 32
    return not (near_before or near_after or any(sum(run.length for run in runs) > 6 for runs in (before, after)))


def _starts_anew(material: Material, reading: Reading) -> bool:
    """Whether another stream follows this one, both in the image and in the dump."""
    walker = material.using(reading.guess)
    for offset in range(reading.end, reading.end + 32):
        walker.start(offset, reading.first + reading.size)
        walker.walk(200)
        if walker.evidence >= 2 * IN_STEP and walker.proved >= IN_STEP:
            return True
    return False
