"""Works out the stream at one lead, from the first guesses to a reading that accounts for the lead."""

from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import nlargest

from retropack.identifying.bounds import Reading, readings
from retropack.identifying.headers import numbers_before, substance
from retropack.identifying.leads import BYTES, Lead
from retropack.identifying.learning import Rated, extend, learn, whole_formats
from retropack.identifying.seeds import Root, doubtful_roots, sure_roots
from retropack.identifying.shapes import Guess
from retropack.identifying.walking import Material, State

IN_STEP = 24  # the evidence that shows a seed to be right
ENOUGH = 48  # the evidence of its literals, less the cost of its guess, that a reading must have
MOST_ORIGINS = 3
CLEARLY_WORSE = 80  # in a reading's score
MOST_UNPROVED = 50  # the cost of a guess whose stream shows no end


class Search:
    """Each method gives readings, the likeliest first."""

    def __init__(self, material: Material, lead: Lead) -> None:
        self.material = material
        self.lead = lead
        self.sure = sure_roots(material, lead)
        self.tried: set[tuple[Guess, State]] = set()
        self.unbounded: list[Reading] = []
        self.partial: list[Reading] = []  # these are right as far as they go, but the stream seems to go on

    def usual(self) -> Iterator[Reading]:
        return self._stage(self.sure, False, whole_formats(self.material, self.sure))

    def doubtful(self) -> Iterator[Reading]:
        """From flag words that are only guessed at."""
        if self.lead.view == BYTES and not self.unbounded:
            yield from self._stage(list(doubtful_roots(self.material, self.lead)), False)

    def thorough(self) -> Iterator[Reading]:
        """With the rarer shapes from the start."""
        return self._stage(self.sure, True)

    def rest(self) -> list[Reading]:
        """Those that were held back, since one of their ends is in doubt."""
        return self._best_first(self.unbounded)

    def _best_first(self, found: list[Reading]) -> list[Reading]:
        """Without those that explain far less of the image than another does, and so must be a part of a stream."""
        least = max((each.score for each in (*found, *self.unbounded, *self.partial)), default=0) - CLEARLY_WORSE
        return sorted((each for each in found if each.score >= least), key=lambda reading: -reading.score)

    def _stage(self, roots: list[Root], wide: bool, others: Iterable[Rated] = ()) -> Iterator[Reading]:
        material = self.material
        for rated in learn(material, roots, wide, others) if roots else ():
            found: list[Reading] = []
            for each in _readings(material, self.lead, rated, self.tried):
                if _evidence(material, each) >= ENOUGH + self.lead.score // 24:
                    is_whole = _spans(material, self.lead, each) and not _breaks_off(material, each)
                    (found if is_whole else self.partial).append(each)
            found = self._best_first(found)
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


def _readings(material: Material, lead: Lead, rated: Rated, tried: set[tuple[Guess, State]]) -> Iterator[Reading]:
    least = 12 + max(lead.score // 24, min(lead.score // 8, 200))
    for origin, guesses in _extended(material, rated):
        for guess in guesses:
            walker = material.walked(guess, origin)
            trial = guess._replace(cost=0), origin
            is_hopeless = guess != guesses[0] and sum(run.pos > walker.pos for run in lead.runs) > 8
            if not is_hopeless and walker.evidence - guess.cost > least and trial not in tried:
                tried.add(trial)
                yield from readings(material, guess, origin)


def _extended(material: Material, rated: Rated) -> Iterator[tuple[State, list[Guess]]]:
    """A guess as it is improved from each origin. What a later origin teaches may get an earlier one through."""
    passed = -1
    for origin in _origins(material, rated):
        if material.walked(rated.guess, origin).pos > passed:
            guesses = extend(material, rated.guess, origin)
            yield origin, guesses
            if guesses[0].sources and len(guesses[0].shapes) > len(rated.guess.shapes):
                for earlier in _origins(material, rated._replace(guess=guesses[0]))[:1]:
                    if earlier.pos < origin.pos:
                        yield earlier, extend(material, guesses[0], earlier)
            passed = material.walked(guesses[0], origin).pos


def _origins(material: Material, rated: Rated) -> list[State]:
    """The seeds from which the guess does best, in order, leaving out those that an earlier one leads to."""
    origins, passed = [], -1
    for seed in sorted(rated.seeds, key=lambda seed: seed.pos):
        walker = material.walked(rated.guess, seed)
        if walker.evidence >= IN_STEP and walker.pos > passed:
            origins.append((walker.evidence, seed))
            passed = walker.pos
    return sorted((seed for _, seed in nlargest(MOST_ORIGINS, origins)), key=lambda seed: seed.pos)


def _evidence(material: Material, reading: Reading) -> float:
    walker = material.using(reading.guess)
    walker.start(reading.body, reading.first)
    walker.walk(len(reading.steps))
    return walker.evidence - reading.guess.cost


def _has_size(reading: Reading) -> bool:
    return sum(field.bits for field in reading.fields) >= 12 and any(field.name == "size" for field in reading.fields)


def _breaks_off(material: Material, reading: Reading) -> bool:
    """Whether nothing sure ends a reading, and the rest of the dump may come from a token that it does not know."""
    stop = reading.first + reading.size
    numbers = [each for each in numbers_before(material.image, reading.body) if each.bits > 8]
    wanted = (len(material.dump), stop)  # a size that says so means that the start or the end is missing
    if not _has_size(reading) and any(reading.size < each.stored and each.stored in wanted for each in numbers):
        return True
    if stop == len(material.dump) or any(field.bits > 6 for field in reading.fields):
        return False
    numbers = [each for each in numbers if each.bits > 11]
    room = len(material.dump) - reading.first
    if any(each.stored == room for each in numbers):
        return True
    if reading.mark and reading.mark.bits >= 16:
        return False
    if not reading.mark:
        uses = Counter(step.shape for step in reading.steps)
        cost = reading.guess.cost + sum(operand.cost for operand in reading.operands.values())
        is_longer = any(reading.size < each.stored < min(room, reading.size + 4096) for each in numbers)
        if is_longer or cost > MOST_UNPROVED or min(uses.values()) == 1:
            return True
    repeat = material.dump[stop : stop + material.matches[stop]]
    return len(repeat) >= 4 and len(set(repeat)) > 1 and not _starts_anew(material, reading)


def _spans(material: Material, lead: Lead, reading: Reading) -> bool:
    """Whether a reading has all of a lead's literals, and not just those that a flawed guess gets through."""
    if _has_size(reading):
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
