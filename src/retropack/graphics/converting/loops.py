"""The loops of `convert` that numpy runs slowly: the search for palettes, nearest colours, and the order of tiles."""

import cython

from retropack.core.buffers import Ints, ints

FORGET_EVERY = 32  # steps after which the weights are halved
NOISE = 256  # ties are broken by a random number below this


def mend(starts: Ints, members: Ints, lacking: Ints, count: int, room: int, steps: int, seed: int) -> Ints | None:
    """Changes `count` palettes of `room` colours until every set lies within one. Returns each set's, or None.

    Set s is members[starts[s] : starts[s + 1]]. lacking[colour * count + palette] is 1 or 0.

    In a step, each set joins the palette that lacks least of it, and each palette takes the colours that its sets want
    most. A colour that a set still lacks then weighs more, until the set gets its way or moves elsewhere.
    """
    sets = len(starts) - 1
    size = len(lacking) // count
    if min(starts) < 0 or max(starts) > len(members) or min(members) < 0 or max(members) >= size:
        raise IndexError("a set or a colour is out of range")
    result = ints(sets)
    homes = result
    weights = ints(len(members))
    wanted = ints(len(lacking))
    costs = ints(count)
    missed = 1
    with cython.nogil:
        for at in range(len(weights)):
            weights[at] = 1
        for step in range(steps):
            seed = _join(starts, members, weights, lacking, costs, homes, wanted, seed)
            for palette in range(count):
                seed = _take(wanted, lacking, size, count, palette, room, seed)
            missed = _weigh(starts, members, weights, lacking, homes, count)
            if not missed:
                break
            if (step + 1) % FORGET_EVERY == 0:
                for at in range(len(weights)):
                    weights[at] = (weights[at] + 1) >> 1
    return None if missed else result


@cython.cdivision(True)
def _next(seed: int) -> int:
    """Lehmer's generator, whose numbers are the same on every machine."""
    return seed * 48271 % 0x7FFFFFFF


@cython.boundscheck(False)  # `mend` has checked the starts and the colours, and made the other tables to fit
@cython.cdivision(True)
def _join(
    starts: Ints, members: Ints, weights: Ints, lacking: Ints, costs: Ints, homes: Ints, wanted: Ints, seed: int
) -> int:
    """Finds each set's home, and adds its weights to what that palette wants."""
    count = len(costs)
    for number in range(len(homes)):
        for palette in range(count):
            costs[palette] = 0
        for at in range(starts[number], starts[number + 1]):
            first = members[at] * count
            weight = weights[at]
            for palette in range(count):
                costs[palette] += weight * lacking[first + palette]
        home = 0
        ties = 1
        for palette in range(1, count):
            if costs[palette] < costs[home]:
                home = palette
                ties = 1
            elif costs[palette] == costs[home]:
                ties += 1
                seed = _next(seed)
                if seed % ties == 0:
                    home = palette
        homes[number] = home
        for at in range(starts[number], starts[number + 1]):
            wanted[members[at] * count + home] += weights[at]
    return seed


@cython.boundscheck(False)  # both tables have `size` times `count` items
@cython.cdivision(True)
def _take(wanted: Ints, lacking: Ints, size: int, count: int, palette: int, room: int, seed: int) -> int:
    """Gives a palette its most wanted colours, and clears its wants. In a tie, a colour that it has stays."""
    for colour in range(size):
        at = colour * count + palette
        seed = _next(seed)
        wanted[at] = (2 * min(wanted[at], 1 << 20) + 1 - lacking[at]) * NOISE + seed % NOISE
        lacking[at] = 1
    for _ in range(min(room, size)):
        best = palette
        most = -1
        for colour in range(size):
            at = colour * count + palette
            if wanted[at] > most:
                best = at
                most = wanted[at]
        lacking[best] = 0
        wanted[best] = -1
    for colour in range(size):
        wanted[colour * count + palette] = 0
    return seed


@cython.boundscheck(False)  # as in `_join`, which has made every home a palette's number
def _weigh(starts: Ints, members: Ints, weights: Ints, lacking: Ints, homes: Ints, count: int) -> int:
    """Adds weight to each colour that a set's home lacks, and returns how many there are."""
    missed = 0
    for number in range(len(homes)):
        for at in range(starts[number], starts[number + 1]):
            lacks = lacking[members[at] * count + homes[number]]
            weights[at] += lacks
            missed += lacks
    return missed


def nearest(colours: Ints, palette: Ints, places: Ints, distances: Ints) -> None:
    """For each colour 0xRRGGBB, fills in the place of the nearest in the palette, and the squared distance to it."""
    with cython.nogil:
        for at in range(len(colours)):
            colour = colours[at]
            best = 0
            least = 1 << 20
            for place in range(len(palette)):
                other = palette[place]
                red = (colour >> 16) - (other >> 16)
                green = (colour >> 8 & 255) - (other >> 8 & 255)
                blue = (colour & 255) - (other & 255)
                distance = red * red + green * green + blue * blue
                if distance < least:
                    best = place
                    least = distance
            places[at] = best
            distances[at] = least


def chain(starts: Ints, pieces: Ints, held: Ints, holders: Ints, ways: int, window: int, first: int) -> Ints:
    """Orders tiles so that each has as large a share as possible of its pieces in the `window` tiles before it.

    A tile is `ways` candidates in a row, one for each flip, and the result has one of them. Candidate c has
    pieces[starts[c] : starts[c + 1]], and piece p is in the candidates holders[held[p] : held[p + 1]].
    """
    count = len(starts) - 1
    result = ints(count // ways)
    order = result
    known = ints(count)  # how many of each candidate's pieces are in the window; negative once its tile is placed
    copies = ints(len(held) - 1)  # of each piece, in the window
    best = first
    with cython.nogil:
        for place in range(len(order)):
            order[place] = best
            for candidate in range(best - best % ways, best - best % ways + ways):
                known[candidate] = -len(pieces) - 1
            for at in range(starts[best], starts[best + 1]):
                copies[pieces[at]] += 1
                if copies[pieces[at]] == 1:
                    for holder in range(held[pieces[at]], held[pieces[at] + 1]):
                        known[holders[holder]] += 1
            if place >= window:
                for at in range(starts[order[place - window]], starts[order[place - window] + 1]):
                    copies[pieces[at]] -= 1
                    if copies[pieces[at]] == 0:
                        for holder in range(held[pieces[at]], held[pieces[at] + 1]):
                            known[holders[holder]] -= 1
            best_known = -1
            best_size = 1
            for candidate in range(count):
                size = starts[candidate + 1] - starts[candidate]
                if known[candidate] >= 0 and known[candidate] * best_size > best_known * size:
                    best = candidate
                    best_known = known[candidate]
                    best_size = size
    return result
